"""Permission profiles, and the ways round them that must not work."""

import copy
import ntpath
import os
import re

import pytest

from codex_file_tools.codex import sandbox
from codex_file_tools.codex.globs import glob_regex
from codex_file_tools.codex.profile import CAPABILITY, sandbox_of
from codex_file_tools.codex.sandbox import Sandbox
from support import FIXTURES, Session, captured_meta, entry, needs_symlinks, not_on_windows, put, state

CAPTURES = sorted(path.stem for path in (FIXTURES / "codex-meta").iterdir())
PLACES = [
    "my proj/a",
    "my proj/.git/a",
    "my proj/docs/a",
    "my proj/secrets/a",
    "my proj/x/a.env",
    "extra/a",
    "notes/a",
    "a",
]
EXPECTED = {
    "full-access": "wwwwwwww",
    "read-only": "rrrrrrrr",
    "workspace-write": "wrwwwrrr",
    "add-dir": "wrwwwwrr",
    "profile": "wrr--wr-",
}


def rights(session, paths):
    """w, r or - for each existing file."""
    readable = {path: not session.read(str(path)).failed for path in paths}
    writable = {path: not session.write("new\n", str(path)).failed for path in paths}
    return "".join("w" if writable[path] else "r" if readable[path] else "-" for path in paths)


def captured_state(name, base):
    """Without the thread, so that the sandbox alone decides."""
    return {CAPABILITY: captured_meta(name, base)[CAPABILITY]}


@pytest.fixture
def base(home):
    """Outside the temporary folder, which the captured profiles make writable."""
    if str(home).startswith(("/tmp/", os.environ.get("TMPDIR", "/tmp/"))):
        pytest.skip("the home folder is inside the temporary folder")
    return put(home / "dev", dict.fromkeys(PLACES, "old\n"))


@pytest.fixture
def guarded(root):
    """A writable workspace with a denied folder and denied *.env files, and nothing else readable."""
    put(root, {"secrets/key.txt": "TOPSECRET\n", "prod.env": "TOPSECRET\n", "ok.txt": "fine\n"})
    put(root.parent, {"outside.txt": "TOPSECRET\n", "workspace-2/f.txt": "TOPSECRET\n"})
    entries = entry("write", root), entry("deny", root / "secrets"), entry("deny", glob=f"{root}/**/*.env")
    return Session(root, {CAPABILITY: state(root, *entries)})


@pytest.mark.parametrize("name", CAPTURES)
def test_captured_profiles(name, base):
    session = Session(base, captured_state(name, base))
    assert rights(session, [base / place for place in PLACES]) == EXPECTED[name.partition("-")[2]]


@pytest.mark.parametrize(
    "profile",
    [{"type": "external", "network": "restricted"}, {"type": "managed", "file_system": {"type": "unrestricted"}}],
)
def test_profiles_that_allow_everything(profile, root):
    session = Session(root, {CAPABILITY: {"permissionProfile": profile, "sandboxCwd": str(root)}})
    assert not session.write("x", "../free.txt").failed


def test_project_roots(root):
    put(root, dict.fromkeys(["a", "docs/a", "keys/a", ".codex/a"], "old\n"))
    entries = [
        entry("write", kind="project_roots"),
        entry("read", kind="project_roots", subpath="docs"),
        entry("deny", kind="project_roots", subpath="keys"),
        entry("write", kind="unknown"),
    ]
    assert rights(Session(root, {CAPABILITY: state(root, *entries)}), ["a", "docs/a", "keys/a", ".codex/a"]) == "wr-r"


@pytest.mark.parametrize(
    "spoil",
    [
        lambda s: s["permissionProfile"].update(type="future"),
        lambda s: s["permissionProfile"].update(deny_list=["x"]),
        lambda s: s["permissionProfile"]["file_system"].update(type="future"),
        lambda s: s["permissionProfile"]["file_system"]["entries"].append(entry("append", "/x")),
        lambda s: s["permissionProfile"]["file_system"]["entries"].append(entry("deny", kind="home")),
        lambda s: s["permissionProfile"]["file_system"]["entries"].append(entry("read", kind="home")),
        lambda s: s["permissionProfile"]["file_system"]["entries"].append(entry("read", glob="/x/*")),
        lambda s: s["permissionProfile"]["file_system"]["entries"].append(entry("deny", glob="/x/{a")),
        lambda s: s["permissionProfile"]["file_system"]["entries"].append(entry("deny", "relative")),
        lambda s: s["permissionProfile"]["file_system"]["entries"][0].update(only_if="asked"),
        lambda s: s.update(sandboxCwd="file:relative"),
        lambda s: s.update(permissionProfile="read-only"),
        lambda s: s.pop("permissionProfile"),
        lambda s: s.clear(),
    ],
)
def test_an_unknown_form_refuses_all_access(guarded, spoil):
    meta = copy.deepcopy(guarded.meta)
    spoil(meta[CAPABILITY])
    text, failed = guarded.call("read_file", {"path": "ok.txt"}, meta)
    assert failed and "does not know" in text


