"""Mentions, names, and who is who."""
