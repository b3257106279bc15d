import numpy
import pytest
import spacy
from conftest import describe, pipeline
from hypothesis import given, settings
from hypothesis import strategies as st
from spacy.tokens import Doc, DocBin
from spacy.training import Example

from spacy_narrative import NarrativeError, NarrativeWarning
from spacy_narrative.errors import ModelError
from spacy_narrative.extraction.events.reading import LONGEST_SENTENCE, Analysis, windows_of
from spacy_narrative.extraction.events.universal import Tree, with_sentences_apart
from spacy_narrative.extraction.text.tidy import Tidy
from spacy_narrative.models import hub, reader
from spacy_narrative.models.trees import best_heads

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
    "He allegedly fled, and police sealed the road.": "flee(He, -)? seal(police, road)",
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
    assert " ".join(map(describe, linker(text)._.events)) == CASES[text]


@pytest.mark.parametrize("text, lemma, expected", PHRASES)
def test_time_place_complement_and_source(linker, text, lemma, expected):
    [record] = [event.to_dict() for event in linker(text)._.events if event.lemma == lemma]
    assert {name: record[name] and text[record[name]["start"] : record[name]["end"]] for name in expected} == expected


def test_becoming_is_realis_in_a_long_text_too(linker):
    become = linker("The queen walked slowly by the pond. " * 30 + "At dawn the frog became a prince.")._.events[-1]
    assert (become.lemma, become.realis) == ("become", True)


def test_no_clause_hangs_on_another_sentence():
    words, tags = ["she", "sat", ".", "he", "said", "he", "ran", ";", "she", "rose"], ["X", "X", ".", *["X"] * 7]
    heads, labels = [1, 3, -1, 1, 0, 1, -2, -3, 1, -5], ["ccomp" if i in (1, 6, 9) else "dep" for i in range(10)]
    roles = [[("agent", -4), ("agent", -1)] if i == 4 else [] for i in range(10)]
    parted = with_sentences_apart(Analysis(tags, ["X"] * 10, heads, labels, roles), words, [0] * 10)
    assert parted.roles[4] == [("agent", -1)]
    assert [(parted.heads[i], parted.labels[i]) for i in (1, 6, 9)] == [(0, "root"), (-2, "ccomp"), (-5, "parataxis")]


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


def test_without_its_encoder_only_the_default_gives_way(monkeypatch):
    def unreachable(name):
        raise ModelError(f"{name} could not be downloaded.")

    monkeypatch.setattr(hub, "model_folder", unreachable)
    for name in ("event_extractor", "character_linker"):
        with pytest.warns(NarrativeWarning, match='could not be downloaded.*uses "events"'):
            assert pipeline(name)("Ivo fell.")._.events[0].weights == "events"
    with pytest.raises(NarrativeError, match="could not be downloaded"):
        pipeline("event_extractor", event_extractor={"pretrained": "reader"})("Ivo fell.")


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
    nlp = spacy.blank("en")
    nlp.add_pipe("sentencizer")
    text = Tidy(nlp(" ".join(words)))
    assert [i for window in windows_of(text) for i in window] == list(range(len(text.doc)))
    assert all(len(window) <= LONGEST_SENTENCE for window in windows_of(text))


def reaches_a_root(heads, word):
    for _ in heads:
        word = heads[word]
    return heads[word] == word


@given(size=st.integers(1, 25), seed=st.integers(0, 10**6))
def test_any_scores_give_a_forest_which_conversion_keeps(size, seed):
    rng = numpy.random.default_rng(seed)
    heads = best_heads(rng.normal(size=(size, size))).tolist()
    assert all(reaches_a_root(heads, word) for word in range(size))
    labels = ["flat", "cop", "case", "mark", "conj", "cc", "fixed", "nsubj", "obl", "nsubj:outer"]
    tags, pos = ["IN", "VBG", "NNP"], reader._CLASSES["pos"]
    tags, pos, labels = (rng.choice(own, size).tolist() for own in (tags, pos, labels))
    steps = [head - word for word, head in enumerate(heads)]
    tree = Tree(["word"] * size, Analysis(tags, pos, steps, labels, types=["none"] * size))
    assert all(reaches_a_root(tree.heads, word) for word in range(size))
