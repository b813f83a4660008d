"""The gate's verdicts. The commands and their right verdicts are model-labelled."""

import json
import subprocess
import sys

import pytest

from codex_file_tools.codex import layers
from codex_file_tools.gate.hook import NOTICED, REJECTED, steered_uses
from codex_file_tools.settings import settings_path
from support import REPOSITORY, cli, entry, needs_symlinks, put, state


def read(path="a.py"):
    return [("read_file", path)]


def edit(path="a.py"):
    return [("edit_file", path)]


def write(path="new.py"):
    return [("write_file", path)]


ENTRY = '[mcp_servers.file_tools]\ncommand = "codex-file-tools"\n'
ALL, READS = ["read_file", "edit_file", "write_file"], ["read_file"]
OWN_HOOK = '[[hooks.PostToolUse]]\nmatcher = "Edit"\nhooks = [{type = "command", command = "format"}]\n'
SHELL_HOOK = '[[hooks.PreToolUse]]\nmatcher = "Bash"\nhooks = [{type = "command", command = "guard"}]\n'
UPDATE = "*** Begin Patch\n*** Update File: a.py\n@@ def f():\n keep\n-old\n+new\n*** End Patch"
STEERED = {
    "cat a.py": read(),
    "cat -n ./a.py": read(),
    "/bin/cat -- a.py": read(),
    "cat < a.py": read(),
    "cat 'my file.txt'": read("my file.txt"),
    "cat my\\ file.txt": read("my file.txt"),
    'cat "src/b.py" a.py': read("src/b.py") + read(),
    "cat a.py 2>/dev/null || true": read(),
    "cat .git/HEAD": read(".git/HEAD"),
    "LC_ALL=C cat a.py # look": read(),
    "head a.py": read(),
    "head -n 50 a.py": read(),
    "head -20 a.py": read(),
    "head --lines=5 a.py": read(),
    "tail -n 30 a.py": read(),
    "tail -5 a.py": read(),
    "tail -n +100 a.py": read(),
    "nl -ba a.py": read(),
    "sed -n '40,80p' a.py": read(),
    "sed -n 7p a.py": read(),
    "sed -n '10,$p' a.py": read(),
    'sed -n "10,+4p" a.py': read(),
    "sed -ne '1,5p;6q' a.py": read(),
    "sed -n '1,5p;20,22p' a.py": read(),
    "sed -n -e 1p -e '$p' a.py": read(),
    "nl -ba a.py | sed -n '120,180p'": read(),
    "cat a.py | head -n 20": read(),
    "head -n 80 a.py | tail -n 20": read(),
    "tail -n +40 a.py | head -n 10": read(),
    "tail -n 50 a.py | head -n 10": read(),
    "sed -n '10,20p' a.py | cat -n": read(),
    "cd src && cat b.py": read("src/b.py"),
    "ls && cat a.py": read(),
    "pwd && nl -ba a.py | sed -n '1,9p'": read(),
    "git status; head -3 a.py\nrg x": read(),
    "rg -n x src | head && cat a.py": read(),
    "sed -i 's/old/new/' a.py": edit(),
    "sed -i '' 's|a/b|c|g' a.py": edit(),
    "sed -i.bak -e 's/1\\.0/2.0/' a.py": edit(),
    "sed -i '3d' a.py": edit(),
    "sed -Ei 's/^x = [0-9]+/x = 2/' a.py": edit(),
    "echo 'x = 1' > new.py": write(),
    "echo -n hi >new.py": write(),
    "printf 'a\\nb\\n' > new.py": write(),
    "printf '%s\\n' a b > new.py": write(),
    "echo more >> a.py": edit(),
    "echo more | tee --append a.py": edit(),
    "cat >> a.py <<'EOF'\n\nmore\nEOF": edit(),
    "sed -i '$a more' a.py": edit(),
    "python -c \"open('a.py', 'a').write('more')\"": edit(),
    "false || cat a.py": read(),
    "make | tail -1; tail -5 a.py": read(),
    "cat zero.txt": read("zero.txt"),
    "echo first >> new.py": write(),
    "cat > new.py <<'EOF'\n  x = '$HOME'\nEOF": write(),
    "cat <<EOF > new.py\nx = 1\nEOF": write(),
    "mkdir -p d && cat > d/n.py <<'EOF'\nx\nEOF\npython d/n.py": write("d/n.py"),
    "cat <<'EOF' | tee new.py\nx\nEOF": write(),
    "tee new.py >/dev/null <<'EOF'\nx\nEOF": write(),
    "cat <<-EOF > new.py\n\tx\n\tEOF": write(),
    "echo x | tee new.py": write(),
    "python3 - <<'PY'\nfrom pathlib import Path\np = Path('a.py')\np.write_text(p.read_text().replace('a', 'b'))\nPY": edit(),
    "python -c \"s=open('a.py').read(); open('a.py','w').write(s.upper())\"": edit(),
    "python <<'PY'\nf = 'a.py'\nwith open(f) as i:\n    s = i.read()\nwith open(f, 'w') as o:\n    o.write(s.replace('a', 'b'))\nPY": edit(),
    "python3 -c \"open('new.py', 'w').write('x')\"": write(),
    f"apply_patch <<'EOF'\n{UPDATE}\nEOF": edit(),
}  # fmt: skip

