"""A notebook is read, searched and edited as its cells, and only the edited strings change on disk."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from codex_file_tools.text.document import Change, Document
from support import put

NAME = "n.ipynb"
PRINTED = {"name": "stdout", "output_type": "stream", "text": [f"row {n}: weight ok\n" for n in range(400)]}
FAILED = {"output_type": "error", "ename": "KeyError", "evalue": "'kg'", "traceback": ["\x1b[31mKeyError\x1b[0m: 'kg'"]}
PICTURE = {"output_type": "display_data", "data": {"image/png": "iVBORw0KGgo" * 500}, "metadata": {}}


def cell(*source, kind="code", outputs=()):
    code = {"execution_count": 1, "outputs": list(outputs)} if kind == "code" else {}
    return {"cell_type": kind, "metadata": {}, **code, "source": list(source)}


def notebook(*cells, **metadata):
    return {"cells": list(cells), "metadata": metadata, "nbformat": 4, "nbformat_minor": 4}


def sample(loading=('rows = load("größe.csv")\n', "weight = rows[0]")):
    return notebook(
        cell("# Parcels\n", "It's <b>heavy</b>.", kind="markdown"),
        cell(*loading, outputs=[PRINTED, PICTURE]),
        cell("def mean(rows):\n", *["    total += 1\n"] * 45, "\n", "    return total / len(rows)", outputs=[FAILED]),
        cell(),
        kernelspec={"name": "parcels-env"},
    )


WRITERS = {
    "jupyter": lambda content: (json.dumps(content, indent=1, ensure_ascii=False) + "\n").encode(),
    "escaped": lambda content: json.dumps(content, indent=2).encode(),
    "one line": lambda content: json.dumps(content, separators=(",", ":"), ensure_ascii=False).encode(),
    "windows": lambda content: json.dumps(content, indent="\t").replace("\n", "\r\n").encode("utf-8-sig"),
    "go": lambda content: json.dumps(content, indent=1).replace("<", "\\u003c").replace("/", "\\/").encode(),
}
saved = WRITERS["jupyter"]


@pytest.fixture
def file(session):
    return session.given(saved(sample()), NAME)


def test_a_page_has_the_cells_and_no_output(session, file):
    text = session.read(NAME).text
    assert '# %% [cell 2: code]\nrows = load("größe.csv")\nweight = rows[0]\n# %% [output folded]\n' in text
    assert "# %% [output folded, with an error]" in text
    assert "row 3" not in text and "iVBOR" not in text


@pytest.mark.parametrize("writer", WRITERS.values(), ids=WRITERS)
@pytest.mark.parametrize(
    "search", [{"find": 'load("größe.csv")'}, {"find": '.csv")\nweight'}, {"regex": r'^rows = \w+\("gr'}]
)
def test_a_folder_search_finds_what_json_escapes_or_splits(session, root, writer, search):
    put(root, {NAME: writer(sample(["rows = lo", 'ad("größe.csv")\n', "weight = rows[0]"]))})
    assert 'rows = load("größe.csv")' in session.read(".", **search).text


def test_a_function_in_a_cell_comes_whole(session, file):
    text = session.read(".", find="def mean").text
    assert "return total / len(rows)" in text and "load(" not in text and "output" not in text


@pytest.mark.parametrize("path", [NAME, "."])
@pytest.mark.parametrize("text", ["row 300: weight ok", "KeyError: 'kg'", "parcels-env"])
def test_a_search_finds_what_is_folded(session, file, path, text):
    reply = session.read(path, regex=text).text
    assert text in reply and "[no " not in reply and "row 299" not in reply


def test_many_matching_lines_of_an_output_are_counted(session, file):
    text = session.read(NAME, regex="weight ok").text
    assert "row 0: weight ok ⏎ row 1:" in text and "more lines]" in text and len(text) < 2_500


@pytest.mark.parametrize("writer", WRITERS.values(), ids=WRITERS)
@pytest.mark.parametrize(
    ("old", "new", "loading"),
    [
        ('"größe.csv"', r'"ä\b.csv"', ['rows = load("ä\\b.csv")\n', "weight = rows[0]"]),
        ("rows[0]", "rows[0]\n\tdone", ['rows = load("größe.csv")\n', "weight = rows[0]\n", "\tdone"]),
        ("weight = rows[0]\n", "", ['rows = load("größe.csv")']),
        ("# %% [cell 2: code]\nrows", "# %% [cell 2: code]\nall", ['all = load("größe.csv")\n', "weight = rows[0]"]),
    ],
)
def test_an_edit_writes_what_the_notebooks_own_writer_would(session, writer, old, new, loading):
    file = session.given(writer(sample()), NAME)
    assert not session.edit(old, new, NAME).failed
    assert file.read_bytes() == writer(sample(loading))


def test_a_rename_passes_over_outputs_and_a_second_edit_needs_no_read(session, file):
    assert not session.edit("weight", "mass", NAME, replace_all=True).failed
    reply = session.edit("mass = rows[0]", "mass = rows[1]", NAME)
    assert not reply.failed and "changed since" not in reply.text
    assert file.read_bytes() == saved(sample(['rows = load("größe.csv")\n', "mass = rows[1]"]))


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("cell 2: code", "cell 2: markdown"),
        ("rows[0]\n# %% [output folded]\n", "rows[0]\n"),
        ("# %% [output folded]\n", "# %% [output folded]\nprint(1)\n"),
        ("weight = rows[0]\n", "weight = rows[0]"),
        ("weight = rows[0]", "weight = rows[0]\n# %% [cell 3: code]\nprint(1)"),
        ("# %% [notebook", "import os\n# %% [notebook"),
    ],
)
def test_an_edit_of_anything_but_cells_is_refused(session, file, old, new):
    text, failed = session.edit(old, new, NAME)
    assert failed and "only the text within cells" in text
    assert file.read_bytes() == saved(sample())


def test_write_file_takes_the_view_and_keeps_what_is_folded(session, file):
    view = Document.load(file.read_bytes(), NAME).text
    assert not session.write(view.replace("rows[0]", "rows[1]"), NAME).failed
    assert file.read_bytes() == saved(sample(['rows = load("größe.csv")\n', "weight = rows[1]"]))


@pytest.mark.parametrize(
    "content",
    [
        saved(notebook(cell("x = 1"), kernelspec={"name": "parcels-env"})).decode(),
        saved({**sample(), "metadata": {}}).decode(),
        *("{", "{}", "x = 1\n", ""),
    ],
)
def test_write_file_loses_nothing_that_was_folded(session, file, content):
    assert session.write(content, NAME).failed
    assert file.read_bytes() == saved(sample())


def test_a_notebook_that_was_written_as_json_can_be_edited_and_written_again(session, root):
    for source in ("x = 1", "y = 1"):
        assert not session.write(saved(notebook(cell(source), title="T")).decode(), NAME).failed
        reply = session.edit("= 1", '= "a"', NAME)
        assert not reply.failed and "changed since" not in reply.text
    assert (root / NAME).read_bytes() == saved(notebook(cell('y = "a"'), title="T"))


@pytest.mark.parametrize(
    "content",
    [
        saved(notebook(cell("x = 1")))[:-3],
        b"<<<<<<< ours\n" + saved(notebook(cell("x = 1"))),
        b"[" * 5_000 + b'"x = 1"',
        b'["x = 1"]',
        b'{"cells": "", "a": "x = 1"}',
        b'{"worksheets": [{"cells": [{"input": "x = 1"}]}]}',
        saved(notebook(cell("x = 1", 2))),
        saved(notebook(cell("x = 1", outputs=[3]))),
        saved(notebook(cell("x = 1\n", "# %% [cell 2: code]"))),
        json.dumps(notebook(cell("x = 1 # \ud83d"))).encode(),
    ],
    ids=range(10),
)
def test_what_the_view_cannot_hold_is_plain_text(session, content):
    file = session.given(content, NAME)
    assert "shown as cells" not in session.read(NAME).text
    assert not session.edit("x = 1", "x = 2", NAME).failed
    assert file.read_bytes() == content.replace(b"x = 1", b"x = 2")


def test_a_cell_keeps_its_own_line_endings_and_spellings(session):
    content = json.dumps(notebook(cell("a < b\r\n", "c\r\n", "d"))).replace("<", "\\u003c")
    file = session.given(content, NAME)
    assert not session.edit("\nc\n", "\nc\ne\n", NAME).failed
    assert file.read_text() == content.replace('"d"', '"e\\r\\n", "d"')


TEXT = st.text('ab"\\\n\t é😀{}[],:\u2028\x00', max_size=12)


@given(st.lists(TEXT, min_size=1, max_size=3), st.booleans(), TEXT, st.data())
def test_any_change_within_a_cell_changes_just_that_source(sources, as_strings, new, data):
    cells = [{**cell(outputs=[FAILED]), "source": text if as_strings else [text]} for text in sources]
    before = Document.load(data.draw(st.sampled_from(list(WRITERS.values())))(notebook(*cells)), NAME)
    index = data.draw(st.integers(0, len(sources) - 1))
    start, end = sorted(data.draw(st.integers(0, len(sources[index]))) for _ in range(2))
    offset = before.text.index("\n", before.text.index(f"[cell {index + 1}:")) + 1
    after = json.loads(before.changed([Change(offset + start, offset + end, new)]).data)
    source = after["cells"][index]["source"]
    assert "".join(source) == sources[index][:start] + new + sources[index][end:]
    cells[index]["source"] = source
    assert after == notebook(*cells)
