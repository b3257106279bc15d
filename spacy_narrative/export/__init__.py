"""Corpus runs: documents in, event records out, resumably."""
