"""Giving a text its tags and its tree: a tidy paragraph at a time, with the corrections that a user has made."""
