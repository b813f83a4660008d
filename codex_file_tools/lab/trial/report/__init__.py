"""A trial's figures, as text, as JSON and as a page."""
