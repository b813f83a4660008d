"""Refused edits are kept for a while, so that a retry need not type them all again."""

from collections import OrderedDict
from collections.abc import Collection, Sequence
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

    def keep(self, caller: Caller, real: str, edits: Sequence[Edit], failed: Collection[int]) -> str:
        """Returns the hint for the refusal."""
        self.forget(caller, real)
        self._kept[caller.conversation, real] = edits
        if len(self._kept) > _MAX_KEPT:
            self._kept.popitem(last=False)
        if sum(len(edit.anchor) + len(edit.new) for edit in edits) < _WORTH_A_HINT:
            return ""
        how = f"`retry: {min(failed, default=1)}` and only that edit's arguments that must change"
        if len(failed) > 1:
            how = "`edits`: for each failed one, `retry: <its number>` and only the arguments that must change"
        return f"\n[To make the whole call again, send `path` and {how}. A changed old_string needs its new_string.]"

    def forget(self, caller: Caller, real: str) -> None:
        self._kept.pop((caller.conversation, real), None)

    def forget_all(self, caller: Caller) -> None:
        for key in list(self._kept):
            if key[0] == caller.conversation:
                self._kept.pop(key, None)

    def resolved(self, caller: Caller, real: str, requested: Sequence[Edit | Correction]) -> list[Edit]:
        """The edits that a call means: its own, or else the kept ones with its corrections."""
        corrections = [one for one in requested if isinstance(one, Correction)]
        if not corrections:
            self.forget(caller, real)
            return [one for one in requested if isinstance(one, Edit)]
        if len(corrections) < len(requested):
            raise Refusal("Give `retry` in every edit of a call, or in none.")
        edits = list(self._kept.get((caller.conversation, real), ()))
        if not edits:
            raise Refusal("There is no refused edit of this file to `retry`. Send the edits in full.")
        if len({correction.number for correction in corrections}) < len(corrections):
            raise Refusal("Two edits have the same `retry`. Give each the number of the edit that it corrects.")
        for correction in corrections:
            if not 1 <= correction.number <= len(edits):
                raise Refusal(f"`retry` must be the number of a refused edit, from 1 to {len(edits)}.")
            edits[correction.number - 1] = _corrected(edits[correction.number - 1], correction)
        return edits


def _corrected(edit: Edit, correction: Correction) -> Edit:
    fields = correction.fields
    # The kept text was written to replace the old anchor. In place of a wider one, it would delete the difference.
    is_moved = any(fields.get(key, old) != old for key, old in (("anchor", edit.anchor), ("place", edit.place)))
    replaces_other_text = is_moved and "old_string" in (edit.place, fields["place"])
    if "new" not in fields and (replaces_other_text or (fields.get("through") and not edit.through)):
        raise Refusal("This retry changes what is replaced, so send the new_string that goes with it.")
    # With both texts given, the model may have sent a whole new edit, and left these out on purpose.
    if "anchor" in fields and "new" in fields:
        for name, is_set, none in (("through", edit.through, '""'), ("replace_all", edit.replace_all, "false")):
            if is_set and name not in fields:
                raise Refusal(
                    f"The refused edit had `{name}`. Retry with it again, or with `{name}: {none}` to drop it."
                )
    return replace(edit, **fields)