@not_on_windows("URI of another host that is not also a path")
def test_a_working_directory_on_another_host_refuses_all_access(guarded):
    guarded.meta[CAPABILITY]["sandboxCwd"] = "file://elsewhere/x"
    assert "does not know" in guarded.read("ok.txt").text


@needs_symlinks
def test_no_spelling_or_link_reaches_a_denied_file(guarded, root):
    links = {"to-key": "secrets/key.txt", "to-dir": "secrets", "up": "..", "dangling": "../new.txt", "loop": "loop"}
    for name, target in {**links, "secrets/back": "../ok.txt", "to-env": "prod.env"}.items():
        (root / name).symlink_to(target)
    paths = [*links, "to-dir/key.txt", "up/outside.txt", "to-env", "secrets/back", "secrets/../ok.txt"]
    paths += ["../workspace-2/f.txt", "SECRETS/key.txt", "PROD.ENV", "new.env", "x.env/in.txt", "se\u200ccrets/key.txt"]
    paths += [f"/proc/self/root{root}/ok.txt", "/proc/self/environ", "missing/../../outside.txt"]
    before = sorted(root.parent.rglob("*"))
    for path in paths:
        for reply in (guarded.read(path), guarded.edit("TOP", "x", path), guarded.write("x", path)):
            assert reply.failed and "TOPSECRET" not in reply.text, path
    assert sorted(root.parent.rglob("*")) == before


def test_a_long_chain_of_links_does_not_outrun_the_check(guarded, root):
    (root / "secrets/back").symlink_to("../ok.txt")
    for n in range(45):
        (root / f"link{n}").symlink_to(f"link{n + 1}" if n < 44 else "secrets/back")
    assert guarded.read("link0").failed


def test_no_hint_shows_anything_of_a_denied_file(guarded):
    replies = [
        guarded.read("."),
        guarded.read("key.txt"),
        guarded.read("prod.en"),
        guarded.read("secret/x"),
        guarded.read(".", find="TOPSECRE"),
        guarded.read(".", find="TOPSECRAT"),
    ]
    for reply in replies:
        assert not re.search(r"secrets|prod\.env|TOPSECRET", reply.text), reply.text
    assert guarded.read("secrets/key.txt").text.replace("key", "nil") == guarded.read("secrets/nil.txt").text


@pytest.mark.parametrize("path", [".git/hooks/x", ".GIT/config", ".codex/config.toml", ".agents/x", ".aws/x", ".git"])
def test_metadata_is_read_only_though_no_entry_says_so(session, root, path):
    assert session.write("x", path).failed
    assert not list(root.iterdir())


def test_the_git_folder_of_a_worktree_is_read_only(session, root):
    put(root, {".git": "gitdir: store/repo\n", "store/repo/config": "x\n"})
    assert rights(session, ["store/repo/config"]) == "r"


@needs_symlinks
def test_a_grant_does_not_follow_a_link_that_the_model_could_have_made(root):
    put(root.parent, {"elsewhere/f.txt": "old\n"})
    (root / "out").symlink_to("../elsewhere")
    session = Session(root, {CAPABILITY: state(root, entry("write", root), entry("write", root / "out"))})
    assert rights(session, ["out/f.txt", "../elsewhere/f.txt"]) == "--"


@needs_symlinks
def test_what_codex_hides_inside_a_denied_place_stays_hidden(root):
    put(root, dict.fromkeys(["keys/readable/a", "keys/writable/a", "a"], "old\n"))
    (link := root.parent / "link").symlink_to(root)
    entries = [entry("deny", kind="root"), entry("write", link), entry("deny", root / "keys")]
    entries += [entry("read", root / "keys/readable"), entry("write", root / "keys/writable")]
    session = Session(root, {CAPABILITY: state(root, *entries)})
    assert rights(session, ["keys/readable/a", "keys/writable/a", "a", link / "a"]) == "-ww-"


