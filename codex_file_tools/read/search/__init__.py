"""A read with `find` or `regex`: where the hits are, and which lines they bring."""
