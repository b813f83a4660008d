"""`regex` against Codex's own `rg`: a pattern that both take finds the same lines."""

import math
import random
import subprocess

import pytest

from codex_file_tools.errors import Refusal
from codex_file_tools.read.dialect import Regex, alternatives

CHARACTERS = "abcxzABKSks019_ \t-^&~:.,+*|\\/()[]{}<>#éÉüßſ\u212aσςΣЖ中٣²\u00a0\u0301\x0c\x1c"
_random = random.Random(1)
LINES = ["", *CHARACTERS, *("".join(_random.choices(CHARACTERS[: 6 + n % 60], k=2 + n % 4)) for n in range(300))]
TEXT = "".join(f"{line}\n" for line in LINES)

ESCAPES = r"\w \W \d \D \s \S \pL \p{Lu} \P{Ll} \p{Greek} \p{sc=Han} \p{Any} \x{e9} \xe9 \u00c9 \x61 \t \- \] \[ \\ \."
MEMBERS = [
    *"abczAKsé09^-&~:. |]",
    *ESCAPES.split(),
    *["a-c", "A-Z", "+-9", "é-ü", "&&", "--", "~~", "||", "[:alpha:]", "[:^lower:]", "[:punct:]"],
]
ATOMS = [
    *"aabbckSéσ .^$-#}]",
    *ESCAPES.split(),
    *[r"\b", r"\B", r"\<", r"\>", r"\A", r"\z", r"\b{start}", r"\b{end-half}", r"(?i)", r"(?-i)"],
]
GROUPS = ["(", "(", "(?:", "(?i:", "(?-i:", "(?m:", "(?U:", "(?x:", "(?-u:", "(?P<name>"]
REPEATS = [*[""] * 14, *["*", "+", "?", "*?", "+?", "??", "*+", "{2}", "{1,2}", "{2,}", "{0}"], "{1, 2}"]


def random_class(rng, depth=0):
    members = (
        random_class(rng, depth + 1) if depth < 2 and rng.random() < 0.15 else rng.choice(MEMBERS)
        for _ in range(rng.randint(1, 4))
    )
    return f"[{rng.choice(['', '', '^'])}{''.join(members)}]"


def random_pattern(rng, depth=0):
    pattern = ""
    for _ in range(rng.randint(1, 3)):
        kind = rng.random()
        if kind < 0.15 and depth < 2:
            pattern += f"{rng.choice(GROUPS)}{random_pattern(rng, depth + 1)})"
        else:
            pattern += random_class(rng) if kind < 0.55 else rng.choice(ATOMS)
        pattern += rng.choice(REPEATS) + ("|" if rng.random() < 0.08 else "")
    return pattern


def by_ripgrep(pattern):
    done = subprocess.run(["rg", "--no-config", "-n", "-e", pattern], input=TEXT.encode(), capture_output=True)
    if done.returncode > 1:
        return None
    return {LINES[int(line.partition(b":")[0]) - 1] for line in done.stdout.split(b"\n")[:-1]}


def by_us(pattern):
    """As a search does it: each alternative by itself, over the whole text."""
    try:
        regexes = [Regex(part) for part in [pattern, *alternatives(pattern)]][1:]
    except Refusal:
        return None
    found = set()
    for regex in regexes:
        start = 0
        while (match := regex.search(TEXT, start, len(TEXT), math.inf)) and match.start < len(TEXT):
            found.add(LINES[TEXT.count("\n", 0, match.start)])
            start = TEXT.index("\n", match.start) + 1
    return found


@pytest.mark.parametrize(
    "pattern",
    [
        *("[a[bc]]", "[^a[^b-z]]", r"[\w--a]", r"[\w&&[^\d]--_]", r"[\x{e9}]", r"[\x{e0}-\x{ff}]", "[[:alpha:]]"),
        *("[[:^digit:]&&[:alnum:]]", "[--a]", "[]-a]", "[a||b]", "^a{1, 2}$", r"\p{Any}a", "zz|", r"a\r?$"),
        *("(?i:a|b)c|x", "a(?i)b|c", r"\b{start-half}a", "(?i)[^k]", "[[:xdigit:]]{40}" * 4 + "|a"),
    ],
)
def test_what_other_engines_read_otherwise_is_read_as_ripgrep_does(pattern):
    assert by_us(pattern) == by_ripgrep(pattern) is not None


@pytest.mark.parametrize("pattern", ["(?U)a+", "(?x)a b", r"(?-u)\w", "(?R)a$", "a*+a", "[a-c~~b]", r"a\r$", r"\x0D"])
def test_what_would_differ_is_refused(pattern):
    with pytest.raises(Refusal, match="not valid"):
        Regex(pattern)


@pytest.mark.parametrize(("pattern", "meant"), [("[([]", r"[(\[]"), (r"[^[\]]", r"[^\[\]]"), (r"[\w-.]", r"[\w.-]")])
def test_a_class_that_ripgrep_refuses_is_read_as_elsewhere(pattern, meant):
    assert by_ripgrep(pattern) is None
    assert by_us(pattern) == by_ripgrep(meant)


def test_random_patterns_agree_or_are_refused():
    rng = random.Random(19)
    compared = 0
    for pattern in (random_pattern(rng) for _ in range(400)):
        if (ours := by_us(pattern)) is not None and (theirs := by_ripgrep(pattern)) is not None:
            assert ours == theirs, pattern
            compared += 1
    assert compared > 200
