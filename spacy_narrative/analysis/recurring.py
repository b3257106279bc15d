"""Who recurs across a collection's documents. The linker works within one, so here they are joined by name."""

from collections import Counter, defaultdict

import pyarrow
from pyarrow import compute

from ..errors import InputError
from ..extraction.characters.names import Name
from ..formats.collection import CollectionData
from ..formats.exported import ROLES
from ..lang.en import people
from ..lang.en.schemas import ARTICLES
from .results import RecurringCharacter

Key = tuple[str, ...] | str
"""The words of a name, or a description."""


def _appearances(data: CollectionData) -> list[tuple[str, int, int]]:
    """Each name, a document that has it, and its number of events there."""
    parts = []
    for role in ROLES:
        column = data.events[role].combine_chunks()
        rows = compute.list_parent_indices(column).to_numpy()
        names = compute.list_flatten(column).field("character")
        parts.append(pyarrow.table({"name": names, "document": data.owners[rows], "row": rows}).drop_null())
    counts = pyarrow.concat_tables(parts).group_by(["name", "document"], use_threads=False)
    return [tuple(row.values()) for row in counts.aggregate([("row", "count_distinct")]).to_pylist()]


def _key(name: str) -> Key | None:
    """None for what only its own text can explain: "his wife", "narrator" or "the man (2)"."""
    first, *rest = words = name.split()
    if first.lower() in ARTICLES and rest and not any(word[0].isupper() for word in rest):
        return None if name.endswith(")") or "'s " in name else " ".join(rest)
    words = rest if first.lower() in ARTICLES and rest else words
    if not (words[0][0].isupper() and words[-1][0].isupper()) or "and" in words:
        return None
    parsed = Name.parse(words)
    # A title is all that parts Mrs. Smith from Mr. Smith. Beside a first name, it adds nothing.
    is_kept = parsed.titled_sex == "f" and (len(parsed.words) == 1 or parsed.title in people.MARRIED_TITLES)
    return (*[parsed.title] * is_kept, *parsed.words) if parsed.words else None


def _fuller(keys: set[tuple[str, ...]]) -> dict[Key, Key]:
    """A surname, or a name without its middle, joins the one fuller name that has it. Among several, it joins none."""
    holders = defaultdict(set)
    for key in keys:
        for short in {key[-1:], (key[0], key[-1])} - {key} if len(key) > 1 and key[0] not in people.TITLES else ():
            holders[short].add(key)
    joined: dict[Key, Key] = {}
    for short in sorted(keys & holders.keys(), key=len, reverse=True):
        if len(fullest := {joined.get(key, key) for key in holders[short]}) == 1:
            joined[short] = fullest.pop()
    return joined


def recurring_characters(data: CollectionData, min_documents: int) -> list[RecurringCharacter]:
    if min_documents < 1:
        raise InputError(f"min_documents is {min_documents}. Give 1 or more.")
    keyed = [(key, *found) for found in _appearances(data) if found[0].strip() and (key := _key(found[0]))]
    fuller, ids = _fuller({key for key, *_ in keyed if isinstance(key, tuple)}), data.documents["doc_id"].to_pylist()
    names, documents = defaultdict[Key, Counter[str]](Counter), defaultdict[Key, Counter[str]](Counter)
    for key, name, document, count in keyed:
        names[fuller.get(key, key)][name] += count
        documents[fuller.get(key, key)][ids[document]] += count
    found = (
        RecurringCharacter(
            max(forms, key=lambda form: (len(_key(form) or ()) > 1, forms[form])),
            dict(forms.most_common()),
            dict(documents[key].most_common()),
            isinstance(key, tuple),
        )
        for key, forms in names.items()
    )
    kept = [one for one in found if one.support >= min_documents]
    return sorted(kept, key=lambda one: (-one.support, -one.events, one.name))
