"""What is worked out from annotated Docs: networks, alignments, and collections of stories."""
