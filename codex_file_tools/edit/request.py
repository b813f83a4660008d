"""What a call of edit_file or write_file asks for. All texts of an edit end their lines with \\n."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

from codex_file_tools.errors import Refusal

# The argument that says where an edit goes.
Place = Literal["old_string", "before", "after", "append"]


class Span(NamedTuple):
    """The place of `text[start:end]`."""

    start: int
    end: int

    def past_line_break(self, text: str) -> "Span":
        """Without a line break that it starts with, which is all that it has of the line above."""
        return Span(self.start + 1, self.end) if text.startswith("\n", self.start, self.end - 1) else self


@dataclass(frozen=True)
class Edit:
    # The text of the argument `place`. `append` has none.
    anchor: str
    new: str
    place: Place = "old_string"
    replace_all: bool = False
    through: str = ""
    start_at: str = ""
    # The edit is meant to the letter, though it looks like a model's slip.
    verbatim: bool = False

    def __post_init__(self) -> None:
        if self.place != "old_string" and self.through:
            raise Refusal(f"`through` extends `old_string`, and cannot go with `{self.place}`.")
        if self.place == "append" and self.start_at:
            raise Refusal("`append` adds to the end of the file, and cannot go with `start_at`. Use `after`.")
        if self.place != "old_string" and not self.new:
            raise Refusal(f"`new_string` is empty, so `{self.place}` has nothing to insert.")


@dataclass(frozen=True)
class Correction:
    """New values for fields of one edit, counted from 1, of the batch that was just refused."""

    number: int
    fields: Mapping[str, Any]


@dataclass(frozen=True)
class Write:
    content: str
    may_overwrite: bool = True
    verbatim: bool = False
