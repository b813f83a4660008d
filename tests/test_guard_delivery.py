"""Seen means delivered: what a script does not print or Codex cuts licenses nothing. And what was seen lasts."""

import hashlib
import json
import os
import time

import pytest
from hypothesis import given
from hypothesis import strategies as st

from codex_file_tools.seen import journal
from codex_file_tools.seen.caller import Caller
from codex_file_tools.seen.guard import SEEN, Guard
from codex_file_tools.seen.printed import printed_lines, readings
from codex_file_tools.text.document import Document
from fake_thread import FakeThread
from support import Session, put

TEXT = "".join(f'line {n} says "\\t" é\n\n' for n in range(1, 51))
READ = ("read_file", {"path": "f.txt"})
OVERWRITE = ("write_file", {"path": "f.txt", "content": "new\n"})


def through(first, last):
    edit = {"old_string": f"line {first} says", "through": f'line {last} says "\\t" é\n', "new_string": ""}
    return "edit_file", {"path": "f.txt", **edit}


@pytest.fixture
def thread(root):
    put(root, {"f.txt": TEXT})
    return FakeThread(root)


def without_middle(reply):
    return reply[: reply.index("line 20 ") + 3] + "…500 tokens truncated…" + reply[reply.index("line 30 ") + 3 :]


PRINTED_WHOLE = {
    "as it is": lambda reply: reply,
    "between other text": lambda reply: f"f.txt: {reply}and more",
    "as JSON": lambda reply: json.dumps({"content": [{"type": "text", "text": reply}]}, ensure_ascii=False),
    "as ASCII JSON": lambda reply: json.dumps([reply]),
}


@pytest.mark.parametrize("printed", PRINTED_WHOLE.values(), ids=PRINTED_WHOLE)
@pytest.mark.parametrize("change", [OVERWRITE, through(5, 45)], ids=["overwrite", "through"])
@pytest.mark.parametrize("resumed", [False, True])
def test_a_printed_reply_licenses_a_change(session, root, thread, printed, change, resumed):
    thread.output(printed(session.call(*READ, thread.script()).text + "\n"))
    server = Session(root) if resumed else session
    reply = server.call(*change, thread.script())
    assert not reply.failed, reply.text


@pytest.mark.parametrize("printed", [lambda _: "", without_middle, lambda reply: json.dumps(without_middle(reply))])
@pytest.mark.parametrize("change", [OVERWRITE, through(5, 45)], ids=["overwrite", "through"])
@pytest.mark.parametrize("resumed", [False, True])
def test_lines_that_did_not_arrive_license_nothing(session, root, thread, printed, change, resumed):
    thread.output(printed(session.call(*READ, thread.script()).text))
    server = Session(root) if resumed else session
    text, failed = server.call(*change, thread.script())
    assert failed and ("does not print" in text or "did not reach you" in text)
    assert (root / "f.txt").read_text(encoding="utf-8") == TEXT

    thread.output(text)
    thread.output(server.call(*READ, thread.script()).text)
    assert not server.call(*change, thread.script()).failed


def test_a_trimmed_reply_is_whole(session, root, thread):
    put(root, {"f.txt": "a\nb  \n\n"})
    thread.output(session.call(*READ, thread.script()).text.strip())
    assert not session.call(*OVERWRITE, thread.script()).failed


def test_the_ends_of_a_cut_reply_still_count(session, thread):
    thread.output(without_middle(session.call(*READ, thread.script()).text))
    meta = thread.script()
    assert "offset=39 " in session.call(*OVERWRITE, meta).text
    assert not session.call(*through(2, 19), meta).failed
    assert not session.call(*through(31, 50), meta).failed


def test_a_cut_that_the_transcript_only_announces(session, thread):
    thread.output(session.call(*READ, thread.script()).text, tokens=100)
    assert session.call(*OVERWRITE, thread.script()).failed


