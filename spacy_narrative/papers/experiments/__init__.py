"""The papers' tables. Only the commands import this."""
