"""A read or an edit of one file, as found in a shell command or a patch."""


class Use:
    """`tool` is the one of ours that does the same job."""

    def __init__(
        self,
        tool: str,
        path: str,
        *,
        appends: bool = False,
        by_patch: bool = False,
        is_replaceable: bool = True,
    ) -> None:
        self.tool = tool
        self.path = path
        # Appending to a missing file creates it, which is the job of write_file.
        self.appends = appends
        self.by_patch = by_patch
        # False for an edit that counts as one in the statistics, but that is left to the shell.
        self.is_replaceable = is_replaceable
        # The size of the command, which bounds what an edit adds to the file.
        self.typed_bytes = 0

    @property
    def is_read(self) -> bool:
        return self.tool == "read_file"


def writing(path: str, appends: bool) -> Use:
    return Use("edit_file" if appends else "write_file", path, appends=appends)
