"""Who speaks to whom, and who acts on whom."""

from collections import Counter
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

import networkx
from spacy.tokens import Doc, Span

from ..annotations.views import Character, get_chapters, get_character, get_character_confidence, get_events, get_quotes
from ..export.characters import is_sure
from ..formats.exported import FORMAT


class _Tie(NamedTuple):
    source: Character
    target: Character
    relation: str
    is_sure: bool


def _with_members(spans: tuple[Span, ...], least: float) -> dict[Character, bool]:
    """Each with whether any of its mentions is sure enough."""
    found: dict[Character, bool] = {}
    for span in spans:
        for member in character.members or (character,) if (character := get_character(span)) else ():
            found[member] = found.get(member) or is_sure(get_character_confidence(span), least)
    return found


def _ties(part: Doc | Span, least: float) -> Iterator[_Tie]:
    for quote in get_quotes(part):
        for addressee in quote.addressees if (speaker := quote.speaker) else ():
            are_sure = is_sure(quote.confidence, least) and is_sure(quote.addressee_confidence, least)
            yield from [_Tie(speaker, addressee, "speaks_to", are_sure)] if speaker and speaker != addressee else ()
    for event in get_events(part):
        if event.realis and (agents := _with_members(event.agents, least)):
            for patient, is_patient_sure in _with_members(event.patients, least).items():
                others = (agent for agent in agents if agent != patient)
                yield from (_Tie(agent, patient, "acts_on", agents[agent] and is_patient_sure) for agent in others)


def count_ties(doc: Doc, min_confidence: float) -> Counter[tuple[str, bool]]:
    """Of quotes and events, by relation and by whether a network keeps them."""
    return Counter((tie.relation, tie.is_sure) for tie in _ties(doc, min_confidence))


def character_network(part: Doc | Span, *, min_confidence: float = 0.0) -> networkx.DiGraph:
    """The characters of a Doc, by id, and their ties in all of it or in a part such as a chapter.

    An edge counts the quotes that one `speaks_to` the other, and the realis events in which one `acts_on` the other.
    Its `weight` is their sum. Those with no tie are left out, and so is a quote or an event in which either
    character is less sure than `min_confidence`.
    """
    graph = networkx.DiGraph()
    for source, target, relation, is_kept in _ties(part, min_confidence):
        if is_kept:
            if not graph.has_edge(source.id, target.id):
                for end in (source, target):
                    traits = {"kind": end.kind, "gender": end.gender or "", "mentions": len(end.mentions)}
                    graph.add_node(end.id, label=end.name, **traits)
                graph.add_edge(source.id, target.id, speaks_to=0, acts_on=0, weight=0)
            graph[source.id][target.id][relation] += 1
            graph[source.id][target.id]["weight"] += 1
    return graph


def edge_rows(doc_id: str, doc: Doc, *, by_chapter: bool, min_confidence: float = 0.0) -> Iterator[dict[str, Any]]:
    """The heaviest first. What comes before the first chapter has none."""
    chapters = get_chapters(doc) if by_chapter else []
    for number, part in enumerate([doc[: chapters[0].start if chapters else len(doc)], *chapters]):
        graph = character_network(part, min_confidence=min_confidence)
        place = {"chapter": part.label_ or None, "chapter_number": number or None} if by_chapter else {}
        for source, target, counts in sorted(graph.edges(data=True), key=lambda edge: -edge[2]["weight"]):
            ends = {"source": graph.nodes[source]["label"], "target": graph.nodes[target]["label"]}
            yield {
                "format": FORMAT,
                "doc_id": doc_id,
                **ends,
                "source_id": source,
                "target_id": target,
                **counts,
                **place,
            }


def joined_networks(docs: Iterable[tuple[str, Doc]], min_confidence: float = 0.0) -> networkx.DiGraph:
    """One graph. With several documents, a node's key is its document's number and its character id, as in "2:14"."""
    graphs = []
    for doc_id, doc in docs:
        graphs.append(character_network(doc, min_confidence=min_confidence))
        networkx.set_node_attributes(graphs[-1], doc_id, "doc_id")
    if len(graphs) > 1:
        graphs = [networkx.union_all(graphs, rename=(f"{number}:" for number in range(1, len(graphs) + 1)))]
    graph = graphs[0] if graphs else networkx.DiGraph()
    graph.graph["format"] = FORMAT
    return graph