LET_THROUGH = [
    "rg -n 'def total' src",
    "rg --files | head -50",
    "grep -rn cat .",
    "ls -la",
    "find . -name '*.py' | xargs cat",
    "git diff | head -100",
    "git show HEAD:a.py | sed -n '1,40p'",
    "cargo test | tail",
    "cargo test 2>&1 | tail -n 40",
    "make && pytest -q | tail -5",
    "cat a.py | python",
    "cat a.py | grep x | head",
    "cat a.py | wc -l",
    "head -n 100 a.py | sort",
    "wc -l a.py",
    "tail -f a.py",
    "tail -n 20 -F a.py",
    "head -c 100 a.py",
    "head -n -5 a.py",
    "cat -A a.py",
    "cat a.py src/b.py | head",
    "awk '{print $1}' a.py",
    "awk 'NR>=10 && NR<=20' a.py",
    "sed -n '/^def /p' a.py",
    "sed -n '/start/,/end/p' a.py",
    "sed 's/a/b/' a.py",
    "echo 'cat a.py'",
    'git commit -m "use cat a.py && sed -i x a.py"',
    "bash -c 'cat a.py'",
    "cat <<'EOF'\ncat a.py\nsed -i s/a/b/ a.py\nEOF",
    "psql <<'EOF'\ncat a.py\nEOF",
    "git apply <<'EOF'\necho x > a.py\nEOF",
    "cat <<'EOF' | python\nprint(1)\nEOF",
    "echo x > /tmp/scratch.txt",
    "cat > /tmp/t.py <<'EOF'\nx\nEOF",
    'echo x > "$TMPDIR/t"',
    "cd /tmp && echo x > t.txt",
    "echo x > /dev/null",
    "echo problem >&2",
    "echo x > .git/info/exclude",
    "echo x > locked.txt",
    "cat /etc/os-release",
    "cat ../elsewhere.txt",
    "cat ~/.bashrc",
    "cat image.png",
    "cat paper.pdf",
    "head -n 0 a.py",
    "cat src",
    "cat src/*.py",
    "cat src/{a,b}.py",
    'cat "$FILE"',
    "cd $DIR && cat a.py",
    "cat a.py > copy.py",
    "head -5 a.py >> copy.py",
    "pytest > report.txt",
    "pytest | tee report.txt",
    'echo "$(date)" > new.py',
    "cat > new.py <<EOF\n$(date)\nEOF",
    "printf '\\x00\\x01' > new.bin",
    "VERSION=$(cat a.py)",
    "diff <(cat a.py) src/b.py",
    "for f in a b; do cat $f; done",
    "while read l; do echo $l; done < a.py",
    "sed -i 's/\\r$//' a.py",
    "sed -i -E 's/v([0-9]+)/w\\1/g' a.py",
    "sed -i 's/a/b/' src/*.py",
    "sed -i 's/old_name/new_name/g' a.py src/b.py",
    "echo -e '\\x00' > new.bin",
    "printf '%05d' 7 > new.py",
    "cat a.py src/b.py | tail -n +3",
    "sed -i 's/a/b/' /tmp/t.py",
    "rg -l old | xargs sed -i 's/old/new/g'",
    "python -c \"print(open('a.py').read().count('x'))\"",
    "python -c \"open('/tmp/t', 'w').write('x')\"",
    "python -c \"import json; json.dump(compute(), open('out.json', 'w'))\"",
    "python - <<'PY'\nopen('a.py', 'wb').write(open('a.py', 'rb').read().replace(b'a', b'b'))\nPY",
    "python - <<'PY'\ns = open('a.py', encoding='cp1252').read()\nopen('a.py', 'w', encoding='utf-8').write(s)\nPY",
    "python - <<'PY'\na, b = open('a.py').read(), open('src/b.py').read()\nopen('a.py', 'w').write(a.upper())\nopen('src/b.py', 'w').write(b.upper())\nPY",
    "python tools/rewrite.py a.py",
    "rm a.py && mv src/b.py a.py",
    "cat 'a.py",
    "cat a.py && (",
    "",
]


