"""Headlines and text in capitals, whose case hides from the tagger which words are names and which are verbs."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from spacy.lang.en.stop_words import STOP_WORDS
from spacy.tokens import Token

from ...lang.en.first_names import FIRST_NAMES
from ...lang.en.headings import PLURALS_WITHOUT_S, SMALL_WORDS
from ...lang.en.spelling import ACRONYMS_OR_WORDS, NAMES_OR_WORDS, TITLES
from .marks import SENTENCE_ENDS
from .vocabulary import Lexicon
from .words import Words

_LONGEST_HEADLINE = 30
Reading = list[tuple[str, bool]]
"""Words for the parser, each with whether it is the text's own or is put in for the parser's sake."""


class Stretch(NamedTuple):
    words: range
    is_headline: bool
    """A block with no full stop, which may lack its articles."""
    is_upper: bool


def is_headline(words: Words, line: range) -> bool:
    """Whether the line is in title case or in capitals, and is not set as a sentence."""
    if len(line) > _LONGEST_HEADLINE or words.forms[line[0]] in "\"'" or words.forms[line[-1]] in ",;:":
        return False
    found = [form for i in line if (form := words.forms[i]).isalpha() and form not in SMALL_WORDS]
    fewest = 5 if words.forms[line[-1]] == "." else 3
    return len(found) >= fewest and all(form[0].isupper() for form in found)


def _is_shouted(words: Words, run: range, block: range) -> bool:
    """Whether words in capitals are running text, and no list of acronyms."""
    found = [form for i in run if (form := words.forms[i]).isalpha()]
    has_grammar = any(form.lower() in STOP_WORDS and len(form) > 1 for form in found if form not in ACRONYMS_OR_WORDS)
    opens = run.start == block.start or words.forms[run.start - 1] in (*SENTENCE_ENDS, '"', "'")
    closes = run.stop == block.stop or words.forms[run.stop] in SENTENCE_ENDS
    return sum(len(form) > 1 for form in found) >= (2 if opens and closes else 3 if has_grammar else 6)


def find_stretches(words: Words, block: range) -> Iterator[Stretch]:
    forms = words.forms[block.start : block.stop]
    if is_headline(words, block) and not all(form.isupper() for form in forms if form.isalpha()):
        yield Stretch(block, is_headline=True, is_upper=False)
        return
    if not any(form.isupper() and len(form) > 1 for form in forms):
        return
    run = range(0)
    for i, form in enumerate([*forms, "end"], block.start):
        if form.isupper():
            run = range(run.start if run else i, i + 1)
        elif run and any(map(str.islower, form)):
            if _is_shouted(words, run, block):
                yield Stretch(run, is_headline=run == block, is_upper=True)
            run = range(0)


def _opens_sentence(words: Words, i: int, stretch: Stretch) -> bool:
    before = [form for form in words.forms[max(0, i - 2) : i] if form not in "\"'("]
    follows_sentence = bool(before) and before[-1] in SENTENCE_ENDS
    if i > stretch.words.start:
        return follows_sentence
    return stretch.is_headline or not before or follows_sentence or words.forms[i - 1] in "\"'" or i in words.gaps


def _lowered(form: str, stretch: Stretch) -> str:
    is_acronym = not stretch.is_upper and len(form) > 1 and not form[1:].islower()
    return form if is_acronym else "I" if form == "I" else form.lower()


def known_names(words: Words, stretches: list[Stretch]) -> set[str]:
    """In lower case, the words that the rest of the text always gives a capital, inside a sentence too."""
    doubtful = {i for stretch in stretches for i in stretch.words}
    pairs = [(words.forms[i - 1], words.forms[i]) for i in range(1, len(words)) if i not in doubtful]
    capitalised = {form.lower() for before, form in pairs if form.istitle() and before[-1].isalpha()}
    return capitalised - {form for _, form in pairs} - STOP_WORDS


def _guessed(words: Words, stretch: Stretch, lexicon: Lexicon, names: set[str]) -> Iterator[str]:
    """Each word in lower case, unless it opens a sentence or seems to be a name."""
    before, was_first_name = "", False
    for i in stretch.words:
        form = _lowered(words.forms[i], stretch)
        word = form.rstrip(".")
        is_unknown = word.isalpha() and not (word in STOP_WORDS or word in lexicon)
        is_first_name = word in FIRST_NAMES and word not in NAMES_OR_WORDS
        is_surname = was_first_name and not (word in STOP_WORDS or lexicon.is_inflected(word, "verb"))
        is_name = is_unknown or is_first_name or is_surname or word in names or not TITLES.isdisjoint((before, word))
        before, was_first_name = word, is_first_name
        yield form[0].upper() + form[1:] if is_name or _opens_sentence(words, i, stretch) else form


def readings(words: Words, stretch: Stretch, lexicon: Lexicon, names: set[str]) -> list[Reading]:
    """Ways to give the stretch to the parser, the plainest first.

    A headline leaves out the small words that show its verb, so they are tried around each word that could be one.
    """
    forms = list(_guessed(words, stretch, lexicon, names))
    plain: Reading = [(form, True) for form in forms]
    if not stretch.is_headline or len(forms) > _LONGEST_HEADLINE:
        return [plain]
    first = forms[0].lower()
    is_common = first in lexicon and not (first in STOP_WORDS or first in FIRST_NAMES or first in names)
    opening: Reading = [("The", False), (first, True)] if is_common else plain[:1]
    found = [plain, opening + plain[1:]] if is_common else [plain]
    places = [i for i in range(1, len(forms)) if _could_be_verb(forms, i, lexicon)]
    for adverb in ([], [("also", False)]):
        for i in places:
            has_bare_object = i + 1 < len(forms) and forms[i + 1].islower() and forms[i + 1] not in STOP_WORDS
            article = [("the", False)] * has_bare_object
            if adverb or article:
                found.append([*opening, *plain[1:i], *adverb, plain[i], *article, *plain[i + 1 :]])
    return found


def _could_be_verb(forms: list[str], i: int, lexicon: Lexicon) -> bool:
    before, word, after = forms[i - 1].lower(), forms[i], forms[i + 1 : i + 2]
    if not before.isalpha() or before in STOP_WORDS or after in ([], ["of"], ["and"]) or not word.islower():
        return False
    is_plural = before in PLURALS_WITHOUT_S or lexicon.is_inflected(before, "noun")
    return (word.endswith("s") and lexicon.is_inflected(word, "verb")) or (is_plural and lexicon.lists(word, "verb"))


def is_clause(tokens: Sequence[Token]) -> bool:
    """Whether the parser has found a finite main verb with a subject."""
    root = next((token for token in tokens if token.dep_ == "ROOT"), tokens[0])
    verbs = (root, *(child for child in root.children if child.dep_.startswith("aux")))
    has_subject = any(child.dep_.startswith("nsubj") for child in root.lefts)
    return has_subject and root.pos_ in ("VERB", "AUX") and any(v.tag_ in ("VBZ", "VBD", "VBP", "MD") for v in verbs)


def recased(words: Words, stretch: Stretch, parsed: Sequence[Token]) -> list[str]:
    """The stretch's forms, with a capital only where the parse calls for one."""
    forms = words.forms[stretch.words.start : stretch.words.stop]
    if not (stretch.is_upper or is_clause(parsed)):
        return forms
    lowered = (_lowered(form, stretch) for form in forms)
    return [
        form[0].upper() + form[1:] if token.pos_ == "PROPN" or token.is_sent_start else form
        for form, token in zip(lowered, parsed)
    ]
