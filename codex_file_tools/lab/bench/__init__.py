"""`bench`: what the tools allow, in tokens, with no model."""