PNG = b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR\0\0\0\1\0\0\0\1\x08\x06\0\0\0\x1f\x15\xc4\x89"
PDF = b"%PDF-1.4\n1 0 obj\n<< /Type /Catalog >>\nendobj\ntrailer\n<< /Root 1 0 R >>\n%%EOF\n"


@pytest.fixture
def project(root, home):
    """With the server installed, in a turn that may write to the project."""
    put(root, {"a.py": "a\n", "src/b.py": "b\n", "locked.txt": "", ".git/HEAD": "", "image.png": PNG, "paper.pdf": PDF})
    put(root, {"zero.txt": "some text\n" * 50 + "\0\n"})
    (root / "locked.txt").chmod(0o444)
    put(home, {"codex/config.toml": ENTRY})
    start_turn(root)
    return root


def start_turn(project, *entries, policy="on-request", environments=("local",)):
    profile = state(project, entry("read", kind="root"), *(entries or [entry("write", project)]))["permissionProfile"]
    world = {"full": True, "state": {"environments": {"environments": {name: {} for name in environments}}}}
    turn = {"approval_policy": policy, "permission_profile": profile}
    records = [{"type": "world_state", "payload": world}, {"type": "turn_context", "payload": turn}]
    put(project.parent, {"rollout.jsonl": "".join(json.dumps(record) + "\n" for record in records)})


def event(command, project, tool="Bash", workdir="."):
    place = {"cwd": str(project / workdir), "transcript_path": str(project.parent / "rollout.jsonl")}
    return {"turn_id": "1", "tool_name": tool, "tool_input": {"command": command}, **place}


def verdict(command, project, tool="Bash", workdir=".", given_server=None):
    uses = steered_uses(event(command, project, tool, workdir), str(project), given_server)
    return [(use.tool, use.path) for use in uses]


def steered_to(project, given_server=None):
    command = "cat a.py; sed -i s/a/b/ a.py; echo x > new.py"
    return [tool for tool, _ in verdict(command, project, given_server=given_server)]


def test_steered(project):
    assert {command: verdict(command, project) for command in STEERED} == STEERED


def test_let_through(project):
    assert [command for command in LET_THROUGH if verdict(command, project)] == []


@needs_symlinks
def test_a_link_that_leads_out_of_the_project_is_let_through(project):
    (project / "out-link").symlink_to(put(project.parent, {"elsewhere.txt": "a\n"}) / "elsewhere.txt")
    assert verdict("cat out-link", project) == []


