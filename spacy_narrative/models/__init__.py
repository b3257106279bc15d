"""Docs to arrays: encoders, features, thinc architectures and their weights."""
