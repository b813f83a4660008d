"""How the scripted model of a trial types a change."""

import subprocess

from hypothesis import given, settings
from hypothesis import strategies as st

from codex_file_tools.lab.trial.running.changes import FileChange, patch_of
from support import Session, put

LINES = st.lists(st.sampled_from(["a\n", "}\n", "\n", "    return total\n", "@@\n", "-- x\n"]), min_size=1, max_size=25)


@settings(max_examples=60)
@given(LINES, LINES)
def test_our_tools_end_with_the_right_bytes(tmp_path_factory, old, new):
    change = FileChange("f.txt", "".join(old), "".join(new) + "end")
    session = Session(tmp_path_factory.mktemp("w").resolve())
    target = session.given(change.before)
    assert not session.call(*change.as_tool_call()).failed
    assert target.read_text() == change.after


def test_codex_applies_a_patch_at_the_right_one_of_many_twins(one_codex, root):
    twin = "a\nb\nc\nd\nold\ne\nf\ng\nh\n"
    before = "".join(f"part {n}\n{twin}" for n in range(9))
    after = "".join(f"part {n}\n{twin.replace('old', 'new') if n in (3, 7) else twin}" for n in range(9))
    changes = [FileChange("twins.txt", before, after), FileChange("new/file.txt", None, "x\n")]
    put(root, {"twins.txt": before})
    command = [one_codex.executable, "--codex-run-as-apply-patch", patch_of(changes)]
    subprocess.run(command, cwd=root, env=one_codex.env, check=True, capture_output=True)
    assert [(root / change.path).read_text() for change in changes] == [after, "x\n"]
