"""The reader as a thinc model: windows of words in, an analysis of each word out."""

from collections.abc import Iterator, Sequence
from itertools import accumulate, chain, islice, pairwise
from typing import Any, NamedTuple

import numpy
import torch
from spacy.language import Language
from spacy.scorer import PRFScore
from thinc.api import Model
from tokenizers import Tokenizer

from ..errors import PipelineError
from ..extraction.events.read_text import Reading, ReadText
from ..extraction.events.reading import ROLES, Analysis, Window, sentence_starts, windows_of
from ..extraction.events.tree_inputs import ATTACHMENTS, FEATURES
from ..extraction.events.verdicts import CIRCUMSTANCES, MARKS, GrammarRealis
from ..extraction.parsing.paragraphs import Unread, lexicon_of
from ..extraction.text.adopting import WORD_ANNOTATIONS
from ..extraction.text.layout import layout_of
from ..extraction.text.passages import assemble, in_sentence_case
from ..lang.en import word_set
from ..nn.deberta import Deberta
from ..nn.event_heads import EventHeads, EventScores
from ..nn.precision import at_precision
from ..nn.reader import UNLABELLED, Reader, Scores, Targets
from ..nn.tree_encoder import TreeEncoder
from ..nn.word_encoder import WordEncoder, WordPieces
from . import hub, runtime
from .event_heads import EventSample, Verdicts, predicate_tensors, score_heads
from .extracting import Judged, Options, ReadDraft
from .sharing import Shared
from .trees import best_heads
from .vectors import Need, Vectors
from .wrapping import TorchModel, architecture, module_of

# Saved weights rely on these, and on their order.
_TAGS = """CC CD DT EX FW IN JJ JJR JJS LS MD NN NNP NNPS NNS PDT POS PRP PRP$ RB RBR RBS RP SYM TO UH VB VBD VBG VBN
    VBP VBZ WDT WP WP$ WRB , . : `` '' $ -LRB- -RRB- HYPH NFP ADD AFX GW"""
_POS = "ADJ ADP ADV AUX CCONJ DET INTJ NOUN NUM PART PRON PROPN PUNCT SCONJ SYM VERB X"
_TYPES = "none abstract animal event object organization person place plant substance time"
_LABELS = """acl acl:relcl advcl advcl:relcl advmod amod appos aux aux:pass case cc cc:preconj ccomp compound
    compound:prt conj cop csubj csubj:outer csubj:pass dep det det:predet discourse dislocated expl fixed flat goeswith
    iobj list mark nmod nmod:desc nmod:poss nmod:unmarked nsubj nsubj:outer nsubj:pass nummod obj obl obl:agent
    obl:unmarked orphan parataxis punct reparandum root vocative xcomp"""
_CLASSES = {
    name: sorted(word_set(names))
    for name, names in {"tag": _TAGS, "pos": _POS, "type": _TYPES, "label": _LABELS}.items()
}
_NUMBERS = {name: {value: i for i, value in enumerate(values)} for name, values in _CLASSES.items()}
_MOST_PIECES = 8


class Labelled(NamedTuple):
    window: Window
    gold: Analysis


@torch.inference_mode(False)  # it is loaded once, and may be trained through later
def _load_base(name: str, frozen: int, precision: str, device: torch.device) -> Deberta:
    return at_precision(Deberta(hub.load_deberta(name, device), frozen), precision)


def _pieces(tokenizer: Tokenizer, word: str) -> list[int]:
    """Spacing is taken from the word alone, so that a treebank's tokens read as running text does."""
    is_attached = not word[:1].isalnum() or word.lower() == "n't"
    form = "▁" * (not is_attached) + "▁".join(tokenizer.normalizer.normalize_str(word[:100]).split())
    ids = [piece.id for piece in tokenizer.model.tokenize(form)] or [tokenizer.token_to_id("[UNK]")]
    return ids[:-1][: _MOST_PIECES - 1] + ids[-1:]


def _word_pieces(tokenizer: Tokenizer, windows: Sequence[Window]) -> list[WordPieces]:
    known = {word: _pieces(tokenizer, word) for word in {word for window in windows for word in window.words}}
    (opening, closing), found = tokenizer.encode("").ids, []
    for window in windows:
        words = [known[word] for word in window.words]
        are_quoted = [is_quoted for pieces, is_quoted in zip(words, window.are_quoted) for _ in pieces]
        edges = [(start, end - 1) for start, end in pairwise(accumulate(map(len, words), initial=1))]
        found.append(WordPieces([opening, *chain.from_iterable(words), closing], [False, *are_quoted, False], edges))
    return found


