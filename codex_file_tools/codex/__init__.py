"""All that is particular to Codex: its sandbox, its config, its hooks and its binary."""
