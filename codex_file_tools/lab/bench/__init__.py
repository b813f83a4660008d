"""`bench`: what a read costs in tokens, with no model."""
