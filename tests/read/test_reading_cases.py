"""Reads that cost a model another turn, or silently showed a part, played against the server over stdio."""

import base64
import json
import random
from functools import partial

import pytest

from case_runner import Case, Step, edit, play, read
from support import start_server

case = partial(Case, "reading")
LONG = "".join(
    f"def part_{name}(x):\n" + "    x += 1\n" * 140 + f"    return '{name} done'\n\n\n" for name in "abc"
).encode()
CLASSES = b"class TestCart:\n    def test_one(self):\n        assert 1\n\n\nclass TestCarts:\n    def test_many(self):\n        assert 'plural'\n"
DOCUMENTED = b"/**\n * Adds a fee.\n * The amount is in cents.\n */\nfunction fee(amount) {\n  return amount + 30;\n}\n\nfunction other() {\n  return 99;\n}\n"
SENTENCE = "Flags may be long. " * 25 + "A short flag has one letter. " + "So it goes. " * 25 + "The end."
PICTURE = base64.b64encode(random.Random(7).randbytes(60_000)).decode()
CELLS = [
    {"cell_type": "code", "outputs": [{"data": {"image/png": PICTURE}}], "source": [f"plot({name})"]}
    for name in ("first", "second")
]


def create(path, content):
    return Step("write_file", {"path": path, "content": content})


def whole(name, path, text, find, *shows):
    return case(name, text.encode(), [read(find=find, shows=shows)], path=path)


# fmt: off
CASES = [
    case("every named definition comes", LONG, [read(find=["def part_c", "def part_a", "def part_b"], shows=["a done", "b done", "c done"])], path="m.py"),
    case("a whole name beats a longer one", CLASSES, [read(find="class TestCart", shows=["assert 1"], hides=["plural"])], path="t.py"),
    case("a hit in a doc comment", DOCUMENTED, [read(find="in cents", shows=["Adds a fee", "function fee"], hides=["return 99"])], path="fee.js"),
    case("regex, then edit", DOCUMENTED, [read(path=".", regex=r"(?i)AMOUNT \+ \d+", shows=["fee.js", "amount + 30"], hides=["return 99"]), edit("30", "40")], DOCUMENTED.replace(b"30", b"40"), "src/fee.js"),
    case("a bad regex is named", b"x\n", [read(regex="a(", ok=False, shows=["a("])]),
    case("a matching line is whole", f"# Guide\n\n{SENTENCE}\n".encode(), [read(path=".", regex="short flag", shows=[SENTENCE])], path="guide.md"),
    case("several paths", b"alpha\n", [create("g.txt", "beta\n"), read(path=["f.txt", "gone.txt", "g.txt"], shows=["f.txt", "alpha", "gone.txt", "g.txt", "beta"])]),
    case("a glob", b"Version 2\n", [read(path="CHANGE*", limit=5, shows=["CHANGES.rst", "Version 2"])], path="CHANGES.rst"),
    case("brackets are a real name", b"mine\n", [create("app/i/page.tsx", "other\n"), read(shows=["mine"], hides=["other"])], path="app/[id]/page.tsx"),
    case("a hidden folder", b"env:\n  OLD_REGION: north\n", [create("app.py", 'x = env("OLD_REGION")\n'), read(path=".", find="OLD_REGION", shows=["app.py", "ci.yml"])], path=".github/workflows/ci.yml"),
    case("an ignored argument is named", b"a\nb\n", [read(colour="red", shows=["colour"])]),
    case("pictures in a notebook are folded", json.dumps({"cells": CELLS}, indent=1).encode(), [read(shows=["plot(first)", "plot(second)"], hides=[PICTURE[3000:3060]])], path="plots.ipynb"),
    whole("a here-document", "a.sh", "f() {\n  cat <<EOF\ntext\nEOF\n  echo done\n}\n", "f()", "echo done"),
    whole("a C label", "a.c", "int f(void) {\n  a();\nout: free(p);\n  b();\n}\n", "int f", "b();"),
    whole("a TOML table", "a.toml", "[tool.x]\na = 1\nb = 2\n", "[tool.x]", "b = 2"),
    whole("a long YAML block", "a.yml", "jobs:\n  test:\n" + "".join(f"    k{n}: 1\n" for n in range(45)), "test:", "k44"),
    whole("a CSS rule", "a.css", "p {\n" + "  top: 0;\n" * 40 + "}\n\n#about {\n  color: red;\n}\n", "#about", "color: red"),
    whole("an SQL function", "a.sql", "CREATE FUNCTION f()\nRETURNS int AS $$\n  SELECT 1;\n$$ LANGUAGE sql;\n", "FUNCTION f", "LANGUAGE sql"),
    whole("a block in a Ruby method", "a.rb", "def f\n  first = 1\n  get('/') { b }\n  last\nend\n", "get('/')", "def f", "last"),
    whole("a merge conflict", "a.py", "def price(n):\n<<<<<<< HEAD\n    rate = 1\n=======\n    rate = 2\n>>>>>>> topic\n    return n * rate\n", "def price", "rate = 2", "return n * rate"),
]
# fmt: on


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with start_server(tmp_path_factory.mktemp("start")) as client:
        yield client


@pytest.mark.parametrize("case", CASES, ids=lambda case: case.name)
def test_case(server, case, tmp_path):
    play(server, case, tmp_path.resolve())