def test_patches(project):
    assert verdict(UPDATE, project, "apply_patch") == edit()
    assert verdict("*** Begin Patch\n*** Add File: new.py\n+x\n*** End Patch", project, "apply_patch") == write()
    for patch in (
        UPDATE.replace("*** End", "*** Delete File: src/b.py\n*** End"),
        UPDATE.replace("@@", "*** Move to: c.py\n@@"),
        UPDATE.replace("a.py", "../outside.py"),
        "not a patch",
    ):
        assert verdict(patch, project, "apply_patch") == []


PLUGIN = "codex/plugins/cache/market/file-tools/1"
PLUGIN_FILES = {
    f"{PLUGIN}/{name}": (REPOSITORY / "plugin" / name).read_text()
    for name in (".mcp.json", ".codex-plugin/plugin.json")
}
PLUGIN_ON = '[plugins."file-tools@market"]\n'
SET_UPS = {
    "installed": (ENTRY, {}, ALL),
    "not installed": ("", {}, []),
    "another program": (ENTRY.replace("codex-file-tools", "theirs"), {}, []),
    "broken config": (ENTRY + "[", {}, []),
    "disabled": (ENTRY + "enabled = false", {}, []),
    "disabled_tools": (ENTRY + 'disabled_tools = ["edit_file"]', {}, ["read_file", "write_file"]),
    "enabled_tools": (ENTRY + 'enabled_tools = ["read_file"]', {}, READS),
    "disabled in a profile": (ENTRY, {"codex/native.config.toml": "mcp_servers.file_tools.enabled = false"}, []),
    "another profile": (ENTRY, {"codex/fast.config.toml": 'model = "x"'}, ALL),
    "not on the allow-list": (ENTRY, {"etc/requirements.toml": 'mcp_servers.other.identity.command = "o"'}, []),
    "on the allow-list": (
        ENTRY,
        {"etc/requirements.toml": 'mcp_servers.file_tools.identity.command = "codex-file-tools"'},
        ALL,
    ),
    "edits off": (ENTRY + 'args = ["serve", "--edits", "off"]', {}, READS),
    "the user's hook": (ENTRY + OWN_HOOK, {}, READS),
    "edits on despite a hook": (ENTRY + 'args = ["serve", "--edits=on"]\n' + OWN_HOOK, {}, ALL),
    "the user's hook on the shell": (ENTRY + SHELL_HOOK, {}, []),
    "reads on despite it": (ENTRY + 'args = ["serve", "--reads", "on"]\n' + SHELL_HOOK, {}, ALL),
    "a rule on cat": (ENTRY, {"codex/rules/own.rules": 'prefix_rule(pattern=["cat"], decision="prompt")'}, []),
    "plugin": (PLUGIN_ON + "enabled = true", PLUGIN_FILES, ALL),
    "plugin off": (PLUGIN_ON + "enabled = false", PLUGIN_FILES, []),
    "all plugins off": ("features.plugins = false\n" + PLUGIN_ON + "enabled = true", PLUGIN_FILES, []),
    "plugin's server off": (PLUGIN_ON + "mcp_servers.file_tools.enabled = false", PLUGIN_FILES, []),
}


@pytest.mark.parametrize("name", SET_UPS)
def test_it_steers_only_to_tools_that_are_offered(project, home, monkeypatch, name):
    user_config, files, expected = SET_UPS[name]
    monkeypatch.setattr(layers, "system_folder", lambda: home / "etc")
    put(home, {"codex/config.toml": user_config, **files})
    assert steered_to(project) == expected


def test_a_project_config_counts(project, home):
    put(project, {".codex/config.toml": "mcp_servers.file_tools.enabled = false"})
    assert steered_to(project) == []
    put(project, {".codex/config.toml": OWN_HOOK})
    assert steered_to(project) == READS
    # A server that only the project names is there once the project is trusted.
    put(project, {".codex/config.toml": ENTRY})
    put(home, {"codex/config.toml": ""})
    assert steered_to(project) == []
    put(home, {"codex/config.toml": f'projects.{json.dumps(str(project))}.trust_level = "trusted"'})
    assert steered_to(project) == ALL


