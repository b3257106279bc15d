"""Quotations as speech: the clause that tags each, and the turns that they form."""

from dataclasses import dataclass

from spacy.tokens import Span, Token

from ...lang.en import events as lexicon
from ...lang.en.references import ADDRESSING_VERBS, TAG_VERBS
from ..events.predicates import children, is_verbal, lemma_of
from ..events.subjects import Memo, subjects_of
from ..text.quotes import Quotation
from ..text.tidy import Tidy

TAGS = ("none", "after", "before", "label", "continued")
_SPEAKING = lexicon.SPEECH | TAG_VERBS
_NOMINAL = ("NOUN", "PROPN", "PRON")
_CLOSING = ('"', "'")
_RUNS_ON = (",", ":", ";", "-", "--", "—")
_TAG_REACH, _TURN_GAP = 10, 40


@dataclass(slots=True, eq=False)
class Speech:
    """Places count the tidy text's words."""

    start: int
    end: int
    paragraph: int
    tag: str = "none"
    verb: int | None = None
    speaker: int | None = None
    """The head of the phrase by which the tag or the label gives the speaker."""
    hearer: int | None = None
    turn: int = 0
    """Stretches of speech that are probably one person's, with no answer between them, share a turn."""
    gap: int = 0
    """The words of narration since the speech before."""
    last_mark: str = ""


def _subject(verb: Token, narration: Span, memo: Memo) -> Token | None:
    """A tag is short, so where the tree leads out of the narration, the nearest noun is right."""
    subjects = [noun for noun in subjects_of(verb, memo) if narration.start <= noun.i < narration.end]
    if subjects:
        return subjects[0]
    near = verb.doc[max(narration.start, verb.i - 4) : min(narration.end, verb.i + 6)]
    nouns = (noun for noun in near if noun.pos_ in _NOMINAL and noun.dep_ not in ("compound", "poss", "pobj"))
    return next(nouns, None)


def _verb_after(speech: Speech, narration: Span) -> Token | None:
    first = next((word for word in narration[:3] if not word.is_punct), None)
    if first is None or (speech.last_mark == "." and not first.is_lower):
        return None
    for word in narration[:_TAG_REACH]:
        if word.i > first.i and word.text in ".!?;:" and not word.nbor(-1).is_title:
            break
        if is_verbal(word) and word.dep_ not in ("aux", "auxpass", "amod", "relcl", "acl"):
            is_main = word.tag_ != "VBG" and (first.is_lower or speech.last_mark == ",") and lemma_of(word) != "be"
            if lemma_of(word) in _SPEAKING or (is_main and speech.last_mark in ",!?-—--"):
                return word
    return None


def _verb_before(narration: Span) -> Token | None:
    """Only a sentence that runs into the quotation is its tag."""
    if not len(narration) or (narration[-1].is_punct and narration[-1].text not in _RUNS_ON):
        return None
    start = next((word.i + 1 for word in reversed(narration) if word.text in ".!?"), narration.start)
    verbs = [word for word in narration.doc[start : narration.end] if word.pos_ == "VERB"]
    reach = 3 * _TAG_REACH if narration[-1].is_punct else 3
    speaking = [verb for verb in verbs if lemma_of(verb) in _SPEAKING and narration.end - verb.i <= reach]
    finite = [verb for verb in verbs if verb.dep_ in ("ROOT", "conj", "parataxis") and narration[-1].text in ",:"]
    return next(reversed(speaking or finite), None)


def _hearer(verb: Token, narration: Span) -> Token | None:
    turnings = [verb, *children(verb, "advcl")]
    nouns = [
        n for clause in turnings for p in children(clause, "prep") if p.lower_ == "to" for n in children(p, "pobj")
    ]
    nouns += children(verb, "dative", "dobj") if lemma_of(verb) in ADDRESSING_VERBS else []
    return next((noun for noun in nouns if narration.start <= noun.i < narration.end), None)


