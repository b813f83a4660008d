"""Measurement: bench, trials and transcripts. Never imported while serving."""
