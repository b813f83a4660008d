"""Whatever the user's config holds, `install` adds only our entries and `uninstall` gives it back."""

import json
import tomllib

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from codex_file_tools.advice import ADVICE
from codex_file_tools.codex import config
from codex_file_tools.harness.scripted import OFFLINE
from codex_file_tools.install.hook_entries import UserConfig
from codex_file_tools.install.install import install, uninstall
from codex_file_tools.server.hook_entry import diff_hook
from codex_user import trust_hooks
from support import FIXTURES, put

RELEASED = sorted(f"{path.parents[1].name}/{path.parent.name}" for path in FIXTURES.glob("installed-*/*/after"))
MINE = '{type = "command", command = "mine"}'
# At the top of a file. Each list holds different ways to write one key.
TOP_LINES = [
    ['model = "x"  # why', "  'model'='x'"],
    [
        'notes = """\n[mcp_servers.file_tools]\n# no comment\n\ncommand = "x" ]\n"""',
        "notes = [\n  [1],\n  # two\n  [2],\n]",
    ],
    ['"a = b".c = nan', '"a = b" = {c = 1979-05-27}'],
    ['mcp_servers.first.command = "o"', 'mcp_servers = {first = {command = "o"}}', "mcp_servers = {}"],
    [
        f'hooks.PreToolUse = [{{matcher = "Bash", hooks = [{MINE}]}}]',
        f"hooks.PostToolUse = [\n  {{hooks = [{MINE}]}},  # mine\n]",
        f"hooks = {{Stop = [{{hooks = [{MINE}]}}]}}",
        "hooks.PreToolUse = []",
    ],
]
TABLES = [
    "[tui]\ntheme = 'dark'",
    "[mcp_servers.other]\ncommand = 'C:\\new\\o.exe'\n\n[mcp_servers.other.env]\nTOKEN = \"é\"",
    '[ mcp_servers . "last one" ] # odd\nurl = "http://127.0.0.1"',
    '[mcp_servers]\nsecond = {command = "o"}',
    '[projects."/my proj"]\ntrust_level = "trusted"',
    '[hooks.state."/x/hooks.json:stop:0:0"]\ntrusted_hash = "x"',
    f"[hooks]\nPostToolUse = [{{hooks = [{MINE}]}}]",
    f"[[hooks.PreToolUse]]\nhooks = [{MINE}, {MINE}]",
    '[[hooks.PreToolUse]]\nmatcher = "Bash"\n\n[[hooks.PreToolUse.hooks]]\ntype = "command"\ncommand = "mine"',
    '[[hooks.PostToolUse]]\n  [[hooks.PostToolUse.hooks]]\n  type = "command"\n  command = "mine"',
]
GAPS = st.sampled_from(["\n", "\n\n", "\n\n\n", "\n# A comment.\n", "\n\n# [not.a.table]\n", "\n# Mine.\n\n"])
CHOICES = st.fixed_dictionaries(
    {
        "ask": st.sampled_from([None, True, False]),
        "edits": st.sampled_from([None, "on", "off", "auto"]),
        "reads": st.sampled_from([None, "on", "auto"]),
        "gate": st.sampled_from([None, "hard", "soft", "off"]),
        "advice": st.sampled_from([None, "on", "off"]),
    }
)


def parses(text):
    try:
        tomllib.loads(text)
    except tomllib.TOMLDecodeError:
        return False
    return True


@st.composite
def with_tables(draw, text):
    for table in draw(st.lists(st.sampled_from(TABLES), max_size=5)):
        if parses(text + table):
            text += table + draw(GAPS)
    return text


@st.composite
def configs(draw):
    top = "".join(draw(st.sampled_from(ways)) + draw(GAPS) for ways in TOP_LINES if draw(st.booleans()))
    text = draw(with_tables(top))
    if draw(st.booleans()):
        text = text.rstrip("\n")
    return (draw(st.sampled_from(["", "\ufeff"])) + text.replace("\n", draw(st.sampled_from(["\n", "\r\n"])))).encode()


def loaded(path):
    return tomllib.loads(path.read_text("utf-8-sig"))


def our_hooks(home):
    tables = [loaded(home / "config.toml")]
    if (home / "hooks.json").exists():
        tables.append(json.loads((home / "hooks.json").read_text()))
    groups = [g for t in tables for event in ("PreToolUse", "PostToolUse") for g in t.get("hooks", {}).get(event, [])]
    return [group for group in groups if any(map(config.is_our_hook, group["hooks"]))]


@settings(max_examples=150)
@given(configs(), st.lists(CHOICES, max_size=2))
def test_uninstall_restores_every_byte(home, before, choices):
    path = put(home / "codex", {"config.toml": before}) / "config.toml"
    for choice in choices:
        install(**choice)
    install(ask=True, edits="on", reads="auto", gate="hard", advice="on")
    assert loaded(path)["mcp_servers"]["file_tools"] == config.server_entry(True, "on")
    assert our_hooks(path.parent) == [config.gate_hook("hard", given=None), diff_hook()]
    uninstall(dry_run=False)
    if b"hooks = {" in before or b"mcp_servers = {" in before:
        # An inline table that held our entry may keep a space.
        assert path.read_bytes().replace(b" }", b"}") == before
    else:
        assert path.read_bytes() == before