def _tag(speech: Speech, before: Span, after: Span, memo: Memo) -> None:
    options = [("after", _verb_after(speech, after), after), ("before", _verb_before(before), before)]
    (_, later, _), (_, earlier, _) = options
    if later is not None and earlier is not None and lemma_of(earlier) in _SPEAKING:
        # In `He said, "Why?" She answered, "..."`, what follows a speech is the next one's tag.
        is_own_tag = lemma_of(later) in _SPEAKING and next(word for word in after if not word.is_punct).is_lower
        options = options if is_own_tag else options[::-1]
    for tag, verb, narration in options:
        if verb is not None and (subject := _subject(verb, narration, memo)) is not None:
            hearer = _hearer(verb, narration)
            speech.tag, speech.verb, speech.speaker = tag, verb.i, subject.i
            speech.hearer = None if hearer is None or hearer.i == subject.i else hearer.i
            return


def _join(speeches: list[Speech], speech: Speech) -> None:
    """It goes on from a paragraph that was left open. A tag at its end serves for all, if the first has none."""
    first = next((one for one in reversed(speeches) if one.tag != "continued"), speeches[0])
    if speech.tag == "none":
        speech.tag = "continued"
    elif first.tag == "none" and speech.tag == "after":
        for part in speeches[speeches.index(first) :]:
            part.tag, part.verb, part.speaker, part.hearer = speech.tag, speech.verb, speech.speaker, speech.hearer


def _is_same_turn(earlier: Speech, speech: Speech, speakers: set[str], speaker: str | None) -> bool:
    if speech.tag == "continued" or (speech.speaker is not None and speech.speaker == earlier.speaker):
        return True
    is_another = speaker is not None and bool(speakers) and speaker not in {*speakers, "he", "she"}
    return speech.paragraph == earlier.paragraph and 0 < speech.gap <= _TURN_GAP and not is_another


def _end_with_mark(text: Tidy, quotation: Quotation) -> int:
    end = quotation.marked.stop
    is_closed = not quotation.is_open and end < len(text.doc) and not text.quotes[end]
    return end + (is_closed and text.doc[end].text in _CLOSING)


def blocks_of(text: Tidy) -> list[Span]:
    return sorted([*text.paragraphs, *text.headings], key=lambda block: block.start)


def paragraph_numbers(text: Tidy) -> list[int]:
    return [number for number, block in enumerate(blocks_of(text)) for _ in range(len(block))]


def find_speeches(text: Tidy, paragraphs: list[int]) -> list[Speech]:
    """One for each of the text's quotations. `paragraphs` has the number of each word's."""
    doc, quotations, speeches = text.doc, text.quotations, list[Speech]()
    blocks = blocks_of(text)
    memo: Memo = {}
    speakers: set[str] = set()
    for i, quotation in enumerate(quotations):
        start, end = quotation.marked.start, _end_with_mark(text, quotation)
        block = blocks[paragraphs[start]]
        last_end = _end_with_mark(text, quotations[i - 1]) if i else 0
        next_start = quotations[i + 1].marked.start if i + 1 < len(quotations) else len(doc)
        speech = Speech(min(quotation.words.start, quotation.words.stop - 1), quotation.words.stop, paragraphs[start])
        speech.last_mark, speech.gap = doc[speech.end - 1].text, sum(w.is_alpha for w in doc[last_end:start])
        if quotation.label:
            speech.tag, speech.speaker = "label", quotation.label[-1]
        else:
            _tag(speech, doc[max(last_end, block.start) : start], doc[end : min(next_start, block.end)], memo)
            if i and start == last_end == quotations[i - 1].marked.stop:
                _join(speeches, speech)
        speaker = None if speech.speaker is None else doc[speech.speaker].lower_
        if speeches and _is_same_turn(speeches[-1], speech, speakers, speaker):
            speech.turn = speeches[-1].turn
        elif speeches:
            speech.turn, speakers = speeches[-1].turn + 1, set()
        speakers |= {speaker} if speaker else set()
        speeches.append(speech)
    return speeches
