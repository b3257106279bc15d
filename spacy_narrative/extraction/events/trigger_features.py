"""What the parse says about whether a token is an event that happened."""

from collections import Counter

from spacy.tokens import Token

from ...lang.en import events as lexicon
from .predicates import children, lemma_of
from .status import Status

FEATURE_COUNT = 20


def narration_tense(status: Status) -> str:
    tags = Counter(token.tag_ for token in status.text.doc if not status.quotes[token.i])
    return "past" if tags["VBD"] >= tags["VBZ"] + tags["VBP"] else "present"


def trigger_features(token: Token, kind: str, status: Status, tense: str) -> list[str]:
    head, lemma = token.head, lemma_of(token)
    verdict = f"{kind} {status.realis(token)}"
    quoted = bool(status.quotes[token.i])
    subjects = children(token, "nsubj", "nsubjpass")
    modifiers = " ".join(child.lower_ for child in children(token, "det", "poss", "aux", "auxpass", "mark"))
    frame = {child.dep_ for child in children(token, "dobj", "ccomp", "xcomp", "prep", "acomp", "agent")}
    governor = head.head if head.dep_ in ("prep", "agent") else head
    return [
        f"lemma {lemma}",
        f"lemma {lemma} {kind}",
        f"word {token.lower_}",
        f"suffix {lemma[-3:]} {kind}",
        f"suffix4 {lemma[-4:]} {kind}",
        f"rule {verdict}",
        f"rule {verdict} {token.tag_} {quoted} {tense}",
        f"rule {verdict} {token.tag_} {token.dep_}",
        f"class {kind} {lemma in lexicon.STATIVE} {lemma in lexicon.SPEECH}",
        f"quoted {kind} {quoted}",
        f"modifiers {kind} {modifiers}",
        f"subject {subjects[0].tag_ if subjects else None} {token.tag_}",
        f"subject word {subjects[0].lower_ if subjects and subjects[0].pos_ == 'PRON' else None}",
        f"adverb {next((child.lower_ for child in children(token, 'advmod', 'amod', 'prt')), None)}",
        f"object {next((lemma_of(child) for child in children(token, 'dobj', 'prep')), None)}",
        f"children {' '.join(sorted(frame))}",
        f"head {token.dep_} {lemma_of(head)}",
        f"governor {kind} {governor.tag_} {status.realis(governor)} {lemma_of(governor) in lexicon.SPEECH}",
        f"governor lemma {kind} {lemma_of(governor)}",
        f"root {kind} {status.root(token).tag_} {lemma_of(status.root(token)) == 'be'}",
    ]
