"""Which hits a search shows, and how the model gets the rest."""

import pytest

from codex_file_tools.read import tuning
from codex_file_tools.read.search.ranks import Rank, rank_of
from support import Session, put

CART = """\
import needle


class Cart:
    def total(self):
        a = needle
        b = 1
        return needle
"""


def test_regex_gives_matching_lines_under_the_name_and_range_of_their_function(session, root):
    put(root, {"m.py": CART})
    assert session.read(".", regex="needle").text == (
        "[m.py]\n1|import needle\n[in Cart.total 5-8]\n6|        a = needle\n8|        return needle"
    )


def test_a_list_of_definitions_needs_no_labels(session, root):
    put(root, {"m.py": CART})
    assert session.read("m.py", regex="def ").text == "[m.py]\n5|    def total(self):"


@pytest.mark.parametrize("search", ["find", "regex"])
def test_context_is_exactly_what_was_asked_for(session, root, search):
    put(root, {"m.py": CART})
    assert session.read(".", context=1, **{search: "a = needle"}).text == (
        "[m.py]\n[in Cart.total 5-8]\n5|    def total(self):\n6|        a = needle\n        b = 1"
    )


def test_source_comes_before_tests_prose_and_data_and_limit_gets_the_rest(session, root):
    put(root, dict.fromkeys(("a/tests/t.py", "CHANGES.md", "a.json", "z.py"), "needle\n" * 30))
    text = session.read(".", regex="needle").text
    assert text.startswith("[z.py]\n") and text.count("needle") == 30 + tuning.HITS_BESIDE_SOURCE
    assert text.endswith(
        "10|needle\n[80 more matching lines in a/tests/t.py (20), CHANGES.md (30), a.json (30); "
        "narrow the search or raise `limit`]"
    )
    assert session.read(".", regex="needle", limit=120).text.count("needle") == 120


def test_neither_a_common_alternative_nor_a_file_with_many_hits_crowds_out_the_others(session, root):
    put(root, {f"a{n}.py": "use(common)\n" * 200 for n in range(20)})
    put(root, {"tests/z.py": "use(rare)\n", "z.py": "use(common, last)\n"})
    text = session.read(".", regex="common|rare").text
    assert "use(rare)" in text and "use(common, last)" in text
    assert text.count("use(common") == tuning.SHOWN_HITS


def test_a_long_line_of_data_is_clipped_unless_its_file_is_named(session, root):
    put(root, {"d.json": "0," * 400 + "needle\n"})
    assert "clipped" in session.read(".", regex="needle").text
    assert "0," * 400 in session.read("d.json", regex="needle").text


def test_files_with_matches_gives_every_file_with_its_count(session, root, monkeypatch):
    monkeypatch.setattr(tuning, "MAX_FILES", 10)
    put(root, {f"m{n}.py": "import a\nother\na(b)\nb\n" for n in range(100, 400)})
    text = session.read(".", regex=r"\ba\b|\bb\b|gone", files_with_matches=True).text
    assert text == "".join(f"m{n}.py:3\n" for n in range(100, 400)) + '[no "gone"]'


def test_files_that_do_not_fit_come_on_the_next_page(root):
    put(root, {f"m{n}.py": "a\n" for n in range(100, 300)})
    session = Session(root, page_bytes=2_000)
    *first, note = session.read(".", find="a", files_with_matches=True).text.split("\n")
    assert note == f"[{200 - len(first)} more files; next offset={len(first) + 1}]"
    rest = session.read(".", find="a", files_with_matches=True, offset=len(first) + 1).text.split("\n")
    assert first + rest == [f"m{n}.py:1" for n in range(100, 300)]


@pytest.mark.parametrize("name", ["AGENTS.md", "sub/AGENTS.override.md", ".agents/skills/release/SKILL.md"])
def test_instructions_come_whole(session, root, name):
    put(root, {name: "- Check.\n" * 600 + "Never on a Friday.\n"})
    assert session.read(name).text.endswith("Never on a Friday.")


@pytest.mark.parametrize(
    ("rank", "names"),
    [
        (Rank.SOURCE, "src/latest.py lib/contest.rb Makefile a/inspect.go docker/run.sh"),
        (Rank.TEST, "tests/a.py test_a.py a_test.go a.spec.ts src/CartTest.java src/__tests__/a.js test-data/a.test"),
        (Rank.CONFIG, "pyproject.toml .github/ci.yml .gitignore"),
        (Rank.PROSE, "README.md docs/conf.py CHANGES.rst NEWS"),
        (Rank.DATA, "a.json yarn.lock a.min.js tests/fixtures/a.py vendor/a.go"),
    ],
)
def test_ranks(rank, names):
    assert {name: rank_of(name) for name in names.split()} == dict.fromkeys(names.split(), rank)


def test_each_range_is_searched_and_limit_shows_all_its_hits(session, root):
    put(root, {"f.txt": "hit\n" * 300})
    assert session.read(["f.txt:1-1", "f.txt:200-200"], regex="hit").text == "[f.txt]\n1|hit\n[f.txt]\n200|hit"
    assert session.read("f.txt:1-200", regex="hit", limit=150).text.count("|hit") == 150
