"""Parsed Docs to plain records: predicates, roles, status and characters."""
