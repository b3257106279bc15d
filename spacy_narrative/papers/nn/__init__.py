"""The papers' networks, in plain torch."""
