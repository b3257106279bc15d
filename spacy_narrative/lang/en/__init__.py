"""English: every word list, and every rule that depends on wording."""


def word_set(text: str) -> frozenset[str]:
    return frozenset(text.split())
