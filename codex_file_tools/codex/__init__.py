"""What Codex allows this call to do: its sandbox profile, its config and its transcript."""

# A server that declares this gets the working directory and the sandbox's rules with every call, under the same key.
CAPABILITY = "codex/sandbox-state-meta"
