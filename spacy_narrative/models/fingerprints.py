"""Fingerprints of stories, by which weights recognise their training data while holding none of its text."""

import hashlib
import re


def letters_of(text: str) -> str:
    return re.sub(r"[\W_]+", "", text).lower()


def fingerprint(context: str) -> int:
    """A 63-bit hash of a story's context that ignores case, spacing and punctuation."""
    return int.from_bytes(hashlib.blake2b(letters_of(context).encode(), digest_size=8).digest()) >> 1
