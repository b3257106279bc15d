"""Predicates, their roles and their status."""
