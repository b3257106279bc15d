"""Who speaks to whom, and who acts on whom."""

from collections.abc import Iterable, Iterator
from typing import Any

import networkx
from spacy.tokens import Doc, Span

from ..annotations.views import Character, get_chapters, get_character, get_events, get_quotes
from ..formats.exported import FORMAT


def _with_members(spans: tuple[Span, ...]) -> list[Character]:
    found = filter(None, map(get_character, spans))
    return list(dict.fromkeys(member for character in found for member in character.members or (character,)))


def _ties(part: Doc | Span) -> Iterator[tuple[Character, Character, str]]:
    for quote in get_quotes(part):
        if speaker := quote.speaker:
            yield from ((speaker, addressee, "speaks_to") for addressee in quote.addressees)
    for event in get_events(part):
        if event.realis and (agents := _with_members(event.agents)):
            patients = _with_members(event.patients)
            yield from ((agent, patient, "acts_on") for agent in agents for patient in patients)


def character_network(part: Doc | Span) -> networkx.DiGraph:
    """The characters of a Doc, by id, and their ties in all of it or in a part such as a chapter.

    An edge counts the quotes that one `speaks_to` the other, and the realis events in which one `acts_on` the other.
    Its `weight` is their sum. Those with no tie are left out.
    """
    graph = networkx.DiGraph()
    for source, target, relation in _ties(part):
        if source != target:
            if not graph.has_edge(source.id, target.id):
                for end in (source, target):
                    traits = {"kind": end.kind, "gender": end.gender or "", "mentions": len(end.mentions)}
                    graph.add_node(end.id, label=end.name, **traits)
                graph.add_edge(source.id, target.id, speaks_to=0, acts_on=0, weight=0)
            graph[source.id][target.id][relation] += 1
            graph[source.id][target.id]["weight"] += 1
    return graph


def edge_rows(doc_id: str, doc: Doc, *, by_chapter: bool) -> Iterator[dict[str, Any]]:
    """The heaviest first. What comes before the first chapter has none."""
    chapters = get_chapters(doc) if by_chapter else []
    for number, part in enumerate([doc[: chapters[0].start if chapters else len(doc)], *chapters]):
        graph = character_network(part)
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


def joined_networks(docs: Iterable[tuple[str, Doc]]) -> networkx.DiGraph:
    """One graph. With several documents, a node's key is its document's number and its character id, as in "2:14"."""
    graphs = []
    for doc_id, doc in docs:
        graphs.append(character_network(doc))
        networkx.set_node_attributes(graphs[-1], doc_id, "doc_id")
    if len(graphs) > 1:
        graphs = [networkx.union_all(graphs, rename=(f"{number}:" for number in range(1, len(graphs) + 1)))]
    graph = graphs[0] if graphs else networkx.DiGraph()
    graph.graph["format"] = FORMAT
    return graph
