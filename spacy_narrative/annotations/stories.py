"""A story with candidate endings, as a Doc."""

from collections.abc import Sequence

from spacy.language import Language
from spacy.tokens import Doc

from .. import limits
from ..errors import InputError
from . import storage
from .records import FIXED_START, Flag
from .tokenizing import make_doc


def get_endings(doc: Doc) -> list[str]:
    endings = doc.user_data.get(storage.doc_key("endings"), [])
    check_endings(endings)
    return list(endings)


def check_endings(endings: Sequence[str]) -> None:
    if isinstance(endings, str) or not all(isinstance(ending, str) for ending in endings):
        raise InputError('The endings must be a list of strings, such as ["He won.", "He lost."].')
    limits.check_limit("The number of endings", len(endings), limits.MAX_ENDINGS, "Score them in groups.")
    for number, ending in enumerate(endings, 1):
        if not any(map(str.isalnum, ending)):
            problem = "has no words" if ending.strip() else "is empty"
            raise InputError(f"Ending {number} {problem}. Give it some text, or leave it out.")
        limits.check_limit(f"The length of ending {number}", len(ending), limits.MAX_SENTENCE_CHARS, "Shorten it.")


def check_story(story: str | Sequence[str]) -> None:
    sentences = [story] if isinstance(story, str) else story
    if not isinstance(sentences, Sequence) or not all(isinstance(sentence, str) for sentence in sentences):
        raise InputError("The story must be one string or a list of sentences.")
    length = sum(len(sentence) + 1 for sentence in sentences) - 1
    limits.check_limit("The story's length", length, limits.MAX_STORY_CHARS, "Give its most recent part.")


def make_story(nlp: Language, story: str | Sequence[str], endings: Sequence[str]) -> Doc:
    """Make a Doc of a story and its candidate endings, ready to be passed to `nlp`.

    A story given as a list keeps those sentence boundaries. The endings stay out of the Doc's text, where
    their order would change the parse.
    """
    endings = endings if isinstance(endings, str) else list(endings)
    check_story(story)
    check_endings(endings)
    if isinstance(story, str):
        doc = make_doc(nlp, story)
    else:
        sentences = [sentence.strip() for sentence in story if sentence.strip()]
        doc = make_doc(nlp, " ".join(sentences))
        starts, offset = set(), 0
        for sentence in sentences:
            starts.add(offset)
            offset += len(sentence) + 1
        for token in doc:
            token.is_sent_start = token.idx in starts
            if token.idx in starts:
                storage.put(doc, FIXED_START, token.idx, Flag())
    doc.user_data[storage.doc_key("endings")] = endings
    return doc
