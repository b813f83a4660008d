"""Calls that damaged a file, or misread one, and reported success. Each stands for its whole kind."""

import json
import unicodedata
from functools import partial

from case_runner import Case, edit, read, write


def served_case(group, name, path, before, step, after):
    return Case(group, name, before.encode(), [read(), step], after.encode(), path)


def refused_case(group, name, path, before, step, said):
    return Case(group, name, before.encode(), [read(), step._replace(ok=False, shows=[said])], path=path)


case, served, refused = (partial(kind, "damage") for kind in (Case, served_case, refused_case))
RATES = "".join(f"def rate_{n}(x):\n    y = x + {n}\n    return y\n\n" for n in range(20)).encode()
TWELVE = "".join(f"item {n}\n" for n in range(1, 13))
SCRIPT = b"#!/bin/sh\r\nset -e\r\nmake all\r\n"
CHINESE = (
    "<p>"
    + "仓库管理员每天早上先核对库存数量，然后按照订单顺序安排发货，并把异常情况记录在交接表中。" * 6
    + "</p>\n<p>end</p>\n"
)
XML = '<?xml version="1.0" encoding="ISO-8859-1"?>\n<city>Munich</city>\n'
POLISH = (
    "-- Sprawdź, czy wartość zamówienia mieści się w limicie, a następnie wyślij potwierdzającą wiadomość.\nselect 1;\n"
)
KEY = b'export function key(a, b) {\n  return a + "\0" + b;\n}\n'


def notebook(*source):
    cell = {"cell_type": "code", "execution_count": 1, "metadata": {}, "outputs": [], "source": source}
    return json.dumps({"cells": [cell], "metadata": {}, "nbformat": 4, "nbformat_minor": 4}, indent=1) + "\n"