def test_a_server_on_the_command_line_needs_no_entry(project, home):
    put(home, {"codex/config.toml": ""})
    assert (steered_to(project, "auto"), steered_to(project, "off")) == (ALL, READS)


@pytest.mark.parametrize(
    ("turn", "expected"),
    [
        ({"policy": "never"}, ALL),
        ({"policy": "untrusted"}, []),
        ({"policy": "something new"}, []),
        ({"environments": ["remote"]}, []),
        ({"environments": ["local", "remote"]}, []),
    ],
)
def test_the_turn_decides(project, turn, expected):
    start_turn(project, **turn)
    assert steered_to(project) == expected


def test_nothing_is_steered_in_a_thread_that_the_server_may_refuse(project):
    (project.parent / "rollout.jsonl").unlink()
    assert steered_to(project) == []


def test_with_ask_edits_are_steered_only_where_someone_can_answer(project, home):
    put(home, {"codex/config.toml": ENTRY + 'args = ["serve", "--ask"]'})
    assert steered_to(project) == ALL
    start_turn(project, policy="never")
    assert steered_to(project) == READS


def test_what_the_sandbox_forbids_is_left_to_the_native_tools(project):
    start_turn(project, entry("write", project), entry("read", project / "src"), entry("deny", glob="**/*.env"))
    assert verdict("echo x > src/b.py; echo x > a.py; cat my.env", project) == write("a.py")


def test_a_lowered_size_limit_counts(project):
    put(project, {"a.py": "a\n" * 600_000})
    assert steered_to(project) == ALL
    put(settings_path().parent, {"settings.toml": "max_edit_megabytes = 1"})
    assert steered_to(project) == ["read_file", "write_file"]
    # What is typed counts too, in bytes.
    assert verdict(f"echo {'é' * 600_000} > new.py", project) == []
    assert verdict(f"echo {'e' * 600_000} > new.py", project) == write()


def test_a_workdir_moves_the_command_but_not_the_project(project):
    assert verdict("cat b.py ../a.py", project, workdir="src") == read("src/b.py") + read()
    assert verdict("echo x > scratch.txt", project, workdir="..") == []


@pytest.mark.parametrize("typed", ["", "not json", "[]", '{"tool_input": {"command": 5}, "cwd": "."}'])
def test_on_a_fault_the_command_runs(typed):
    done = cli("gate", "--mode", "hard", typed=typed)
    assert (done.returncode, done.stdout) == (0, "")


def test_it_names_each_tool_and_file_once_and_echoes_no_content(project):
    typed = json.dumps(event("head a.py; tail a.py; echo typed > src/new.py", project))
    hard, soft = (
        json.loads(cli("gate", "--mode", mode, cwd=project, typed=typed).stdout)["hookSpecificOutput"]
        for mode in ("hard", "soft")
    )
    jobs = "read_file for a.py, write_file for src/new.py."
    assert hard["permissionDecisionReason"].startswith(f"{REJECTED}. Use {jobs} Run any other parts")
    assert soft == {"hookEventName": "PreToolUse", "additionalContext": f"{NOTICED}. Next time use {jobs}"}


def run_and_list_imports(command, project):
    gate = [sys.executable, "-X", "importtime", "-m", "codex_file_tools", "gate", "--mode", "hard"]
    done = subprocess.run(gate, cwd=project, input=json.dumps(event(command, project)), capture_output=True, text=True)
    return done.stdout, {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}


def test_the_gate_imports_nothing_heavy(project):
    output, imported = run_and_list_imports("cat a.py; echo x > a.py", project)
    assert json.loads(output)["hookSpecificOutput"]["permissionDecision"] == "deny"
    assert "tree_sitter" in imported and not imported & {"fastmcp", "cyclopts", "pydantic", "rapidfuzz"}


def test_an_ordinary_command_needs_no_parser(project):
    command = "python -m pytest -q 2>&1 | tail -n 20; echo done >&2; rg -n concatenate . | head; ls details"
    output, imported = run_and_list_imports(command, project)
    assert output == "" and "json" in imported and not imported & {"tree_sitter", "tomllib"}