def unnamed(groups):
    """A hook that an earlier release wrote gets no name, since Codex would ask for trust again."""
    return [group | {"hooks": [hook | {"statusMessage": None} for hook in group["hooks"]]} for group in groups]


def files_in(folder):
    return {path.name: path.read_bytes() for path in folder.glob("*")}


@pytest.mark.parametrize("name", RELEASED)
@pytest.mark.parametrize("upgrades", [False, True])
def test_what_the_release_wrote_upgrades_and_uninstalls(home, name, upgrades):
    folder = put(home / "codex", files_in(FIXTURES / name / "after"))
    if upgrades:
        release, case = name.split("/")
        gate = {"own-hook": "hard", "hooks-json": "soft"}.get(case)
        edits = "off" if case == "edits-off" else "auto"
        install()
        entry = loaded(folder / "config.toml")["mcp_servers"]["file_tools"]
        assert entry.pop("env", None) == ({"XDG_CONFIG_HOME": "/home/dev/xdg"} if case == "xdg" else None)
        kept = {"env_vars": ["XDG_CONFIG_HOME", "CODEX_HOME"], "startup_timeout_sec": 30}
        assert entry == config.server_entry(case == "ask", edits) | (kept if release == "installed-0.1" else {})
        assert "required" not in entry and ADVICE in (folder / "AGENTS.md").read_text()
        gates = [config.gate_hook(gate, given=None)] if gate else []
        assert unnamed(our_hooks(folder)) == unnamed(gates + ([diff_hook()] if edits == "auto" else []))
    uninstall(dry_run=False)
    assert files_in(folder) == {"config.toml": b"", **files_in(FIXTURES / name / "before")}


def test_an_upgrade_keeps_the_diff_hook_trusted(one_codex, home, capsys):
    put(one_codex.home, files_in(FIXTURES / "installed-0.2/plain/after"))
    trust_hooks(one_codex, home)
    install()
    assert [hook["trustStatus"] for hook in one_codex.hooks(home, OFFLINE)] == ["trusted"]
    assert "/hooks" not in capsys.readouterr().out


@settings(max_examples=60)
@given(st.sampled_from([name for name in RELEASED if "json" not in name]), st.data(), st.lists(CHOICES, max_size=2))
def test_what_the_user_added_after_the_release_outlasts_upgrade_and_uninstall(home, name, data, choices):
    before, after = (files_in(FIXTURES / name / when).get("config.toml", b"").decode() for when in ("before", "after"))
    added = data.draw(with_tables(after)).removeprefix(after)
    path = put(home / "codex", {"config.toml": after + added}) / "config.toml"
    for choice in choices:
        install(**choice)
    uninstall(dry_run=False)
    assert list(filter(None, path.read_text("utf-8").splitlines())) == list(filter(None, (before + added).splitlines()))


@pytest.mark.parametrize("in_our_group", [False, True])
def test_the_hooks_behind_ours_stay_trusted_or_disabled(codex, home, in_our_group):
    install(gate="hard")
    path = codex.home / "config.toml"
    hook = '\n[[hooks.{0}.hooks]]\ntype = "command"\ncommand = "{1}"\n'
    group = "" if in_our_group else "\n[[hooks.{0}]]"
    for event in ("PreToolUse", "PostToolUse"):
        for command in ("trusted", "disabled", "new"):
            path.write_text(path.read_text() + (group + hook).format(event, command))

    def listed():
        return codex.hooks(home, OFFLINE)

    def states():
        return [(h["command"], h["trustStatus"], h["enabled"]) for h in listed() if not config.is_our_hook(h)]

    for entry in listed():
        if entry.get("command") != "new":
            record = f'\n[hooks.state.{json.dumps(entry["key"])}]\ntrusted_hash = "{entry["currentHash"]}"\n'
            path.write_text(path.read_text() + record + f"enabled = {json.dumps(entry.get('command') != 'disabled')}\n")
    before = states()
    assert before == [("trusted", "trusted", True), ("disabled", "trusted", False), ("new", "untrusted", True)] * 2
    uninstall(dry_run=False)
    assert states() == before and UserConfig(codex.home).gate_mode() is None
    assert len(loaded(path)["hooks"]["state"]) == 4


def test_the_records_that_codex_wrote_for_our_hooks_go_too(one_codex, home):
    before = b"# Mine.\n[tui]\nanimations = false\n"
    path = put(one_codex.home, {"config.toml": before}) / "config.toml"
    install(gate="hard")
    trust_hooks(one_codex, home)
    assert len(loaded(path)["hooks"]["state"]) == 2
    uninstall(dry_run=False)
    assert path.read_bytes() == before
