"""The papers' models, as registered architectures."""
