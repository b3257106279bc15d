"""Docs and results to HTML."""