def _targets(gold: Analysis, device: torch.device) -> Targets:
    named = {"tag": gold.tags, "pos": gold.pos, "type": gold.types, "label": gold.labels}
    columns = {name: [_NUMBERS[name].get(value, UNLABELLED) for value in values] for name, values in named.items()}
    columns |= {"head": [i + step for i, step in enumerate(gold.heads)], "realis": list(map(round, gold.realis))}
    classes = {name: torch.tensor(values, device=device) for name, values in columns.items() if values}
    if not gold.roles:
        return Targets(classes)
    verbs = [i for i, pos in enumerate(gold.pos) if pos == "VERB"]
    roles = torch.zeros(len(ROLES), len(verbs), len(gold.pos), device=device)
    for row, verb in enumerate(verbs):
        for role, step in gold.roles[verb]:
            roles[ROLES.index(role), row, verb + step] = 1
    return Targets(classes, torch.tensor(verbs, dtype=torch.long, device=device), roles)


def _decoded(reader: Reader, window: Window, scores: Scores) -> Analysis:
    """First the sentences, and then a tree and roles within each."""

    def best(name: str, logits: torch.Tensor) -> list[str]:
        return [_CLASSES[name][i] for i in logits.argmax(1).tolist()]

    tags, pos, types = (best(name, scores.classes[name]) for name in ("tag", "pos", "type"))
    arcs, words = scores.classes["head"].cpu().numpy(), numpy.arange(len(tags))
    starts = sentence_starts(window, pos, arcs.argmax(axis=1))
    heads = numpy.concatenate([best_heads(arcs[i:j, i:j]) + i for i, j in pairwise([*starts, len(tags)])])
    labels = best("label", reader.label_scores(scores, torch.from_numpy(heads).to(scores.roles.device)))
    roles: list[list[tuple[str, int]]] = [[] for _ in heads]
    logits, sentences = scores.roles.cpu().numpy(), numpy.searchsorted(starts, words, side="right")
    for verb, word in numpy.argwhere(logits.max(axis=0) > 0).tolist():
        if word != verb and sentences[word] == sentences[verb]:
            roles[verb].append((ROLES[logits[:, verb, word].argmax()], word - verb))
    realis = scores.classes["realis"][:, 0].sigmoid().tolist()
    return Analysis(tags, pos, (heads - words).tolist(), labels, roles, types, realis)


