"""Users' files to plain records, and back."""
