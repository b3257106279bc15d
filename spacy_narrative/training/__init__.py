"""Training data, corpus readers for `spacy train`, and finishing trained weights."""
