"""How the scripted model of a trial types a change."""

import subprocess

from hypothesis import given, settings
from hypothesis import strategies as st

from codex_file_tools.lab.trial.running.script import patch_call, tool_call
from support import Session, put

LINES = st.lists(st.sampled_from(["a\n", "}\n", "\n", "    return total\n", "@@\n", "-- x\n"]), min_size=1, max_size=25)


@settings(max_examples=60)
@given(LINES, LINES)
def test_our_tools_end_with_the_right_bytes(tmp_path_factory, old, new):
    before, after = "".join(old), "".join(new) + "end"
    session = Session(tmp_path_factory.mktemp("w").resolve())
    target = session.given(before)
    call = tool_call("f.txt", before, after)
    assert not session.call(call.tool, call.input).failed
    assert target.read_text() == after


def test_codex_applies_a_patch_at_the_right_one_of_many_twins(one_codex, root):
    twin = "a\nb\nc\nd\nold\ne\nf\ng\nh\n"
    before = "".join(f"part {n}\n{twin}" for n in range(9))
    after = "".join(f"part {n}\n{twin.replace('old', 'new') if n in (3, 7) else twin}" for n in range(9))
    put(root, {"twins.txt": before})
    for name, old, new in (("twins.txt", before, after), ("new/file.txt", "", "x\n")):
        command = [one_codex.executable, "--codex-run-as-apply-patch", patch_call(name, old, new).input]
        subprocess.run(command, cwd=root, env=one_codex.env, check=True, capture_output=True)
        assert (root / name).read_text() == new
