"""Typography that is no part of the words: markup, footnote markers, broken words, and odd forms of letters."""

import html
import re
import unicodedata
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from ...lang.en.dialogue import LAST_I
from ...lang.en.spelling import AFTER_HANGING_HYPHEN, CLITICS, SHOUTED_CONTRACTION
from .pages import page_breaks
from .vocabulary import Vocabulary

LINE_END = re.compile(r"\r\n|[\n\r\f\u2028]")
SENTENCE_ENDS = (".", "!", "?")
BULLETS = "»•‣◦▪●►▶"
_INVISIBLE = "\u00ad\u200b\u200c\u200d\u2060\ufeff"
_HYPHENS = "-‐‑¬\u00ad"
_LINE_START = r"(?<![^\n\r])"
_ONE_LINE_END = r"[ \t]{0,9}(?:\r\n|[\n\r])[ \t>]{0,80}"
_DASH = r"(?:(?<!-)-{2,3}(?!-)|(?<![—―])[—―]{1,2}(?![—―])|(?<![\d–])–(?!–)|(?<=\d)–(?![\d–]))"

_FOOTNOTE = re.compile(
    r"""\[(?:\d{1,3}(?:[,–-]\ ?\d{1,3}){0,9} | [*†‡]{1,3} | \^\w{1,30} | (?i:note|nb?\.?|fn)\ ?\d{1,3}
            | (?:citation|clarification)\ needed)\]
        | (?<=[\w.,;:!?"”’)\]])\[(?:[a-z]|[A-Z]|[ivx]{2,4})\](?![a-z])
        | \{\d{1,3}\} | (?<=\S)(?:[⁰¹²³⁴-⁹]{1,3}|[†‡]{1,2})
        | (?<=[a-z]{3}[.,;!?])\d{1,2}(?=\s+[A-Z])""",
    re.VERBOSE,
)
_LINK = re.compile(r"(!?)\[([^\[\]]{0,500})\]\((?:[^()\s]|\([^()\s]{0,99}\)){1,2000}(?: \"[^\"\n]{0,200}\")?\)")
_EMPHASIS = re.compile(r"(?<![*_])[*_]{1,3}(?![*_])")
_PART_OF_WORD = re.compile(r"(?<![\w*])([*_]{1,2})[^\W\d_]+(\1)(?=[a-z])|(?<=[a-z])([*_]{1,2})[a-z]+(\3)(?![\w*])")
_CODE = re.compile(r"(?<![`\w])(`)[^`'’\n]{1,200}(`)(?![`\w])")
_BULLET = re.compile(rf"{_LINE_START}[ \t]*(?:([{BULLETS[1:]}])|([»*+-])(?=[ \t]))")
_BROKEN_WORD = re.compile(rf"(?<!\w)([^\W\d_]{{1,40}})([{_HYPHENS}])({_ONE_LINE_END}| )(?=([^\W\d_]{{1,40}}))")
_APOSTROPHE = re.compile(r"(?<=[^\W\d_])(?:[´ʼ`′＇‘‛](?=[^\W\d_])|(?<=s)[´ʼ′＇])")
_ENTITY = re.compile(r"&(?:[A-Za-z]\w{1,31}|#\d{1,7}|#[xX][\da-fA-F]{1,6});")
_ESCAPE = re.compile(r"""\\(?=['"’.&-])""")
_SINGLE_MARKS = re.compile(f"{_DASH}|[{_INVISIBLE}]|(?<=[^\\W\\d_])[\u0300-\u036f]{{1,4}}")

_STRAIGHT = str.maketrans("“”„‘’", '"""\'\'')
_OTHER_FORMS = {
    **str.maketrans("«»‹›ʼ‛＇ſ", "\"\"'''''s", _INVISIBLE),
    **{code: unicodedata.normalize("NFKC", chr(code)) for code in range(0xFB00, 0xFB07)},
}
_BREAK_IN_WORD = re.compile(rf"[{_HYPHENS}](?:(?=[^\f]*\f).*\s|\s[\s>]*)", re.DOTALL)
_MARKUP_IN_WORD = re.compile(r"\w.*[*_`\[\]<>]", re.DOTALL)


class Edit(NamedTuple):
    """Characters of the text, and what the tokenizer is given in their place."""

    start: int
    end: int
    text: str = ""


def straighten(text: str) -> str:
    return text.translate(_STRAIGHT)


def plain_text(text: str) -> str:
    """The text on one line, with straight quotes."""
    return " ".join(straighten(text).split())


def _character(entity: re.Match[str]) -> str:
    character = html.unescape(entity[0])
    return entity[0] if len(character) > 1 else character or " "


def unescape(word: str) -> str:
    """A token without the entities of HTML and the backslashes of Markdown."""
    return _ENTITY.sub(_character, _ESCAPE.sub("", word)) if "&" in word or "\\" in word else word


def mend(word: str, norm: str) -> str:
    """A token as it would be typed today. Its norm has lost any markup that stood inside it."""
    if word.isascii() and word.isalnum():
        return word
    if word in ("``", "''"):  # the quotation marks of TeX, of newswire and of treebanks
        return '"'
    if word == "–":  # what pandoc and word processors make of two hyphens
        return "--"
    if _MARKUP_IN_WORD.match(word) and norm.isalpha():
        return norm.capitalize() if word[0].isupper() else norm
    joined = _APOSTROPHE.sub("'", _BREAK_IN_WORD.sub("", word))
    if joined[:1] in "´`′" and joined[1:].lower() in CLITICS:
        joined = "'" + joined[1:]
    return unicodedata.normalize("NFC", straighten(joined).translate(_OTHER_FORMS)) or word


