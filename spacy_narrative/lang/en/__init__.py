"""English: every word list, and every rule that depends on wording."""
