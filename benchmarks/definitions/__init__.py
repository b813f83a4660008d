"""How often `find` shows a whole definition. docs/measurements.md gives the method and the results."""
