"""Finding the user's rules on what the shell reads."""

import json
import subprocess

import pytest

from codex_file_tools.codex import layers
from codex_file_tools.codex.rules import ReadRule, read_rules
from support import put

FORBID = 'prefix_rule(pattern=["cat", ".env"], decision="forbidden")'
# Each with a read that it restricts.
RESTRICTING = {
    FORBID: "cat .env",
    FORBID + '; prefix_rule(pattern=["ls"], decision="allow")': "cat .env",
    'prefix_rule(["rg"], "prompt")': "rg key",
    "prefix_rule(\r\n  pattern = [['less', 'head'], '.env'],\r\n  decision = 'forbidden',\r\n)\r\n": "head .env",
    'prefix_rule(pattern=["/bin/cat"], decision="prompt", justification="é")': "/bin/cat .env",
    'prefix_rule(pattern=["sed", ["-i", "-n"]], decision="prompt")': "sed -n 1p .env",
    'prefix_rule(pattern=["Get-Content"], decision="forbidden")': "Get-Content .env",
    'READERS = ["cat", "tail"]\nprefix_rule(pattern=[READERS, ".env"], decision="forbidden")': "tail .env",
    '[prefix_rule(pattern=c.split(" "), decision="forbidden") for c in ["cat .env"]]': "cat .env",
    'def no(*words):\n    prefix_rule(pattern=list(words), decision="forbidden")\nno("grep")': "grep key",
    'NO = "forbidden"\nprefix_rule(pattern=["cat"], decision=NO)': "cat .env",
    'prefix_rule(**{"pattern": ["cat"], "decision": "prompt"})': "cat .env",
}
HARMLESS = [
    "",
    'prefix_rule(pattern=["cat", "prompt.md"], decision="allow")\nprefix_rule(pattern=["rg"])',
    f"# {FORBID}",
    'prefix_rule(pattern=["git", "grep"], decision="prompt")\nprefix_rule(pattern=["cat"], decision="allow")',
    'prefix_rule(pattern=["rm", "-rf"], decision="forbidden", justification="ls first", not_match=["cat a"])',
    'prefix_rule(pattern=["sed", ["-i", "--in-place"]], decision="forbidden")',
    'TOOLS = ["curl", "wget"]\nprefix_rule(pattern=[TOOLS], decision="prompt")',
]


@pytest.fixture
def found(home, monkeypatch):
    monkeypatch.setattr(layers, "system_folder", lambda: home / "etc")
    put(home, {"my proj/.git/HEAD": "", "my proj/src/a.py": ""})
    return lambda files: read_rules(put(home, files) / "codex", home / "my proj/src")


@pytest.mark.parametrize("rules", [*RESTRICTING, *HARMLESS])
def test_which_rules_count(found, rules):
    programs = [rule.program for rule in found({"codex/rules/default.rules": rules})]
    assert all(programs) and bool(programs) == (rules in RESTRICTING)


def test_codex_agrees(one_codex, home):
    def restricts(rules, command):
        file = put(home, {"a.rules": rules}) / "a.rules"
        check = [one_codex.executable, "execpolicy", "check", "--rules", str(file), *command.split()]
        verdict = json.loads(subprocess.run(check, env=one_codex.env, capture_output=True, check=True).stdout)
        return verdict.get("decision", "allow") != "allow"

    assert [rules for rules, command in RESTRICTING.items() if not restricts(rules, command)] == []
    assert not any(restricts("\n".join(HARMLESS), command) for command in set(RESTRICTING.values()))


@pytest.mark.parametrize("place", ["codex", "etc", "my proj/.codex", "my proj/src/.codex"])
def test_each_place(found, home, place):
    assert found({f"{place}/rules/a.rules": "\ufeff" + FORBID}) == [ReadRule(home / place / "rules/a.rules", "cat")]


def test_an_administrators_rules(found):
    rule = '[[rules.prefix_rules]]\npattern = [{}, {{token = ".env"}}]\ndecision = "forbidden"'
    assert not found({"etc/requirements.toml": rule.format('{token = "rm"}')})
    assert found({"etc/requirements.toml": rule.format('{any_of = ["rm", "cat"]}')})


@pytest.mark.parametrize("content", ["forbidden(", b"\xff prompt", "prompt\0", "prompt = " + "[" * 10_000])
def test_a_file_that_is_not_understood_may_hold_any_rule(found, home, content):
    assert found({"codex/rules/a.rules": content}) == [ReadRule(home / "codex/rules/a.rules")]
