"""No file ends the server. Each of these would, if it reached its grammar, so they are read over stdio."""

import pytest

from codex_file_tools.harness.rpc import workspace_meta
from codex_file_tools.syntax import structure
from codex_file_tools.text.document import Document
from support import put, start_server


def stairs(levels, last, step=" "):
    return "".join(f"{step * level}if a:\n" for level in range(levels)) + f"{step * levels}{last}\n"


FILES = {
    "spaces.py": stairs(511, 'a = "s"'),
    "tabs.py": stairs(511, 'a = "s"', "\t"),
    "strings.py": stairs(400, 'f"{' * 250 + "a" + '}"' * 250),
    "continued.py": stairs(511, 'a = "s"', " \\\n").replace(" \\\n" * 40, " " * 40),
    "levels.yml": stairs(300, "a: 1"),
    "colons.yml": "--- (" + ": " * 300 + "\n",
    "name.rb": f"a = <<{'A' * 1019}\nx\n{'A' * 1019}\n",
    "several.rb": "a = " + "<<ABCDEFG + " * 100 + "1\n",
    "nested.rb": "a = " + '"#{' * 200 + f"<<{'A' * 19}\n",
}


def test_the_server_outlives_files_that_overrun_a_grammar(root):
    put(root, {name: f"{text}needle\n" for name, text in FILES.items()})
    with start_server(root) as server:
        for name in FILES:
            reply = server.call("read_file", {"path": name, "find": "needle"}, workspace_meta(root))
            assert "|needle" in reply.text, name
            edit = {"path": name, "old_string": "needle", "new_string": "pin("}
            assert not server.call("edit_file", edit, workspace_meta(root)).failed, name


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.py", stairs(99, 'a = "s"', "    ")),
        ("a.yml", stairs(40, "a: " + "some - text: " * 5, "  ")),
        ("a.rb", "def f\n  g(<<~A, <<~B)\n    #{h(\"#{1}\")}\n  A\n  B\n  a << b << c << d << '<<'\nend\n" * 50),
    ],
    ids=["Python", "YAML", "Ruby"],
)
def test_deep_code_of_the_usual_kind_keeps_its_grammar(name, text):
    assert structure(Document.load(text.encode(), name)).has_grammar
