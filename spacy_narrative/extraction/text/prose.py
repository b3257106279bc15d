"""The layout of real prose: wrapped lines, curly quotes, paragraphs and headings."""

import re
from collections.abc import Iterator

from spacy.pipeline import Sentencizer
from spacy.tokens import Doc, Span, Token

_STRAIGHT = str.maketrans("“”„‘’", '"""\'\'')
_UNTIDY = re.compile(r"[^\S ]|  |^ |[“”„‘’]")
_LINE_END = re.compile(r"\r\n|[\n\r\f\u2028]")
_NUMBER = (
    r"(?:\d+|[IVXLC]+|(?i:(?:the )?(?:one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|"
    r"\w+teen|(?:twen|thir|for|fif)ty(?:-\w+)?|first|second|third|last)))"
)
_LABEL = re.compile(rf"#+ .*|(?:CHAPTER|Chapter|BOOK|Book|PART|Part|VOLUME|Volume|STAVE) {_NUMBER}\b(?P<title>.*)")
_LONGEST_HEADING = 100


def straighten(text: str) -> str:
    return text.translate(_STRAIGHT)


def plain_text(text: str) -> str:
    """The text on one line, with straight quotes."""
    return " ".join(straighten(text).split())


def is_tidy(text: str) -> bool:
    return not _UNTIDY.search(text)


def sentences_of(doc: Doc) -> list[Span]:
    """The sentences that have any text. A Doc with no boundaries is split at punctuation, and left as it is."""
    if doc.has_annotation("SENT_START"):
        sentences = list(doc.sents)
    else:
        starts = [i for i, is_start in enumerate(Sentencizer().predict([doc])[0]) if is_start]
        sentences = [doc[start:end] for start, end in zip(starts, [*starts[1:], len(doc)])]
    return [sentence for sentence in sentences if not all(token.is_space for token in sentence)]


def _lines_by_paragraph(doc: Doc) -> Iterator[list[list[Token]]]:
    lines: list[list[Token]] = [[]]
    for token in doc:
        if not token.is_space:
            lines[-1].append(token)
        elif lines[-1] and (breaks := len(_LINE_END.findall(token.text))):
            if breaks > 1:
                yield lines
                lines = []
            lines.append([])
    if lines := [line for line in lines if line]:
        yield lines


def _line_text(line: list[Token]) -> str:
    return "".join(token.text_with_ws for token in line).strip()


def _is_title(text: str) -> bool:
    words = re.findall(r"[^\W\d_][\w'’]*", text)
    return len(text) <= _LONGEST_HEADING and all(word[0].isupper() for word in words if len(word) > 4)


def _heading_lines(lines: list[list[Token]], follows_label: bool) -> int:
    """How many of a paragraph's first lines are a heading."""

    def is_bare_title(line: list[Token]) -> bool:
        text = _line_text(line)
        return _is_title(text) and text[0].isupper() and (text[-1].isalnum() or text.isupper())

    first = _line_text(lines[0])
    label = _LABEL.fullmatch(first) if len(first) <= _LONGEST_HEADING else None
    if label is None:
        return int(follows_label and len(lines) == 1 and is_bare_title(lines[0]))
    title = label["title"] or ""
    if not (re.match(r"\s*[.:—–-]", title) or (_is_title(title) and not title.strip()[:1].islower())):
        return 0
    return 2 if len(lines) == 2 and is_bare_title(lines[1]) else 1


def blocks(doc: Doc) -> Iterator[tuple[list[Token], bool]]:
    """Each paragraph or heading, as its tokens without whitespace and whether it is a heading."""
    follows_label = False
    for lines in _lines_by_paragraph(doc):
        count = _heading_lines(lines, follows_label) if len(lines[0]) < len(doc) else 0
        follows_label = count == len(lines) == 1 and not follows_label and len(lines[0]) <= 3
        for part, is_heading in ((lines[:count], True), (lines[count:], False)):
            if part:
                yield [token for line in part for token in line], is_heading
