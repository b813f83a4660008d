from pathlib import Path

from exporters import EXPORTERS, export

source = Path("exporters.py").read_text()
assert "FixedWidth" not in source and "field_" not in source
assert sorted(EXPORTERS) == ["csv", "json"]
assert export("csv", [{"b": 1, "a": 2}]) == "a,b\n2,1\n"
assert export("json", [{"b": 1, "a": 2}]) == '[{"a": 2, "b": 1}]'
