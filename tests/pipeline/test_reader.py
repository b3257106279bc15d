import networkx
import numpy
import pytest
import spacy
import torch
from conftest import pipeline, with_states
from hypothesis import given, settings
from hypothesis import strategies as st
from spacy.tokens import Doc, DocBin
from spacy.training import Example

from spacy_narrative import NarrativeError
from spacy_narrative.extraction.events.reading import LONGEST_SENTENCE, Analysis, windows_of
from spacy_narrative.extraction.events.universal import Tree
from spacy_narrative.extraction.parsing.paragraphs import run_by_paragraph
from spacy_narrative.extraction.text.layout import layout_of
from spacy_narrative.extraction.text.sentences import SentenceStarts
from spacy_narrative.models import hub, reader
from spacy_narrative.models.trees import best_heads
from spacy_narrative.pipeline.loading import base_pipeline

CASES = {
    "The cook peeled the onions, salted the broth and left.": "peel(cook, onions) salt(cook, broth) leave(cook, -)",
    "Oscar wanted to try brewing cider.": "want(Oscar, -) try(Oscar, -)? brew(Oscar, cider)?",
    "Village Baker Rescues Child From Flooded Cellar": "rescue(Baker, Child; from=Cellar)",
    "THE MILLER SOLD HIS DONKEY. HE BOUGHT A CART.": "sell(MILLER, DONKEY) buy(HE, CART)",
    "John orders fish. Mia swings the bat.": "order(John, fish) swing(Mia, bat)",
    "On the step sat a grey cat.": "sit(cat, -; on=step)",
    "Down the lane came two riders.": "come(riders, -; down=lane)",
    '"Fetch the rope!" said the mate.': 'fetch(-, rope)?" say(mate, -)',
    '"Never!" said the duke.': "say(duke, -)",
    "She did not find the path, and, losing heart, sat down.": "find(She, path)! lose(-, heart) sit down(She, -)",
    "She wavered not.": "waver(She, -)!",
    "The clerk allegedly forged the will.": "forge(clerk, will)?",
    "The minister has reportedly resigned.": "resign(minister, -)?",
    "According to the mayor, the firm dumped waste.": "dump(firm, waste; according to=mayor)?",
    "At dawn the frog became a prince.": "become(frog, -; at=dawn)",
}
PHRASES = [
    ("Last week the union met in Turin.", "meet", {"time": "Last week", "place": "Turin"}),
    ("The bridge opened on May 5, 2020.", "open", {"time": "May 5, 2020", "place": None}),
    ("Two days later she sailed to Malta.", "sail", {"time": "Two days later", "place": None}),
    ("They spoke in anger.", "speak", {"time": None, "place": None}),
    ("At dawn the frog became a prince.", "become", {"time": "dawn", "complement": "a prince"}),
    ("The club elected him president.", "elect", {"complement": "president"}),
    ("The news made him very sad.", "make", {"complement": "very sad"}),
    ("The pumpkin turned into a coach.", "turn", {"complement": "a coach"}),
    ("According to the mayor, the firm dumped waste.", "dump", {"source": "the mayor"}),
    ("The nurse said that the boy had fled.", "flee", {"source": "The nurse"}),
    ("The driver had ignored the signal, police said.", "ignore", {"source": "police"}),
    ("The nurse knew that the boy had fled.", "flee", {"source": None}),
]


@pytest.mark.parametrize("text", CASES)
def test_roles_and_status(linker, text):
    assert " ".join(map(with_states, linker(text)._.events)) == CASES[text]


@pytest.mark.parametrize("text, lemma, expected", PHRASES)
def test_time_place_complement_and_source(linker, text, lemma, expected):
    [record] = [event.to_dict() for event in linker(text)._.events if event.lemma == lemma]
    assert {name: record[name] and text[record[name]["start"] : record[name]["end"]] for name in expected} == expected


def test_becoming_is_realis_in_a_long_text_too(linker):
    become = linker("The queen walked slowly by the pond. " * 30 + "At dawn the frog became a prince.")._.events[-1]
    assert (become.lemma, become.realis) == ("become", True)


@pytest.mark.parametrize(
    "sentences",
    [
        ["She sat down.", "He said that he had run.", "Mme. Roland wept."],
        ['"Stop!" shouted Bram.', '"Why?" she asked.', '"I came.', 'I saw," he said.'],
        ["Oh!", "I forgot the key; I must go back."],
        ["the dog barked at the postman", "he ran away"],
    ],
)
def test_with_no_parser_the_reader_gives_sentences_and_a_parse(sentences):
    nlp = base_pipeline()
    nlp.add_pipe("event_extractor")
    [doc] = run_by_paragraph(nlp, [" ".join(sentences)])
    assert all(doc.has_annotation(name, require_complete=True) for name in ("TAG", "POS", "LEMMA", "DEP", "MORPH"))
    assert all([token.dep_ for token in sentence].count("ROOT") == 1 for sentence in doc.sents)
    assert [sentence.text for sentence in doc.sents] in ([sentences] if "." in doc.text else [sentences, [doc.text]])


def test_the_readers_parse_has_spacys_lemmas_and_labels(parser, linker):
    text = "The geese weren't flying to\nthe old mills, so let's leave them."
    ours, theirs = ([t for t in doc if not t.is_space] for doc in (linker(text), parser(text.replace("\n", " "))))
    assert [token.lemma_ for token in ours] == [token.lemma_ for token in theirs]
    assert [(t.dep_, t.head.text, t.morph) for t in ours[:4]] == [(t.dep_, t.head.text, t.morph) for t in theirs[:4]]


