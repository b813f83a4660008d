"""Codex's live transcript of a thread, and the only module that reads it.

A call's `_meta` does not say whether Codex would ask before a patch, which machine the thread works on, or how much of
a reply reached the model. The transcript does. Its format is not a promise of Codex's, so whatever is missing or not
understood comes out as the careful answer: Codex asks, not this machine, not delivered.
"""

import contextlib
import glob
import json
import mmap
import os
from collections.abc import Iterator
from typing import Any, NamedTuple

from codex_file_tools.codex import NAMESPACE

Record = dict[str, Any]

# Codex's own estimate, by which it turns its limits into bytes.
BYTES_PER_TOKEN = 4
# What Codex keeps of a tool's output for each of its bundled models.
USUAL_OUTPUT_TOKENS = 12_000
USUAL_SCRIPT_TOKENS = 10_000
_POLICIES_THAT_TRUST_THE_SANDBOX = ("never", "on-request")
_LIVE, _ARCHIVED = "sessions/*/*/*", "archived_sessions"
_MAX_ANCESTORS = 100
_MAX_CALLS = 1_000
# A reply is printed in its own script's output, or a few outputs later if the script runs for long.
_MAX_LATE_OUTPUTS = 50


class Turn(NamedTuple):
    """The settings under which a turn runs. A value that the transcript lacks is None."""

    id: str | None = None
    approval_policy: Any = None
    permission_profile: Any = None
    # Their ids, such as "local".
    environments: set[str] | None = None
    model_is_in_catalog: bool = False

    @property
    def asks_before_patches(self) -> bool:
        """Whether Codex asks even for a patch that the sandbox allows. True also for a policy that is not known."""
        policy = self.approval_policy
        is_granular = isinstance(policy, dict) and list(policy) == ["granular"]
        return not is_granular and policy not in _POLICIES_THAT_TRUST_THE_SANDBOX

    @property
    def is_local(self) -> bool:
        """Whether the native tools are known to work on this machine alone.

        Among several environments `is_primary` is no guide: Codex 0.177 gives it to the first id in the alphabet.
        """
        return self.environments == {"local"}


UNKNOWN_TURN = Turn()


def latest_turn(path: str | None) -> Turn | None:
    """The last turn in the transcript at `path`, or None if there is none to be read. It reads from the end."""
    if not path:
        return None
    with contextlib.suppress(OSError, ValueError):
        for _, context in _records_backwards(path, "turn_context"):
            return Turn(
                id=context.get("turn_id"),
                approval_policy=context.get("approval_policy"),
                permission_profile=context.get("permission_profile"),
                environments=_environments(path),
                # Only a model from Codex's catalog has this hash.
                model_is_in_catalog=bool(context.get("comp_hash")),
            )
    return None


def are_declared(tools: set[str], path: str) -> set[str]:
    """Those of ours that the model was last told of. All if the transcript records no tools, as for gpt-5.5."""
    for _, item in _records_backwards(path, "additional_tools"):
        # A record holds only the namespaces that have changed. In code mode, ours are described within `exec`.
        text = json.dumps(item)
        if NAMESPACE in text or '"name": "exec"' in text:
            return {tool for tool in tools if NAMESPACE in text and tool in text}
    return tools


def find_transcript(home: str, thread: str) -> str | None:
    """A thread that was reverted goes on in a further file, with a second id in its name. The newest counts."""
    return _find(home, thread, "*", _LIVE)


class Transcript:
    """Follows one transcript as it grows. Each `update` reads only what is new."""

    def __init__(self, path: str) -> None:
        self.path = path
        self.turn: Turn | None = None
        # The model's latest tool calls by id. For a script, the value is how many tokens it may print.
        self.calls: dict[str, int | None] = {}
        # How much of a tool's output Codex keeps, once an output has shown it.
        self.output_tokens: int | None = None
        # How many bytes have been read.
        self.position = 0
        # The outputs that the model has not received yet all lie after this position.
        self.response_position = 0
        self._model: str | None = None
        self._waiting: list[str] = []
        self._delivered: list[str] = []

    def update(self) -> None:
        try:
            if not 0 < self.position <= os.path.getsize(self.path):
                self.position = next((start for start, _ in _records_backwards(self.path, "turn_context")), 0)
                self.response_position = self.position
            has_new_settings = False
            for line in _lines(self.path, self.position):
                self._take_in(line)
                has_new_settings |= b'"turn_context"' in line or b'"world_state"' in line
            if has_new_settings:
                self.turn = latest_turn(self.path)
        except (OSError, ValueError):
            self.turn = None

    def take_delivered(self) -> list[str]:
        """The tool outputs that the model has received since this was last called, cut as Codex cut them."""
        delivered, self._delivered = self._delivered, []
        return delivered

    def delivered_since(self, position: int) -> list[str]:
        """The same for an earlier part of the file, which a server that has ended did not get to read."""
        earlier = Transcript(self.path)
        earlier.position = position
        try:
            for line in _lines(self.path, position):
                if earlier.position >= self.position or len(earlier._delivered) >= _MAX_LATE_OUTPUTS:
                    break
                earlier._take_in(line)
        except OSError:
            return []
        return earlier._delivered

    def _take_in(self, line: bytes) -> None:
        self.position += len(line)
        record = _parsed(line) or {}
        if record.get("type") == "response_item":
            self._take_in_item(record["payload"], record.get("metadata"))
        elif record.get("type") == "turn_context" and record["payload"].get("model") != self._model:
            self._model, self.output_tokens = record["payload"].get("model"), None

    def _take_in_item(self, item: Record, metadata: Any) -> None:
        if item.get("type") in ("function_call_output", "custom_tool_call_output"):
            limit = metadata.get("fallback_token_limit_override") if isinstance(metadata, dict) else None
            if isinstance(limit, int):
                self.output_tokens = limit
            self._waiting.append(_as_delivered(item.get("output"), self.output_tokens or USUAL_OUTPUT_TOKENS))
        elif item.get("type") in ("function_call", "custom_tool_call"):
            # The model made this call after it was given all the outputs above it, and before any below it.
            if self._waiting:
                self._delivered += self._waiting
                self._waiting = []
                self.response_position = self.position
            self.calls[str(item.get("id"))] = _script_tokens(item)
            if len(self.calls) > _MAX_CALLS:
                del self.calls[next(iter(self.calls))]


