"""Codex's patch format, as uses."""

from codex_file_tools.gate.uses import LAST_LINE, Use


def patch_uses(patch: str) -> list[Use]:
    """Nothing for a patch that deletes or moves a file, which our tools cannot do."""
    if "\n*** Delete File: " in patch or "\n*** Move to: " in patch:
        return []
    uses = []
    for section in patch.replace("\n*** End of File", "").split("\n*** ")[1:]:
        heading, *lines = section.split("\n")
        action, _, path = heading.strip().partition(" File: ")
        if action == "Add":
            uses.append(Use("write_file", path, content="".join(line[1:] + "\n" for line in lines)))
        elif action == "Update":
            uses.append(Use("edit_file", path, edits=[_edit(hunk) for hunk in _hunks(lines)]))
    for use in uses:
        use.by_patch = True
    return uses


def _hunks(lines: list[str]) -> list[list[str]]:
    hunks: list[list[str]] = [[]]
    for line in lines:
        if line.startswith("@@"):
            hunks.append([])
        else:
            hunks[-1].append(line)
    return [hunk for hunk in hunks if any(line.startswith(("+", "-")) for line in hunk)]


def _edit(hunk: list[str]) -> dict[str, str]:
    if all(line.startswith("+") for line in hunk):
        hunk = [f" {LAST_LINE}", *hunk]
    old, new = ("\n".join(line[1:] for line in hunk if not line.startswith(other)) for other in "+-")
    return {"old_string": old, "new_string": new}