CASES = [
    # `through` ends at the wrong place.
    refused("its text is inside old_string", "a.py", "def a():\n    return r\n\ndef b():\n    return r\n", edit("def a():\n    return r", "def a():\n    return 1", through="return r"), "could end at"),
    served("in the middle of a name", "a.py", "def old():\n    if x:\n        return result_cache\n    return result\n", edit("def old(", "def new():\n    return 1", through="return result"), "def new():\n    return 1\n"),
    served("at an inner brace", "a.js", "function f() {\n  if (a) {\n  }\n  y();\n}\n", edit("function f() {", "function f() {}", through="}"), "function f() {}\n"),
    refused("at an early return", "a.py", "def f(x):\n    if x:\n        return None\n    log()\n    return None\n", edit("def f(", "def f(x):\n    return 1", through="return None"), "could end at"),
    refused("at a far exact match", "a.py", "def a(x):\n    return x  \n\ndef b(x):\n    return x\n", edit("def a(", "def a():\n    pass\n", through="    return x\n"), "could end at lines 2, 5"),
    refused("at a near loose match", "a.go", "// if a {\n// \t}\n// }\n", edit("// if", "", through="// }\n"), "could end at lines 2, 3"),
    # Indentation.
    refused("old_string starts inside the indent", "a.py", "def f():\n    if a:\n        x = 1\n", edit("    x = 1", "    x = 1\n    z = 2"), "unclear"),
    refused("`done` is no closer here", "a.py", "def f():\n    x = 1\n", edit("x = 1", "x = 1\ndone.set()"), "unclear"),
    refused("indented twice", "a.yaml", "a:\n    b: 1\n", edit("a:\n  b: 1", "a:\n    b: 1"), "unclear"),
    # Line endings.
    refused("removing CRs joins no lines", "build.sh", SCRIPT.decode(), edit("\r", "", replace_all=True), "carriage return"),
    case(
        "kept endings are named",
        SCRIPT,
        [read(), write("#!/bin/sh\nmake\n", shows=["CRLF"])],
        b"#!/bin/sh\r\nmake\r\n",
        "build.sh",
    ),
    # Text that the model did not mean.
    case(
        "a comment stands in for the rest",
        RATES,
        [read(), write("def rate_0(x):\n    return 1\n\n# ... rest of the code unchanged ...\n", ok=False)],
        path="rates.py",
    ),
    refused("a row is taken for a line number", "a.md", "n|name\n-|-\n", edit("1|n|name\n-|-", "1|n|name\n-|-\n1|alice"), "line number"),
    served("a line number is written", "f.txt", TWELVE, write("first\n" + TWELVE[7:].replace("item 10", "10|item 10")), "first\n" + TWELVE[7:]),
    served("a notebook stays JSON", "sum.ipynb", notebook("name = label"), edit("name = label", 'name = "box"'), notebook('name = "box"')),
    case(
        "broken syntax is pointed out",
        b"def f():\n    return g(1)\n",
        [read(), edit("g(1)", "g(1", shows=["yntax"])],
        b"def f():\n    return g(1\n",
        "a.py",
    ),
    case("overwrite=false", b"old\n", [read(), write("new\n", ok=False, overwrite=False)]),
    # The guard.
    case(
        "pieces of a split line are unseen",
        b"head\n<a,KEEP,z>\n",
        [
            read(limit=1),
            edit(",", "\n", ok=None, replace_all=True),
            edit("a\n", "a\n", ok=False, through="\nz", shows=["KEEP"]),
            b"head\n<a,KEEP,z>\n",
        ],
    ),
    case(
        "a miss does not clear a change",
        b"a\nb\nc\n",
        [read(), b"a\nc\n", read(find="zzz", ok=None), write("a\nb\nc\nd\n", ok=False)],
        b"a\nc\n",
    ),
    case("a miss is no read", b"n = 1\n", [read(find="zzz", ok=None), edit("n = 1", "n = 2", ok=False)]),
    # Paths as they are typed. The case's own path is the stray file, which must not appear.
    case(
        "a mention",
        None,
        [write("a = 1\n", path="src/app.py"), write("a = 2\n", ok=None, path="@src/app.py")],
        path="@src/app.py",
    ),
    case("a URI", None, [write("a\n", ok=None, path="file:///etc/motd.new")], path="file:/etc/motd.new"),
    case("a scoped package is a real name", None, [write("x\n")], b"x\n", "@acme/ui/index.js"),
    case(
        "decomposed accents",
        b"agenda\n",
        [read(path="Größe/Übersicht.md", shows=["agenda"])],
        path=unicodedata.normalize("NFD", "Größe/Übersicht.md"),
    ),
    # Encodings, and what is text.
    case(
        "a long GBK line",
        CHINESE.encode("gbk"),
        [read(shows=["库存数量"]), edit("end", "结束")],
        CHINESE.replace("end", "结束").encode("gbk"),
        "help.html",
    ),
    case(
        "a declared encoding",
        XML.encode(),
        [read(), edit("Munich", "München")],
        XML.replace("Munich", "München").encode("latin-1"),
        "city.xml",
    ),
    case(
        "ISO-8859-2",
        POLISH.encode("iso8859-2"),
        [read(shows=["wartość"]), edit("select 1", "select 'ściąga'")],
        POLISH.replace("select 1", "select 'ściąga'").encode("iso8859-2"),
        "check.sql",
    ),
    case(
        "one NUL in source",
        KEY,
        [read(shows=["return a"]), edit("(a, b)", "(a, b, c)")],
        KEY.replace(b"(a, b)", b"(a, b, c)"),
        "key.ts",
    ),
    case(
        "a PDF is no text",
        b"%PDF-1.4\n%\xe2\xe3\xcf\xd3\n1 0 obj\n<< /Filter /ASCIIHexDecode >>\nstream\n"
        + b"9f3a61c07be2\n" * 40
        + b"endstream\n%%EOF\n",
        [read(ok=False)],
        path="label.pdf",
    ),
]  # fmt: skip
