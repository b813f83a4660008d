"""Three file tools for OpenAI's Codex."""

__version__ = "0.3.0"

COMMAND = "codex-file-tools"
SERVER_NAME = "file_tools"
# Codex keeps these read-only directly under a writable root.
PROTECTED_NAMES = (".git", ".codex", ".agents", ".aws")
