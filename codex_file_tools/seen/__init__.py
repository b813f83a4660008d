"""What the model has seen of each file, and what it may therefore change."""