def _links(text: str) -> Iterator[Edit]:
    for link in _LINK.finditer(text):
        if link[1]:  # an image, whose description is not part of the story
            yield Edit(*link.span())
        else:
            yield from (Edit(link.start(), link.start(2)), Edit(link.end(2), link.end()))


def _emphasis(text: str) -> Iterator[Edit]:
    if "_" in text or "*" in text:
        for marks in _EMPHASIS.finditer(text):
            sides = text[max(0, marks.start() - 1) : marks.start()], text[marks.end() : marks.end() + 1]
            if "".join(sides).strip() and not all(side.isalnum() for side in sides):
                yield Edit(*marks.span())
        yield from (Edit(*word.span(i)) for word in _PART_OF_WORD.finditer(text) for i in (1, 2, 3, 4) if word[i])
    yield from (Edit(*code.span(i)) for code in _CODE.finditer(text) for i in (1, 2))


def _bullets(text: str) -> Iterator[Edit]:
    last = -1
    for bullet in _BULLET.finditer(text):
        start, end = bullet.span(bullet.lastindex or 0)
        before = text[max(0, start - 500) : bullet.start()]
        if bullet[2] == "»":  # unless it closes a quotation
            is_bullet = before.rfind("«") <= before.rfind("»")
        else:  # a hyphen may be a dash that the wrapping has put first
            line = LINE_END.split(before)[-2:][0]
            follows_item = last >= bullet.start() - len(line) - 2
            is_bullet = bool(bullet[1]) or follows_item or line.strip()[-1:] in ".:!?"
        if is_bullet:
            last = start
            yield Edit(start, end)


def _broken_words(text: str, vocabulary: Vocabulary) -> Iterator[Edit]:
    for broken in _BROKEN_WORD.finditer(text):
        first, hyphen, gap, second = broken.groups()
        if second in AFTER_HANGING_HYPHEN and not vocabulary.has(first + second):
            continue
        if hyphen != "-" and hyphen in "¬\u00ad":
            is_one_word = True
        elif vocabulary.uses(first + second) or vocabulary.hyphenates(first, second):
            is_one_word = vocabulary.uses(first + second)
        else:
            is_compound = (vocabulary.has(first) and vocabulary.has(second)) or second.istitle()
            is_one_word = vocabulary.has(first + second) or not (is_compound or gap == " ")
        if is_one_word or gap != " ":
            yield Edit(broken.start(2 if is_one_word else 3), broken.end())


def _single_marks(text: str) -> Iterator[Edit]:
    for mark in _SINGLE_MARKS.finditer(text):
        start, end = mark.span()
        before, after = text[max(0, start - 1) : start], text[end : end + 1]
        if mark[0][0] not in "-–—―":
            accented = unicodedata.normalize("NFC", before + mark[0])[:1]
            yield Edit(start, end) if mark[0] in _INVISIBLE else Edit(start - 1, end, accented)
        elif before and before in ",;:.!?":  # the other mark says it all, and the parser has not met the pair
            yield Edit(start, end, " ")
        elif (before + after).strip() and not (before.isalpha() and after.isalpha()):
            yield from (Edit(start, start, " "), Edit(end, end, " "))


def find_format_edits(text: str, markup: Iterable[tuple[int, int]]) -> list[Edit]:
    """The edits that undo a file's format: its markup, its entities and its pages."""
    entities = (Edit(*entity.span(), _character(entity)) for entity in _ENTITY.finditer(text))
    return _in_order(
        [
            *(Edit(start, end) for start, end in markup),
            *(edit for edit in entities if len(edit.text) == 1),
            *(Edit(start, end, "\n") for start, end in page_breaks(text) if start < end),
        ]
    )


def find_edits(text: str, vocabulary: Vocabulary) -> list[Edit]:
    """The edits that let a tokenizer find the text's words."""
    edits = [
        *_links(text),
        *(Edit(*note.span(), " " * text[note.end() : note.end() + 1].isalnum()) for note in _FOOTNOTE.finditer(text)),
        *_emphasis(text),
        *_bullets(text),
        *_broken_words(text, vocabulary),
        *_single_marks(text),
        *(
            Edit(*word.span(), _APOSTROPHE.sub("'", word[0]).capitalize())
            for word in SHOUTED_CONTRACTION.finditer(text)
        ),
        *(Edit(*mark.span(), "'") for mark in _APOSTROPHE.finditer(text)),
        *(Edit(word.end(), word.end(), " ") for word in LAST_I.finditer(text)),
    ]
    return _in_order(edits)


def _in_order(edits: list[Edit]) -> list[Edit]:
    """Of two that overlap, the wider holds."""
    kept: list[Edit] = []
    for edit in sorted(edits, key=lambda edit: (edit.start, edit.end > edit.start, -edit.end)):
        if not kept or edit.start >= kept[-1].end:
            kept.append(edit)
        elif edit.end > kept[-1].end and not edit.text:
            kept.append(Edit(kept[-1].end, edit.end))
    return kept
