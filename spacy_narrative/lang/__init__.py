"""Word lists and rules of wording, by language."""
