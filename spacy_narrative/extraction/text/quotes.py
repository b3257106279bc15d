"""Which tokens stand inside quotation marks."""

from spacy.tokens import Doc, Token

from .prose import blocks, straighten

_ELISIONS = {"tis", "twas", "twill", "twould", "em", "im", "n", "cause", "til", "s", "d", "ll", "ve", "re"}


def _opens(token: Token) -> bool:
    """Whether a mark leans toward the word after it."""
    if token.text[0] in "“‘„«":
        return True
    if token.text[0] in "”’»" or token.whitespace_ or token.i + 1 == len(token.doc):
        return False
    before = token.nbor(-1) if token.i else None
    is_detached = before is None or bool(before.whitespace_) or before.is_space
    follows_dash = before is not None and before.text[-1] in "-—([:" and token.nbor().text[0].isalnum()
    return (is_detached or follows_dash) and not token.nbor().is_space


def _is_spaced(token: Token) -> bool:
    """In text that was tokenised already, a mark leans neither way."""
    return bool(token.whitespace_) and (token.i == 0 or bool(token.nbor(-1).whitespace_))


def quote_numbers(doc: Doc) -> list[int]:
    """For each token: 0 in narration, else the number of its quotation, from 1. A paragraph's end closes one."""
    numbers, count = [0] * len(doc), 0
    for tokens, _ in blocks(doc):
        open_mark = ""
        for token in tokens:
            text = straighten(token.text).replace("«", '"').replace("»", '"')
            mark = '"' if '"' in text else text if text == "'" else ""
            if mark and not open_mark:
                is_elision = token.i + 1 < len(doc) and mark == "'" and token.nbor().lower_ in _ELISIONS
                opens_anyway = mark == '"' and token.text != "”" and (_is_spaced(token) or text[-1].isalpha())
                if (_opens(token) or opens_anyway) and not is_elision:
                    open_mark, count = mark, count + 1
            elif mark and mark == open_mark:
                before = token.nbor(-1)
                is_apostrophe = mark == "'" and before.text[-1].isalpha() and before.lower_.endswith(("s", "in"))
                if _opens(token) and not _is_spaced(token) and before.whitespace_:
                    count += 1  # a speech that runs on without being closed
                elif not is_apostrophe:
                    open_mark = ""
            if open_mark:
                numbers[token.i] = count
    return numbers
