"""What differs between the runs of one task, and how Codex is set up for each."""
