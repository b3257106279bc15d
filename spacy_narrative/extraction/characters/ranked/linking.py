"""From mentions and antecedent probabilities to characters."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import Any

from ....annotations.roster import unique_names
from ....lang.en import events as lexicon
from ....lang.en import people
from ...events.predicates import lemma_of, verbs
from ...events.subjects import Memo, subjects_of
from ...text.marks import plain_text
from ...text.tidy import Tidy
from ..names import Name
from ..results import NARRATOR, regular_forms
from .antecedents import Anaphor, agree
from .mentions import Mention

_BELIEFS_KEPT = 4
# A common noun often describes someone who has a name, so a name wins a close call.
_NAME_PREFERENCE = 2.0


def link_anaphors(mentions: list[Mention], anaphors: list[Anaphor], probabilities: Sequence[Sequence[float]]) -> None:
    """Give each pronoun and description its likeliest entity. As an antecedent, it passes on its doubt too.

    The first pass finds out whether "he" or "she" is used of each name, and the second holds to that.
    """
    priors = [{} if mention.entity is None else {mention.entity: 1.0} for mention in mentions]
    genders: dict[Any, str] = {}
    for _ in range(2):
        beliefs = list(priors)
        usage: dict[Any, Counter[Any]] = defaultdict(Counter)
        for (i, candidates), weights in zip(anaphors, probabilities):
            mention = mentions[i]
            totals: dict[Any, float] = defaultdict(float)
            for j, weight in zip(candidates, weights):
                for entity, belief in beliefs[j].items():
                    if agree(genders.get(entity), mention.gender):
                        totals[entity] += weight * belief
            best = sorted(totals, key=lambda entity: -totals[entity])[:_BELIEFS_KEPT]
            mass = sum(totals[entity] for entity in best) or 1.0
            beliefs[i] = {entity: totals[entity] / mass for entity in best}
            if mention.kind == "pronoun":
                preferred = {e: totals[e] * (_NAME_PREFERENCE if isinstance(e, Name) else 1) for e in best}
                mention.entity = max(preferred, key=preferred.__getitem__, default=None)
                for entity in best:
                    usage[entity][mention.gender] += totals[entity]  # type: ignore[assignment]
            else:  # a description keeps its own entity unless one name is more likely than not
                is_named = best and isinstance(best[0], Name) and beliefs[i][best[0]] > 0.5
                mention.entity = best[0] if is_named else next(iter(priors[i]))
        genders = {entity: uses.most_common(1)[0][0] for entity, uses in usage.items() if isinstance(entity, Name)}


def link_first_person(text: Tidy, mentions: list[Mention]) -> None:
    """ "I" is the narrator outside quotation marks, and inside them whoever the paragraph says is speaking."""
    quotes = text.quotes
    by_token = {mention.head.i: mention for mention in mentions}
    for mention in mentions:
        if mention.kind == "speaker" and not quotes[mention.head.i]:
            mention.entity = NARRATOR
    memo: Memo = {}
    for paragraph in text.paragraphs:
        if not any(quotes[paragraph.start : paragraph.end]):
            continue
        speakers: dict[int, Any] = {}
        for verb in verbs(paragraph):
            if not quotes[verb.i] and lemma_of(verb) in lexicon.SPEECH:
                who = next((by_token[s.i].entity for s in subjects_of(verb, memo) if s.i in by_token), None)
                before = [quotes[i] for i in range(verb.i, max(paragraph.start, verb.i - 6) - 1, -1)]
                after = [quotes[i] for i in range(verb.i, min(paragraph.end, verb.i + 25))]
                if tagged := next(filter(None, before), None):
                    speakers.setdefault(tagged, who)
                if following := next(filter(None, after), None):
                    speakers[following] = who
        latest = None
        for token in paragraph:
            latest = speakers.get(quotes[token.i], latest)
            if quotes[token.i] and token.i in by_token and by_token[token.i].kind == "speaker":
                by_token[token.i].entity = latest


def _label(entity: Any, mentions: list[Mention]) -> str:
    if isinstance(entity, str):
        return entity
    forms = regular_forms(plain_text(mention.span.text) for mention in mentions if mention.kind == "name")
    if not forms:
        return plain_text(next((m for m in mentions if m.kind == "noun"), mentions[0]).span.text)
    # The fullest form that is in regular use, and not in a heading's capitals.
    return max(forms, key=lambda form: (not form.isupper(), len(form.split()), forms[form]))


def name_characters(mentions: list[Mention]) -> dict[str, list[Mention]]:
    """Each character's mentions under a name of its own. Someone unnamed counts once referred to again."""
    groups: dict[Any, list[Mention]] = defaultdict(list)
    for mention in mentions:
        if mention.entity is not None:
            groups[mention.entity].append(mention)
    kept = {
        entity: group
        for entity, group in groups.items()
        if len(group) > 1 or group[0].head.lower_ not in people.PERSON_NOUNS or group[0].kind == "name"
    }
    return dict(zip(unique_names(_label(*pair) for pair in kept.items()), kept.values()))
