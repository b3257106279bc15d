"""The names that the manual shows a user. Taking one away needs an upgrade step in the changelog."""

import inspect
from importlib.metadata import distribution

import pytest
import spacy
from spacy.tokens import Doc, Span, Token
from spacy.util import registry
from typer.main import get_command

import spacy_narrative
from spacy_narrative import Character, Collection, Event, Hit, Match, Question, Quote, Schema, Similar, Step
from spacy_narrative.cli.app import narrative

NAMES = (
    "Character Event NarrativeError NarrativeWarning make_story read_documents read_stories register_extensions render"
    " make_document get_story_vector Quote get_chapters get_character get_quotes get_ending_plausibility"
    " get_sentence_coherence get_story_coherence Collection Hit Match Schema Similar Step align"
    " read_docs correct review Question character_network sample_accuracy SampleAccuracy get_character_confidence"
    " Scene get_scenes get_timeline Differences differences Inference Passage RecurringCharacter"
    " Contradiction get_contradictions"
)
FUNCTIONS = {"make_story": "nlp story endings", "render": "docs title jupyter", "register_extensions": ""}
FUNCTIONS |= {
    "align": "left right",
    "differences": "left right",
    "read_docs": "path cast corrections",
    "correct": "doc corrections cast",
    "review": "docs count kind sample seed",
    "character_network": "part min_confidence",
    "sample_accuracy": "sample",
    "make_document": "nlp document",
    "read_documents": "paths text_column id_column encoding date_column",
    "read_stories": "path encoding all_or_no_labels",
}
ATTRIBUTES = {
    Event: """agents attention context_vector kind lemma negated object obliques passive patients predicate prep
        quoted realis subject to_dict vector time place complement source content weights characters
        context_weights status factuality time_rank date causes effects""",
    Character: "events mentions name roles to_dict id aliases kind members gender quotes",
    Quote: "span speaker addressees confidence addressee_confidence to_dict",
    Question: "kind span predicted alternatives confidence passage affects everywhere to_dict",
    Collection: """build add remove index to_disk from_disk search similar align schemas doc_ids titles events
        vectors hit text passages next_events missing_events characters""",
    Hit: "doc_id score event row context to_dict",
    spacy_narrative.Inference: "doc_id score event row context support after to_dict",
    spacy_narrative.Passage: "doc_id start end text score to_dict",
    spacy_narrative.RecurringCharacter: "name names documents is_named support events to_dict",
    spacy_narrative.Contradiction: "span earlier score to_dict",
    spacy_narrative.Differences: "left_only right_only moved characters matches to_dict",
    spacy_narrative.Scene: "span characters place time to_dict",
    Match: "left right score to_dict",
    Similar: "doc_id score events to_dict",
    Schema: "label steps stories support to_dict",
    Step: "label participants hits support examples to_dict",
}
EXTENSIONS = {
    Doc: """characters ending_explanation ending_label ending_scores endings events story_vector quotes chapters
        ending_plausibility story_coherence sentence_coherence timeline scenes contradictions""",
    Span: "events character character_confidence",
    Token: """narrative_context narrative_event narrative_extracted narrative_fixed_start narrative_mention
        narrative_sentence_vector narrative_vector""",
}
SETTINGS = {
    "event_extractor": "model pretrained kinds reparse implied_roles precision",
    "character_linker": "model pretrained cast corrections",
    "event_linker": "model pretrained",
    "verb_embedder": "encoder layer precision",
    "recontextualizer": "model pretrained",
    "ending_scorer": "model pretrained explain coherence continuity precision",
}
REGISTERED = {
    "architectures": {
        "ParseTriggers.v1": "buckets feature_width hidden_width dropout",
        "EncoderTriggers.v1": "encoder layer buckets feature_width hidden_width dropout",
        "Reader.v1": "encoder layers frozen_layers dropout event_width",
        "EventLinker.v1": "reader state_width width dropout",
        "AntecedentRanker.v1": "hidden_width dropout",
        "Linker.v1": "reader state_width width dropout",
        "ReContext.v1": "encoder layer unit heads head_width dropout reconstruction",
        "StoryAttention.v1": "encoder width reach dropout",
        "ContextScorer.v1": "base settings hidden_width dropout",
        "Story.v1": "encoder layer sentence_encoder width reach objective share dropout",
        "ReContextScorer.v1": """encoder layer unit heads head_width dropout hidden_width head aggregate
            max_combinations training_combinations read_story comparison_rank freeze_block share_events loss""",
        "Entailment.v1": "encoder rank adapted_layers",
        "Entailment.v2": "encoder rank adapted_layers sentence_encoder story_pieces",
        "Entailment.v3": "encoder rank adapted_layers sentence_encoder story_pieces",
        "EventComp.v1": "encoder layer unit average_verbs event_width hidden_width dropout product",
        "WordEventComp.v1": "vectors width verbs_only event_width hidden_width dropout",
        "SimilarityFeatures.v1": "vectors width groups",
        "ConditionalLSTM.v1": "vectors width hidden_width representation",
    },
    "readers": {
        "Stories.v1": "path cache precision",
        "Documents.v1": "path cache precision",
        "LitBank.v1": "task split cache",
        "LinkerLessons.v1": "part seed cache model_share",
        "EventSamples.v1": "split reader seed cache",
        "TimelineSamples.v1": "split reader seed cache",
        "LinkerDev.v1": "cache",
        "MCNC.v1": "path",
        "ReaderWindows.v1": "split seed litbank_dev",
    },
    "misc": {"Steps.v1": "path epochs batch_size multiple_of passages"},
}
READING = "--text-column --id-column --encoding"
PEOPLE = f"paths --output -o --cast --corrections --linker --pipeline {READING}"
FLAGS = {
    "download": "--encoders --no-encoders --vectors --large",
    "demo": "--scorer",
    "score": "file --scorer --output -o --explain --encoding --coherence --continuity --text-column",
    "compare": "first second --scorer --output -o --text-column --encoding --continuity",
    "evaluate": "file --scorer --output -o --controls --no-controls --pairs --encoding",
    "extract": """paths --output -o --vectors --characters --no-characters --kinds --events --precision --pipeline
        --processes -n --ray --restart --text-column --id-column --encoding --texts --linker --cast --corrections
        --timeline --no-timeline --date-column""",
    "render": """file --output -o --vectors --no-vectors --scorer --kinds --events --pipeline --text-column
        --id-column --encoding --linker --cast --corrections --coherence --continuity""",
    "cast": PEOPLE,
    "quotes": f"{PEOPLE} --min-confidence",
    "network": f"{PEOPLE} --by-chapter --min-confidence",
    "review": f"{PEOPLE} --count -k --sample --seed --kind",
    "accuracy": "sample --output -o",
    "index": f"paths --output -o --events --pipeline --processes -n --ray --restart --replace --date-column {READING}",
    "search": """collection phrase --event --count -k --character --role --realis --no-realis --meta --pipeline
        --status --date --min-score --context --output -o""",
    "passages": "collection query --count -k --meta --pipeline --output -o",
    "next-events": "collection story --count -k --pipeline --output -o --text-column --encoding",
    "missing-events": "collection story --count -k --pipeline --output -o --text-column --encoding",
    "characters": "collection --count -k --min-documents --output -o",
    "remove": "collection doc_ids",
    "differences": "left right --output -o --events --pipeline --text-column --encoding",
    "timeline": f"""paths --output -o --character --status --dated --date-column --kinds --cast --corrections
        --pipeline {READING}""",
    "similar": "collection doc_id --count -k --output -o",
    "align": "left right --output -o --events --pipeline --text-column --encoding",
    "schemas": "collection --count -k --min-support --output -o",
    "map": "collection --output -o --search --schemas --no-schemas --pipeline",
}


