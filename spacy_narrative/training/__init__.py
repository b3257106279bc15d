"""Corpus readers for `spacy train`, and the feature cache behind them."""
