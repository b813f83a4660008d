"""What a shell command or patch does to files. The hook imports this on every shell call, so it stays light:
no typing, dataclasses or pathlib."""