def arguments(function):
    return list(inspect.signature(function).parameters)


def test_names_and_their_arguments():
    assert set(spacy_narrative.__all__) == set(NAMES.split())
    for name, expected in FUNCTIONS.items():
        assert arguments(getattr(spacy_narrative, name)) == expected.split()


@pytest.mark.parametrize("view", ATTRIBUTES)
def test_attributes(view):
    names = {*dir(view), *getattr(view, "__dataclass_fields__", ())}
    assert {name for name in names if not name.startswith("_")} == set(ATTRIBUTES[view].split())


@pytest.mark.parametrize("owner", EXTENSIONS)
def test_extensions(owner):
    spacy_narrative.register_extensions()
    assert [name for name in EXTENSIONS[owner].split() if not owner.has_extension(name)] == []


def test_settings():
    nlp = spacy.blank("en")
    points = distribution("spacy_narrative").entry_points.select(group="spacy_factories")
    found = {point.name: set(nlp.get_factory_meta(point.name).default_config) for point in points}
    assert found == {name: set(settings.split()) for name, settings in SETTINGS.items()}


@pytest.mark.parametrize("kind", REGISTERED)
def test_registry_names_and_their_arguments(kind):
    points = distribution("spacy_narrative").entry_points.select(group=f"spacy_{kind}")
    found = {point.name: arguments(registry.get(kind, point.name)) for point in points}
    assert found == {f"spacy_narrative.{name}": own.split() for name, own in REGISTERED[kind].items()}


def test_commands_and_their_flags():
    commands = {name: command for name, command in get_command(narrative).commands.items() if not command.hidden}
    found = {
        name: {flag for option in command.params for flag in (*option.opts, *option.secondary_opts)}
        for name, command in commands.items()
    }
    assert found == {name: set(flags.split()) for name, flags in FLAGS.items()}