class ReaderModel(TorchModel):
    """An `EventModel`. As a thinc model, it maps `Labelled` windows or `EventSample`s to their loss."""

    parses = True

    def __init__(self, module: Reader, encoder: str, frozen: int, encoder_name: str) -> None:
        super().__init__(module, self.collate, encoder_name=encoder_name)
        self._published, self._frozen = encoder, frozen
        self._base, self._tokenizer = Shared(_load_base), Shared(hub.load_tokenizer)

    def collate(self, batch: Sequence[Any], is_train: bool = False) -> tuple[Any, ...]:
        if isinstance(batch[0], EventSample):
            truth = (self.tensor(numpy.concatenate(parts)) for parts in zip(*(sample.truth for sample in batch)))
            return "events", predicate_tensors(self, batch), EventScores(*truth)
        pieces = _word_pieces(self._tokenizer(self._published), [window for window, _ in batch])
        base = self._base(self._published, self._frozen, "float32", self.device)
        return "words", base, pieces, [_targets(gold, self.device) for _, gold in batch]

    def analyse(self, windows: Sequence[Window], precision: str) -> Iterator[tuple[Analysis, numpy.ndarray]]:
        """Each window's analysis, and its states: (words, twice the encoder's width)."""
        reader, base = self.at(precision), self._base(self._published, self._frozen, precision, self.device)
        pieces = _word_pieces(self._tokenizer(self._published), windows)

        def forward(batch: list[int]) -> Iterator[tuple[Analysis, numpy.ndarray]]:
            for i, scores in zip(batch, reader.read(base, [pieces[i] for i in batch])):
                yield _decoded(reader, windows[i], scores), scores.states.half().cpu().numpy()

        return runtime.run(forward, range(len(windows)), precision, lambda i: len(pieces[i].ids))

    def read(self, nlp: Language, texts: Sequence[Unread], options: Options, states: bool) -> list[Reading | None]:
        layouts, lexicon = [layout_of(text.doc) for text in texts], lexicon_of(nlp)
        windows = [
            list(windows_of(layout, in_sentence_case(layout, lexicon)[0], text.starts))
            for text, layout in zip(texts, layouts)
        ]
        precision = runtime.precision_of(self._published, options.precision, options.int8_by_default, self.device)
        analysed, readings = self.analyse(list(chain.from_iterable(windows)), precision), list[Reading | None]()
        states = states or module_of(self).events is not None
        for text, layout, parts in zip(texts, layouts, windows):
            whole, width = Analysis(), 2 * len(module_of(self).encoder.quoted)
            table = numpy.empty((len(layout.words), width), numpy.float16) if states else None
            for window, (analysis, rows) in zip(parts, islice(analysed, len(parts))):
                if table is not None:
                    table[len(whole.tags) : len(whole.tags) + len(rows)] = rows
                whole.extend(analysis, continues=window.continues)
            readings.append(reading := Reading(layout, parts, whole, table) if parts else None)
            if text.needs_parse:
                reading.give_parse(text.doc, nlp) if reading else assemble(text.doc, [], (*WORD_ANNOTATIONS, "DEP"))
        return readings

    def needs(self, draft: ReadDraft, options: Options) -> list[Need]:
        return []

    def judge(self, draft: ReadDraft, vectors: Vectors, options: Options) -> Judged:
        assert draft.reading is not None, "a text with no words is not judged"
        text = ReadText(draft.text, draft.reading, draft.nlp, options.implied_roles)
        found = list(text.candidates(options.kinds))
        estimates = [draft.reading.analysis.realis[token.i] for token, _ in found]
        if found and module_of(self).events is not None:
            assert draft.reading.states is not None
            verdicts = Verdicts(self, text.status, draft.reading.states, [token for token, _ in found])
            estimates, text.record.verdicts = verdicts.realis, verdicts
        else:
            overrule = GrammarRealis(text.status, text.record.claims)
            estimates = [overrule(*candidate, estimate) for candidate, estimate in zip(found, estimates)]
        probabilities = [0.0 if text.status.negated(token) else p for (token, _), p in zip(found, estimates)]
        return Judged(found, probabilities, text.record)

    def samples(self, draft: ReadDraft, vectors: Vectors, options: Options, triggers: set[int]) -> list[Labelled]:
        truth = (float(draft.text.offset(token) in triggers) for token in draft.text.doc)
        windows = draft.reading.windows if draft.reading else []
        return [Labelled(window, Analysis(realis=list(islice(truth, len(window.words))))) for window in windows]

    def learn(self, samples: Sequence[Labelled | EventSample]) -> float:
        loss, backprop = self.begin_update(samples)
        backprop(self.ops.asarray1f([1.0]))
        return float(loss[0])

    def score(self, samples: Sequence[Any]) -> dict[str, float]:
        if isinstance(samples[0], EventSample):
            return score_heads(self, samples)
        realis, roles, arcs = PRFScore(), PRFScore(), PRFScore()
        for (_, gold), (guess, _) in zip(samples, self.analyse([window for window, _ in samples], "float32")):
            if gold.realis:
                realis.score_set(*({i for i, p in enumerate(side.realis) if p >= 0.5} for side in (guess, gold)))
            if gold.heads:
                roles.score_set(_roles_at_gold_verbs(guess, gold), _roles_at_gold_verbs(gold, gold))
                arcs.score_set(*(set(enumerate(zip(side.heads, side.labels))) for side in (guess, gold)))
        found = {"realis_p": realis.precision, "realis_r": realis.recall, "realis_f": realis.fscore}
        return {**found, "role_f": roles.fscore, "attachment": arcs.fscore}


def _roles_at_gold_verbs(analysis: Analysis, gold: Analysis) -> set[tuple[int, str, int]]:
    return {(i, *role) for i, roles in enumerate(analysis.roles) if gold.pos[i] == "VERB" for role in roles}


@architecture("spacy_narrative.Reader.v1")
def build_reader(
    encoder: str = hub.READER_ENCODER,
    layers: int = 10,
    frozen_layers: int = 2,
    dropout: float = 0.1,
    event_width: int = 0,
) -> Model:
    """Tags, a dependency tree, roles, types of entity and realis, from one fine-tuned DeBERTa-v3.

    layers: how many of the encoder's are used. The embeddings and the first `frozen_layers` are not trained.
    event_width: that of the heads for status, factuality, times, places and causes. With 0, rules give those.
    """
    checkpoint = hub.load_deberta(encoder, torch.device("cpu"))
    if not 0 <= frozen_layers < layers <= (depth := checkpoint.config["num_hidden_layers"]):
        raise PipelineError(f"{encoder} has {depth} layers. Set layers to at most that, and frozen_layers to less.")
    words = WordEncoder(checkpoint, range(frozen_layers, layers), dropout)
    sizes = {name: len(values) for name, values in _CLASSES.items()}
    labels = sizes.pop("label")
    module = Reader(words, classes=sizes, labels=labels, roles=len(ROLES), dropout=dropout)
    if event_width:
        tree = TreeEncoder(2 * len(words.quoted), FEATURES, event_width, 2 * dropout)
        counts = {"marks": len(MARKS), "attachments": ATTACHMENTS, "circumstances": len(CIRCUMSTANCES)}
        module.events = EventHeads(tree, **counts, dropout=2 * dropout)
    return ReaderModel(module, encoder, frozen_layers, f"{hub.repository(encoder)} ({layers} layers)")
