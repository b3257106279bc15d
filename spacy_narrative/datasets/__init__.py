"""The named corpora that the package trains and measures on."""