def test_the_threads_change_no_state(linker):
    before, found = torch.get_num_threads(), []
    for threads in (1, 2, 3):
        torch.set_num_threads(threads)
        drafts = linker.get_pipe("event_extractor").read(list(map(linker.make_doc, CASES)), replace=True, states=True)
        found.append(numpy.concatenate([draft.reading.states for draft in drafts]).tobytes())
        assert torch.get_num_threads() == threads
    torch.set_num_threads(before)
    assert len(set(found)) == 1


def test_content_survives_saving(linker):
    doc = linker("The nurse said that the boy had fled and hidden.")
    [restored] = DocBin().from_bytes(DocBin(docs=[doc], store_user_data=True).to_bytes()).get_docs(linker.vocab)
    say, flee, hide = restored._.events
    assert (say.content, flee.content, flee.realis, say.weights) == ((flee, hide), (), False, "reader")


def test_phrases_are_whole_and_headed_where_the_parse_is_wrong(linker):
    words = ["The", "old", "miller", "orders", "fresh", "fish", "."]
    deps = ["det", *["compound"] * 4, "ROOT", "punct"]
    doc = Doc(linker.vocab, words=words, heads=[5] * 7, deps=deps, pos=["NOUN"] * 7, tags=["NN"] * 7, lemmas=words)
    [event] = linker.get_pipe("event_extractor")(doc)._.events
    assert (repr(event), event.agents[0].root.text) == ("order(The old miller, fresh fish)", "miller")
    assert [token.dep_ for token in doc] == deps


def test_events_do_not_depend_on_the_batch(linker):
    texts = [*CASES, " ".join(CASES)]
    together = [[event.to_dict() for event in doc._.events] for doc in linker.pipe(texts)]
    assert together == [[event.to_dict() for event in linker(text)._.events] for text in texts]


def test_a_sentence_longer_than_any_window(linker):
    events = linker("Pia counted " + "one more sheep, " * 200 + "and then she slept.")._.events
    assert [(event.lemma, event.agents[0].text) for event in events] == [("count", "Pia"), ("sleep", "she")]


@pytest.mark.parametrize("name", ["event_extractor", "character_linker", "recontextualizer"])
def test_without_its_encoder_no_weaker_weights_stand_in(monkeypatch, name):
    def unreachable(*arguments, **options):
        raise OSError

    monkeypatch.setattr(hub, "model_folder", hub.model_folder.__wrapped__)
    monkeypatch.setattr(hub, "load_config", hub.load_config.__wrapped__)
    monkeypatch.setattr("huggingface_hub.snapshot_download", unreachable)
    with pytest.raises(NarrativeError, match="narrative download" + '.*"events"' * (name != "recontextualizer")):
        pipeline(name)("Ivo fell.")
    light = {"event_extractor": {"pretrained": "events"}, "character_linker": {"pretrained": "characters"}}
    assert pipeline(*light, **light)("Ivo fell.")._.events[0].weights == "events"


@pytest.mark.slow
def test_it_learns_a_users_triggers_and_is_renamed(parser):
    nlp = pipeline("event_extractor")
    extractor, doc = nlp.get_pipe("event_extractor"), parser("The rain fell on the roof.")
    extractor.kinds = ("verb", "noun")
    reference = doc.copy()
    reference.spans["events"] = [reference[5:6]]
    optimizer = extractor.create_optimizer()
    optimizer.learn_rate = 2e-4
    for _ in range(15):
        extractor.update([Example(doc, reference)], sgd=optimizer)
    [roof] = [event for event in nlp(doc.text)._.events if event.predicate.text == "roof"]
    assert roof.weights.startswith("custom-")


@settings(max_examples=20)
@given(st.lists(st.sampled_from(["Ann", "ran", ",", ".", "\n\n", "word " * 150]), min_size=1, max_size=12))
def test_each_word_is_in_one_bounded_window(words):
    layout = layout_of(spacy.blank("en")(" ".join(words)))
    windows = list(windows_of(layout, layout.words.forms, SentenceStarts()))
    assert [word for window in windows for word in window.words] == layout.words.forms
    assert all(len(window.words) <= LONGEST_SENTENCE for window in windows)


@given(size=st.integers(1, 12), seed=st.integers(0, 10**6))
def test_the_tree_is_the_best_with_one_root(size, seed):
    scores = numpy.random.default_rng(seed).normal(size=(size, size))
    graph = networkx.DiGraph()
    for (word, head), score in numpy.ndenumerate(scores):
        graph.add_edge(-1 if head == word else head, word, weight=score - 1000 * (head == word))
    best = networkx.maximum_spanning_arborescence(graph).size("weight") + 1000
    assert scores[range(size), best_heads(scores)].sum() == pytest.approx(best)


def reaches_a_root(heads, word):
    for _ in heads:
        word = heads[word]
    return heads[word] == word


@given(size=st.integers(1, 25), seed=st.integers(0, 10**6))
def test_any_scores_give_a_tree_which_conversion_keeps(size, seed):
    rng = numpy.random.default_rng(seed)
    heads = best_heads(rng.normal(size=(size, size))).tolist()
    assert all(reaches_a_root(heads, word) for word in range(size))
    labels = ["flat", "cop", "case", "mark", "conj", "cc", "fixed", "nsubj", "obl", "nsubj:outer"]
    tags, pos = ["IN", "VBG", "NNP"], reader._CLASSES["pos"]
    tags, pos, labels = (rng.choice(own, size).tolist() for own in (tags, pos, labels))
    steps = [head - word for word, head in enumerate(heads)]
    tree = Tree(["word"] * size, Analysis(tags, pos, steps, labels, types=["none"] * size))
    assert all(reaches_a_root(tree.heads, word) for word in range(size))
