"""What Codex allows this call to do: its sandbox profile, its config and its transcript."""

from codex_file_tools import SERVER_NAME

# How the names of our tools begin, for the model and for hooks.
NAMESPACE = f"mcp__{SERVER_NAME}"
# A server that declares this gets the working directory and the sandbox's rules with every call, under the same key.
CAPABILITY = "codex/sandbox-state-meta"
