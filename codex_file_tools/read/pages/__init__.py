"""A read without a search: some lines of one file."""