@pytest.mark.parametrize("has_transcript", [True, False])
@pytest.mark.parametrize("change", [OVERWRITE, through(5, 45)], ids=["overwrite", "through"])
def test_a_read_licenses_nothing_within_its_own_script(session, thread, change, has_transcript):
    first = thread.script()
    if not has_transcript:
        thread.path = thread.path.rename(thread.path.with_name("unread"))
        first["x-codex-turn-metadata"]["turn_trigger"] = "exec"
    read = session.call(*READ, first)
    text, failed = session.call(*change, first)
    assert failed and "not seen them yet" in text
    thread.output(read.text, text)
    assert not session.call(*change, {**first, "itemId": thread.script()["itemId"]}).failed


def test_a_read_licenses_nothing_for_a_call_of_the_same_response(session, thread):
    first, second = thread.direct_call(), thread.direct_call()
    thread.output(session.call(*READ, first).text)
    assert "not seen them yet" in session.call(*OVERWRITE, second).text
    thread.output("refused")
    assert not session.call(*OVERWRITE, thread.direct_call()).failed


def test_a_quoted_edit_needs_no_delivery_and_keeps_the_read(session, thread):
    meta = thread.script()
    read = session.call(*READ, meta)
    assert not session.call("edit_file", {"path": "f.txt", "old_string": "line 7 ", "new_string": "a\nb "}, meta).failed
    thread.output(read.text)
    assert not session.call(*OVERWRITE, thread.script()).failed


def test_what_was_seen_earlier_survives_a_read_that_is_not_printed(session, thread):
    thread.output(session.call(*READ, thread.script()).text)
    meta = thread.script()
    session.call(*READ, meta)
    assert not session.call(*through(2, 5), meta).failed
    thread.output()
    assert not session.call(*OVERWRITE, thread.script()).failed


def test_an_output_in_an_unknown_form_delivers_nothing(session, thread):
    reply = session.call(*READ, thread.script())
    thread.record("response_item", {"type": "custom_tool_call_output", "output": {"body": reply.text}})
    assert session.call(*OVERWRITE, thread.script()).failed


@given(st.lists(st.sampled_from(["", "}", "a", "b", "1|a"]), min_size=1, max_size=40), st.data())
def test_a_cut_line_is_not_taken_for_its_printed_twin(lines, data):
    start = data.draw(st.integers(1, len(lines)))
    stop = data.draw(st.integers(start, len(lines)))
    rows = [f"{n + 1}|{line}" if n % 10 in (0, 9) or "|" in line else line for n, line in enumerate(lines)]
    output = "\n".join([*rows[:start], "…cut…", *rows[stop:]])
    found = printed_lines(readings([output]), {n: hash(line) for n, line in enumerate(lines)})
    assert set(range(start)) <= found and not found & set(range(start, stop))


def test_two_reads_at_once_both_count():
    guard, caller, document = Guard(), Caller(None), Document.from_utf8(b"a\nb\n", "f")
    with guard.viewing(caller, "f", document) as first, guard.viewing(caller, "f", document) as second:
        first.mark(range(1))
        second.mark(range(1, 2))
    assert list(guard.recall(caller, "f", document).marks) == [SEEN, SEEN]


def wide_files(root, count):
    put(root, {f"{n}.txt": "".join(f"{n} {line} {'x' * 100}\n" for line in range(240)) for n in range(count)})
    return [("read_file", {"path": f"{n}.txt", "offset": 1, "limit": 250}) for n in range(count)]


def test_the_replies_of_one_script_share_its_limit(session, root, thread):
    reads = wide_files(root, 5)
    meta = thread.script()
    replies = [session.call(*read, meta) for read in reads]
    assert replies[0] == Session(root).call(*reads[0])
    assert "offset=" in replies[1].text and "next one" in replies[4].text
    assert 38_000 < sum(len(reply.text.encode()) for reply in replies) <= 39_900
    thread.output(*(reply.text for reply in replies))
    assert session.call(*reads[4], thread.script()) == Session(root).call(*reads[4])