def _script_tokens(call: Record) -> int | None:
    """A script may set its own limit in its first line, as in `// @exec: {"max_output_tokens": 2000}`."""
    if call.get("name") != "exec":
        return None
    first_line = str(call.get("input")).lstrip().partition("\n")[0]
    try:
        return int(json.loads(first_line.removeprefix("// @exec:"))["max_output_tokens"])
    except (ValueError, KeyError, TypeError, OverflowError, RecursionError):
        return USUAL_SCRIPT_TOKENS


def _as_delivered(output: Any, tokens: int) -> str:
    """The transcript may hold more than the model got. Codex keeps whole parts while they fit, cuts the middle out of
    the next, and drops the rest."""
    if isinstance(output, str):
        texts = [output]
    elif isinstance(output, list):
        texts = [part["text"] for part in output if isinstance(part, dict) and isinstance(part.get("text"), str)]
    else:
        return ""
    kept = []
    for text in texts:
        data = text.encode(errors="replace")
        if len(data) > tokens * BYTES_PER_TOKEN:
            half = tokens * BYTES_PER_TOKEN // 2
            kept.append(f"{data[:half].decode(errors='ignore')}…{data[len(data) - half :].decode(errors='ignore')}")
            break
        kept.append(text)
        tokens -= (len(data) + BYTES_PER_TOKEN - 1) // BYTES_PER_TOKEN
    return "\n".join(kept)


def _environments(path: str) -> set[str] | None:
    """By the last full state. Each later one is a JSON merge patch (RFC 7386), in which null removes a key."""
    later: Record = {}
    with contextlib.suppress(OSError, ValueError, KeyError, TypeError, AttributeError, RecursionError):
        for record in _states_backwards(path):
            if record["full"]:
                merged = {**record["state"]["environments"]["environments"], **later}
                return {name for name in merged if later.get(name, True) is not None}
            later = {**record["state"].get("environments", {}).get("environments", {}), **later}
    return None


def _states_backwards(path: str) -> Iterator[Record]:
    """A forked or reverted thread holds only its own part. Its first record says where the part before it ends."""
    # The path is HOME/sessions/YEAR/MONTH/DAY/NAME.
    home = os.path.normpath(os.path.join(path, *[os.pardir] * 5))
    end = None
    for _ in range(_MAX_ANCESTORS):
        for _start, state in _records_backwards(path, "world_state", end):
            yield state
        base = json.loads(next(_lines(path, 0), b""))["payload"]["history_base"]
        earlier = _find(home, base["thread_id"], "", _LIVE) or _find(home, base["thread_id"], "", _ARCHIVED)
        if earlier is None:
            return
        path, end = earlier, int(base["end_byte_offset"])


def _find(home: str, thread: str, rest_of_name: str, folders: str) -> str | None:
    if not thread.replace("-", "").isalnum():
        return None
    pattern = os.path.join(glob.escape(home), *folders.split("/"), f"rollout-*{thread}{rest_of_name}.jsonl")
    # A name starts with the local time, which can run backwards. It ends in an id that starts with the true time.
    return max(glob.glob(pattern), key=lambda path: path[-len(f"{thread}.jsonl") :], default=None)


def _lines(path: str, start: int) -> Iterator[bytes]:
    """Whole lines only: Codex may be in the middle of writing the last."""
    with open(path, "rb") as file:
        file.seek(start)
        for line in file:
            if not line.endswith(b"\n"):
                return
            yield line


def _records_backwards(path: str, kind: str, end: int | None = None) -> Iterator[tuple[int, Record]]:
    """The position and the payload of each record of one kind. Raises ValueError at one that is damaged."""
    if not os.path.isfile(path) or not os.path.getsize(path):
        return
    with open(path, "rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as content:
        end = content.rfind(b"\n", 0, len(content) if end is None else end) + 1
        while (found := content.rfind(f'"{kind}"'.encode(), 0, end)) >= 0:
            end = content.rfind(b"\n", 0, found) + 1
            record = _parsed(content[end : content.find(b"\n", found)])
            if record is None:
                raise ValueError(f"a damaged {kind} record")
            # The word may also stand among a tool's arguments, which the model writes.
            if kind in (record.get("type"), record["payload"].get("type")):
                yield end, record["payload"]


def _parsed(line: bytes) -> Record | None:
    try:
        record = json.loads(line)
    except (ValueError, RecursionError):
        return None
    return record if isinstance(record, dict) and isinstance(record.get("payload"), dict) else None
