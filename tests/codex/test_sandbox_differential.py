"""Our verdicts against `codex sandbox`, over generated profiles and paths."""

import json
import os
import random
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from codex_file_tools.codex.profile import CAPABILITY
from support import Session, entry, put, state

FOLDERS = ["ws", "ws/src", "ws/src/deep", "ws/docs", "ws/Docs", "ws/.git", "ws/.codex", "ws/src/.git", "ws-2", "extra"]
LINKS = {
    "ws/to-extra": "../extra",
    "ws/to-docs": "docs",
    "extra/to-src": "../ws/src",
    "ws/docs/to-file": "../src/a.txt",
}
DANGLING = {"ws/dangling": "../extra/later.txt", "extra/dangling": "../ws/later.txt"}
PATHS = [f"{folder}/{name}" for folder in FOLDERS for name in ("a.txt", "a.env", "new.txt", "new.env", "made/new.txt")]
PATHS += ["ws/to-extra/a.txt", "ws/to-docs/a.txt", "extra/to-src/a.env", "ws/docs/to-file", "ws/docs/../src/a.txt"]
PATHS += ["ws/to-extra/../ws-2/a.txt", "ws/.agents/new.txt", "extra/.git/new.txt", "extra/.aws/new.txt", *DANGLING]
PROFILES = int(os.environ.get("DIFFERENTIAL_PROFILES", "16"))
# Within the sandbox: r if the file shows its content, then w if a line can be added to it.
PROBE = """
for p in "$@"; do
  r=-; w=-
  [ "$(head -c 3 "$p" 2>/dev/null)" = old ] && r=r
  mkdir -p "${p%/*}" 2>/dev/null; { echo "<$p>" >> "$p"; } 2>/dev/null && w=w
  echo "$r$w"
done
"""


def lay_out(base):
    shutil.rmtree(base, ignore_errors=True)
    put(base, {f"{folder}/{name}": "old\n" for folder in FOLDERS for name in ("a.txt", "a.env")})
    for name, target in {**LINKS, **DANGLING}.items():
        (base / name).symlink_to(target)


def generated_state(seed, base):
    chance = random.Random(seed)
    entries = [entry("read", kind=chance.choice(["root", "root", "minimal"]))]
    entries.append(
        chance.choice([entry("write", base / "ws"), entry("write", kind="project_roots"), entry("read", base / "ws")])
    )
    for place in chance.sample([*FOLDERS[1:], "ws/src/made", "ws/src/a.txt", "extra/a.txt"], chance.randint(1, 4)):
        entries += [
            entry(access, base / place) for access in chance.sample(["read", "write", "deny"], chance.choice([1, 1, 2]))
        ]
    if entries[0] == entry("read", kind="minimal") and chance.random() < 0.3:
        entries.append(entry("deny", kind="root"))
    if chance.random() < 0.25:
        entries.append(entry(chance.choice(["read", "write", "deny"]), base / chance.choice(list(LINKS))))
    if chance.random() < 0.5:
        entries.append(
            entry("deny", glob=f"{base}/" + chance.choice(["ws/**/*.env", "ws/*.env", "ws/s?c/*.{env,key}"]))
        )
    return state(base / "ws", *entries)


def documented_strictness(path, real, entries):
    """The cases in docs/safety.md, under "Stricter than Codex"."""
    named = [place for rule in entries if (place := rule["path"].get("path"))]
    is_new_match_of_a_glob = real.endswith("new.env") and any("pattern" in rule["path"] for rule in entries)
    differs_in_case_from_a_rule = any(
        f"{spelling}/".lower().startswith(f"{place}/".lower()) and not spelling.startswith(place)
        for place in named
        for spelling in (path, real)
    )
    a_rule_names_a_link = any(map(os.path.islink, named))
    leaves_an_ungranted_folder = "to-extra/.." in path and entries[0] != entry("read", kind="root")
    return is_new_match_of_a_glob or differs_in_case_from_a_rule or a_rule_names_a_link or leaves_an_ungranted_folder


def verdicts_of_codex(codex, base, sandbox_state, paths):
    """None if Codex cannot build its sandbox for this profile, as when a single file is made writable."""
    lay_out(base)
    helper = ["--sandbox-state-readable-root", str(Path(codex.executable).resolve().parents[3])]
    command = codex.sandboxed(sandbox_state, ["/bin/sh", "-c", PROBE, "probe", *paths])
    command[2:2] = helper
    done = subprocess.run(command, cwd=base / "ws", env=codex.env, capture_output=True, text=True)
    if done.returncode and ("bwrap: Can't" in done.stderr or "cannot enforce" in done.stderr):
        return None
    assert done.returncode == 0, done.stderr
    # A write to a folder that exists only inside the sandbox succeeds there, and reaches no real file.
    landed = {path: os.path.isfile(path) and f"<{path}>" in Path(path).read_text() for path in paths}
    return {path: said[0] + "-w"[landed[path]] for path, said in zip(paths, done.stdout.split(), strict=True)}


@pytest.mark.skipif(sys.platform != "linux", reason="the probe is written for Linux")
@pytest.mark.parametrize("seed", range(PROFILES))
def test_never_looser_than_codex_and_stricter_only_as_documented(codex, home, seed):
    base = home / "tree"
    paths = [f"{base}/{path}" for path in PATHS]
    for attempt in range(10):
        sandbox_state = generated_state(f"{seed}.{attempt}", base)
        if theirs := verdicts_of_codex(codex, base, sandbox_state, paths):
            break
    assert theirs
    entries = sandbox_state["permissionProfile"]["file_system"]["entries"]

    lay_out(base)
    session = Session(base, {CAPABILITY: sandbox_state})
    readable = {path: "old" in session.read(path).text.partition("|")[2] for path in paths}
    looser, stricter = [], []
    for path in paths:
        session.read(path)
        ours = ("r" if readable[path] else "-") + ("-" if session.write("old and new\n", path).failed else "w")
        difference = (path.removeprefix(str(base)), ours, theirs[path])
        if set(ours) - set(theirs[path]) - {"-"}:
            looser.append(difference)
        elif ours != theirs[path] and not documented_strictness(path, os.path.realpath(path), entries):
            stricter.append(difference)
    assert (looser, stricter) == ([], []), (looser, stricter, json.dumps(entries).replace(str(base), ""))
    assert any("r" in verdict for verdict in theirs.values())


@pytest.mark.skipif(sys.platform != "linux", reason="checked on Linux")
def test_a_hard_link_reaches_a_denied_file_for_both(one_codex, home):
    workspace = put(home / "tree", {"secret": "old\n", "ws/a": ""}) / "ws"
    secret = workspace.parent / "secret"
    os.link(secret, workspace / "link")
    sandbox_state = state(workspace, entry("read", kind="root"), entry("write", workspace), entry("deny", secret))
    probe = ["/bin/sh", "-c", "cat ../secret; cat link; echo theirs >> link; ln ../secret another"]
    command = one_codex.sandboxed(sandbox_state, probe)
    assert subprocess.run(command, cwd=workspace, env=one_codex.env, capture_output=True).stdout == b"old\n"
    assert not (workspace / "another").exists()

    session = Session(workspace, {CAPABILITY: sandbox_state})
    assert session.read("../secret").failed and "old" in session.read("link").text
    session.edit("old", "ours", "link")
    assert secret.read_text() == "ours\ntheirs\n"