@pytest.mark.parametrize("source", ["first line", "earlier output", "config", "model"])
def test_a_reply_fits_a_lower_limit(session, root, thread, home, source):
    code = '// @exec: {"max_output_tokens": 3000}\ntext(1)' if source == "first line" else ""
    if source == "earlier output":
        thread.output(tokens=3_000)
    elif source == "config":
        put(home, {"codex/config.toml": "tool_output_token_limit = 2500"})
    elif source == "model":
        thread.turn(comp_hash=None)
    assert 10_000 < len(session.call(*wide_files(root, 1)[0], thread.script(code)).text) <= 11_900


def test_after_a_resume_a_changed_file_must_be_read_again(session, root, thread):
    thread.output(session.call(*READ, thread.script()).text)
    put(root, {"f.txt": TEXT + "the user's line\n"})
    assert "changed since it was read" in Session(root).call(*OVERWRITE, thread.script()).text


def test_what_was_written_outlasts_a_resume_but_not_a_compaction_or_another_thread(session, root, thread):
    create, replace = (("write_file", {"path": "new.txt", "content": text}) for text in ("a\n", "b\n"))
    session.call(*create, thread.script())
    thread.window += 1
    assert Session(root).call(*replace, thread.script()).failed
    assert Session(root).call(*replace, FakeThread(root).script()).failed
    thread.window -= 1
    assert not Session(root).call(*replace, thread.script()).failed


def test_nothing_on_disk_gives_away_a_file_or_lets_one_guess_it(session, root):
    put(root, {"pin.txt": "PIN=1234\n"})
    threads = [FakeThread(root), FakeThread(root)]
    for thread in threads:
        session.call("read_file", {"path": "pin.txt"}, thread.script())
    paths = list(journal.journal_folder().iterdir())
    stored = "".join(path.name + path.read_text() for path in paths)
    giveaways = ["PIN", "pin.txt", hashlib.sha256(b"PIN=1234\n").hexdigest()[:16], *(thread.id for thread in threads)]
    assert [word for word in giveaways if word in stored] == []
    first, second = (json.loads(path.read_text()) for path in paths)
    assert first[0] != second[0] and first[1] != second[1]
    assert os.name == "nt" or all(path.stat().st_mode & 0o077 == 0 for path in paths)


def test_a_journal_is_bounded_and_keeps_the_latest_files(session, root, thread, monkeypatch):
    monkeypatch.setattr(journal, "MAX_BYTES", 2_000)
    for n in range(60):
        session.call("write_file", {"path": f"{n}.txt", "content": "a\n"}, thread.script())
        (path,) = journal.journal_folder().iterdir()
        assert path.stat().st_size <= 2_000
    resumed = Session(root)
    refused = [resumed.call("write_file", {"path": f"{n}.txt", "content": ""}, thread.script()).failed for n in (0, 59)]
    assert refused == [True, False]


def test_old_and_surplus_journals_are_removed(session, thread, monkeypatch):
    monkeypatch.setattr(journal, "MAX_JOURNALS", 4)
    days = {f"{age:032x}.jsonl": age for age in (1, 2, 3, 4, 40)} | {"other.txt": 40}
    for name, age in days.items():
        moment = time.time() - age * 86_400
        os.utime(put(journal.journal_folder(), {name: ""}) / name, (moment, moment))
    session.call(*READ, thread.script())
    assert [age for name, age in days.items() if (journal.journal_folder() / name).exists()] == [1, 2, 3, 40]


@pytest.mark.parametrize(
    "damage", [lambda _: b"\xff[", lambda data: data[:-9], lambda data: data.replace(b"[[2", b"[[9")]
)
def test_a_damaged_journal_means_reading_again(session, root, thread, damage):
    thread.output(session.call(*READ, thread.script()).text)
    (path,) = journal.journal_folder().iterdir()
    path.write_bytes(damage(path.read_bytes()))
    assert "was not overwritten" in Session(root).call(*OVERWRITE, thread.script()).text


def test_a_state_folder_that_cannot_be_written_stops_nothing(session, thread):
    put(journal.journal_folder().parent, {"seen": "a file"})
    thread.output(session.call(*READ, thread.script()).text)
    assert not session.call(*OVERWRITE, thread.script()).failed
