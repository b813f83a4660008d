"""The calls by which a model could make one real change, in each form that edit_file takes."""

import re
from dataclasses import dataclass
from itertools import takewhile

from codex_file_tools.text.lines import depth_of, indent_of

# Found without our grammars, so that the benchmark does not lean on what it checks.
DEFINITION = re.compile(r"\s*(?:\w+(?:\(\w+\))? ){0,3}?((?:def|class|func|fn|function|impl|struct|interface) [^\n{:]+)")
PIECE = re.compile(r"\w+|\s+|.")
MOST_CONTEXT = 12


def spliced(text, call):
    """What the call does by the words of the schema alone."""
    if call.get("append"):
        return text + call["new_string"]
    anchor = call.get("old_string") or call.get("before") or call["after"]
    start = text.find(anchor, text.find(call.get("start_at", "")))
    end = start + len(anchor)
    if "through" in call:
        end = text.find(call["through"], end) + len(call["through"])
    return text[: end if "after" in call else start] + call["new_string"] + text[start if "before" in call else end :]


@dataclass
class Hunk:
    """The lines `new` take the place of `old`, between `above` and `below`. All keep their line breaks."""

    above: list[str]
    old: list[str]
    new: list[str]
    below: list[str]

    def __post_init__(self):
        self.before = "".join(self.above + self.old + self.below)
        self.after = "".join(self.above + self.new + self.below)

    def calls(self):
        """For each form, the shortest call with unique anchors whose literal result is the real file."""
        found = {}
        for offered in (self._inserts(), self._through(), self._replacements(), self._in_definition()):
            for form, call in offered:
                anchor = next(
                    call[key] for key in ("start_at", "old_string", "before", "after", "append") if key in call
                )
                is_unique = anchor is True or (anchor.strip() and self._occurs_once(anchor))
                if form not in found and is_unique and spliced(self.before, call) == self.after:
                    found[form] = call
        return found

    def _occurs_once(self, part):
        return self.before.find(part) == self.before.rfind(part) != -1

    def _inserts(self):
        new = "".join(self.new)
        if not self.old and not self.below:
            yield "append", {"append": True, "new_string": new}
        for count in range(1, MOST_CONTEXT) if not self.old else ():
            above, below = "".join(self.above[-count:]), "".join(self.below[:count])
            yield "after, whole lines", {"after": above, "new_string": new}
            yield "after, new_string starts a line", {"after": above.lstrip()[:-1], "new_string": "\n" + new[:-1]}
            yield "before, whole lines", {"before": below, "new_string": new}

    def _replacements(self):
        olds, news = (PIECE.findall("".join(lines)) for lines in (self.old, self.new))
        head = _shared(olds, news)
        tail = _shared(olds[head:][::-1], news[head:][::-1])
        left = PIECE.findall("".join(self.above[-MOST_CONTEXT:])) + olds[:head]
        right = olds[len(olds) - tail :] + PIECE.findall("".join(self.below[:MOST_CONTEXT]))
        for pair in _widened(left, olds[head : len(olds) - tail], news[head : len(news) - tail], right):
            if len(pair["old_string"].strip()) > 3:
                yield "old_string, shortest fragment", pair
        for pair in _widened(self.above, self.old, self.new, self.below):
            yield "old_string, whole lines", pair
            indent = indent_of(pair["old_string"])
            yield "old_string, bare", {key: text.removeprefix(indent)[:-1] for key, text in pair.items()}

    def _through(self):
        for call in _first_and_last(self.old, "".join(self.new)):
            yield "through, the hunk", call

    def _in_definition(self):
        """`start_at` is the nearest definition above, which need not hold the hunk."""
        top = next((line for line in reversed(range(len(self.above))) if DEFINITION.match(self.above[line])), None)
        if top is None:
            return
        name, old, new = DEFINITION.match(self.above[top])[1].strip(), "".join(self.old), "".join(self.new)
        lines = self.above[top:] + self.old + self.below
        rest = _length_of_block(lines) - len(self.above[top:] + self.old)
        if old.strip():
            form = "start_at" if rest >= 0 else "start_at, past its definition"
            yield f"{form}, whole lines", {"start_at": name, "old_string": old, "new_string": new}
            yield f"{form}, bare", {"start_at": name, "old_string": old.strip(), "new_string": new.strip()}
        if rest >= 0:
            whole = [self.above[top:] + middle + self.below[:rest] for middle in (self.old, self.new)]
            for call in _first_and_last(whole[0], "".join(whole[1])):
                yield "through, the definition", call
                bare = {key: text[:-1] for key, text in call.items()}
                yield "through, the definition, bare", bare | {"through": call["through"].strip()}


def _shared(one, other):
    return sum(takewhile(bool, (a == b for a, b in zip(one, other, strict=False))))


def _widened(left, old, new, right):
    for count in range(3 * MOST_CONTEXT):
        lead, trail = "".join(left[max(0, len(left) - (count + 1) // 2) :]), "".join(right[: count // 2])
        yield {"old_string": lead + "".join(old) + trail, "new_string": lead + "".join(new) + trail}


def _first_and_last(lines, new):
    for first in range(1, min(len(lines) - 1, MOST_CONTEXT)):
        for last in range(1, min(len(lines) - first + 1, MOST_CONTEXT)):
            if (through := "".join(lines[-last:])).strip():
                yield {"old_string": "".join(lines[:first]), "through": through, "new_string": new}


def _length_of_block(lines):
    length, depth = 1, depth_of(lines[0])
    for index, line in enumerate(lines[1:], 2):
        if line.strip():
            if depth_of(line) < depth or (depth_of(line) == depth and line.lstrip()[0] not in ")]}"):
                break
            length = index
    return length
