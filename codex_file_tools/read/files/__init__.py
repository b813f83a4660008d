"""Which files the paths of a call stand for."""
