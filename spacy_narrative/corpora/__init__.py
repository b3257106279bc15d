"""Files to plain records."""
