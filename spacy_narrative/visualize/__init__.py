"""Docs to HTML."""
