"""Refused edits are kept for a while, so that a retry need not type them all again."""

from collections import OrderedDict
from collections.abc import Sequence
from dataclasses import replace

from codex_file_tools.edit.request import Correction, Edit
from codex_file_tools.errors import Refusal
from codex_file_tools.seen.caller import Caller

_MAX_KEPT = 20
# Shorter edits cost less to type again than the hint does to read.
_WORTH_A_HINT = 200


class RefusedBatches:
    def __init__(self) -> None:
        self._kept: OrderedDict[tuple[str, str], Sequence[Edit]] = OrderedDict()

    def keep(self, caller: Caller, real: str, edits: Sequence[Edit]) -> str:
        """Returns the hint for the refusal."""
        self.forget(caller, real)
        self._kept[caller.conversation, real] = edits
        if len(self._kept) > _MAX_KEPT:
            self._kept.popitem(last=False)
        if sum(len(edit.anchor) + len(edit.new) for edit in edits) < _WORTH_A_HINT:
            return ""
        number = "1" if len(edits) == 1 else "<edit number>"
        return (
            f"\n[Retype nothing: send `path`, `retry: {number}` and only that edit's arguments that must change. "
            "The whole call is then made again.]"
        )

    def forget(self, caller: Caller, real: str) -> None:
        self._kept.pop((caller.conversation, real), None)

    def resolved(self, caller: Caller, real: str, requested: Sequence[Edit | Correction]) -> list[Edit]:
        """The edits that a call means: its own, or else the kept ones with its corrections."""
        corrections = [one for one in requested if isinstance(one, Correction)]
        new_edits = [one for one in requested if isinstance(one, Edit)]
        if not corrections:
            return new_edits
        edits = list(self._kept.get((caller.conversation, real), ()))
        if not edits:
            raise Refusal("There is no refused edit of this file to `retry`. Send the edits in full.")
        if len({correction.number for correction in corrections}) < len(corrections):
            raise Refusal("Two edits have the same `retry`. Give each the number of the edit that it corrects.")
        for correction in corrections:
            if not 1 <= correction.number <= len(edits):
                raise Refusal(f"`retry` must be the number of a refused edit, from 1 to {len(edits)}.")
            edits[correction.number - 1] = _corrected(edits[correction.number - 1], correction)
        return edits + new_edits


def _corrected(edit: Edit, correction: Correction) -> Edit:
    fields = correction.fields
    # With both texts given, the model may have sent a whole new edit, and left these out on purpose.
    if "anchor" in fields and "new" in fields:
        for name, is_set, none in (("through", edit.through, '""'), ("replace_all", edit.replace_all, "false")):
            if is_set and name not in fields:
                raise Refusal(
                    f"The refused edit had `{name}`. Retry with it again, or with `{name}: {none}` to drop it."
                )
    return replace(edit, **fields)