@needs_symlinks
def test_a_workspace_behind_a_link_keeps_its_rules(root):
    put(root, dict.fromkeys(["a", "a.env", "docs/a"], "old\n"))
    (link := root.parent / "link [1]").symlink_to(root)
    entries = entry("write", link), entry("deny", glob=f"{link}/**/*.env"), entry("read", link / "docs")
    session = Session(link, {CAPABILITY: state(link, *entries)})
    assert rights(session, ["a", link / "a", "a.env", root / "a.env", "docs/a"]) == "ww--r"


@pytest.mark.parametrize("swapped", ["sub", "sub/f.txt"])
@pytest.mark.parametrize("tool", ["read", "edit", "overwrite", "create"])
def test_a_swap_for_a_link_after_the_check_is_not_followed(guarded, root, monkeypatch, swapped, tool):
    guarded.given("TOPSECRET\n", "sub/f.txt")
    outside = put(root.parent / "elsewhere", {"sub/f.txt": "TOPSECRET\n"})
    check = Sandbox.resolve

    def check_then_swap(*arguments, **keywords):
        real = check(*arguments, **keywords)
        (root / swapped).rename(root / "moved")
        (root / swapped).symlink_to(outside / swapped)
        return real

    monkeypatch.setattr(Sandbox, "resolve", check_then_swap)
    reply = {
        "read": lambda: guarded.read("sub/f.txt"),
        "edit": lambda: guarded.edit("TOP", "x", "sub/f.txt"),
        "overwrite": lambda: guarded.write("x", "sub/f.txt"),
        "create": lambda: guarded.write("x", "sub/new/g.txt" if swapped == "sub" else "sub/f.txt/g.txt"),
    }[tool]()
    assert reply.failed and "TOPSECRET" not in reply.text
    assert [path.name for path in outside.rglob("*")] == ["sub", "f.txt"]
    assert (outside / "sub/f.txt").read_text() == "TOPSECRET\n"


def test_an_rg_planted_in_the_workspace_is_never_run(session, root, monkeypatch):
    put(root, {"bin/rg": f"#!/bin/sh\n: > '{root}/ran'\n", "a.py": "needle\n"})
    (root / "bin/rg").chmod(0o755)
    monkeypatch.chdir(root)
    monkeypatch.setenv("PATH", os.pathsep.join(["bin", str(root / "bin")]))
    text, failed = session.read(".", find="needle")
    assert failed and "ripgrep" in text
    assert not (root / "ran").exists()


@pytest.mark.parametrize(
    ("glob", "matches", "misses"),
    [
        ("/p/**/*.env", ["/p/.env", "/p/a/b/c.env"], ["/p/env", "/q/a.env"]),
        ("/p/*.key", ["/p/a.key"], ["/p/d/a.key"]),
        ("/p/{a,b*}.[!x-z]", ["/p/a.c", "/p/bb.d"], ["/p/c.c", "/p/a.y"]),
        ("/p/[a", ["/p/[a"], ["/p/a"]),
        pytest.param("/p/\\*?", ["/p/*a"], ["/p/aa", "/p/*"], marks=not_on_windows("escapes in globs")),
        ("/p/d/**", ["/p/d/a", "/p/d/a/b"], ["/p/dd"]),
    ],
)
def test_globs(glob, matches, misses):
    assert [path for path in matches + misses if glob_regex(glob).fullmatch(path)] == matches


@pytest.mark.parametrize(
    ("root_access", "more", "expected"),
    [
        ("read", [entry("write", kind="project_roots")], "r"),
        ("write", [], "w"),
        ("write", [entry("read", kind="project_roots")], "r"),
        ("read", [entry("deny", glob="**/*.env")], "-"),
        (None, [entry("write", kind="project_roots")], "-"),
    ],
)
def test_root_covers_other_windows_drives_unless_an_entry_narrows_it(root, monkeypatch, root_access, more, expected):
    entries = [entry(root_access, kind="root"), *more] if root_access else more
    rules = sandbox_of({CAPABILITY: state(root, *entries)}, [])
    # So that this also runs where there are no drives.
    monkeypatch.setattr(sandbox, "_drive", lambda path: ntpath.splitdrive(path)[0].casefold())
    rules._reads_everything = False
    assert ("w" if rules.can_write("Q:\\a") else "r" if rules.can_read("Q:\\a") else "-") == expected
