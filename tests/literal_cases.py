"""Edits that were once moved, padded or wrongly refused. tests/edit has the rest of each kind."""

import json
from functools import partial

from case_runner import Case, Step, edit, read
from damage_cases import refused_case, served_case

case, served, refused = (partial(kind, "literal") for kind in (Case, served_case, refused_case))
LINES = [f"line {n}\n" for n in range(1, 16)]
BLOCK = "line 9\n10|line 10\nline 11\n"
MIGRATION = "-- migrate:up\nDROP TABLE a;\n\n-- migrate:down\nCREATE TABLE a (id int);\n"
TESTS = b"def test_total():\n    assert 1\n\n\n" + b"".join(
    b"def test_%d():\n    assert 1\n\n\n" % n for n in range(80)
)
TWIN = "def test_total():\n    assert 2\n"
KEYS = json.dumps({f"key{n}": n for n in range(300)}, indent=2).encode()


def call(shows=(), **arguments):
    return Step("edit_file", arguments, shows=shows)


CASES = [
    served("into an empty body", "a.js", "function f() {}\n", call(after="function f() {", new_string="\n  run();\n"), "function f() {\n  run();\n}\n"),
    refused("before a closing tag", "a.html", "<head><title>x</title></head>\n", call(before="</head>", new_string="<meta>\n"), "would split"),
    served("below a migration's marker", "m.sql", MIGRATION, call(before="CREATE TABLE a", new_string="DROP TABLE b;\n"), MIGRATION.replace("CREATE", "DROP TABLE b;\nCREATE")),
    served("no line break is added", "a.js", "let a\nfunction f() {}\n", call(before="function f", new_string="/** Docs */\nasync "), "let a\n/** Docs */\nasync function f() {}\n"),
    served("a bullet after a wrapped one", "a.md", "* one\n  more\n", edit("more", "more\n* two"), "* one\n  more\n* two\n"),
    served("a comment that trails off", "a.py", "a = 1\nb = 2\n", edit("a = 1\nb = 2\n", "# Wrong for two...\nc = 3\n"), "# Wrong for two...\nc = 3\n"),
    served("a block is moved with its number", "a.md", "".join(LINES), call(edits=[{"old_string": BLOCK, "new_string": ""}, {"after": "line 2\n", "new_string": BLOCK}]), "".join(LINES[:2] + LINES[8:11] + LINES[2:8] + LINES[11:])),
    case("a new test hides an old one", TESTS, [read(offset=-15), call(["`test_total` (lines 1, 325)"], append=True, new_string=TWIN)], TESTS + TWIN.encode(), "test_cart.py"),
    case("a new key hides an old one", KEYS, [read(find="key250"), call(["`key7`"], after=": 250,\n", new_string='  "key7": 0,\n')], KEYS.replace(b": 250,\n", b': 250,\n  "key7": 0,\n'), "en.json"),
]  # fmt: skip
