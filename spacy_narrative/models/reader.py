"""The reader as a thinc model: windows of words in, an analysis of each word out."""

import json
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import accumulate
from typing import Any, NamedTuple

import numpy
import torch
from safetensors import SafetensorError, safe_open
from thinc.api import Model, get_torch_default_device
from tokenizers import Tokenizer

from ..errors import ModelError, PipelineError
from ..extraction.events.reading import ROLES, Analysis, Window
from ..extraction.text.vocabulary import word_set
from ..nn.reader import UNLABELLED, Reader, Scores, Targets
from ..nn.word_encoder import FrozenBase, Packed, Stored, WordEncoder
from . import hub
from .sharing import Shared
from .trees import best_heads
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
_WORDS_AT_ONCE = 600
_MOST_PIECES = 8


class Labelled(NamedTuple):
    window: Window
    gold: Analysis


@contextmanager
def _published(name: str, device: torch.device) -> Iterator[tuple[dict[str, Any], Stored]]:
    """The encoder's config and tensors. They are read directly, as importing transformers takes seconds."""
    folder = hub.model_folder(name)
    try:
        config = json.loads((folder / "config.json").read_bytes())
        if config["model_type"] != "deberta-v2" or not config.get("share_att_key"):
            raise ModelError(f"The reader is built on DeBERTa-v3, and {name!r} is not. Use {hub.READER_ENCODER!r}.")
        with safe_open(folder / "model.safetensors", "pt") as file:
            prefix = "deberta." * any(key.startswith("deberta.") for key in file.keys())  # noqa: SIM118
            yield config, lambda key: file.get_tensor(prefix + key).to(device, torch.float32)
    except (OSError, KeyError, json.JSONDecodeError, SafetensorError) as error:
        raise ModelError(f"The encoder {name!r} did not load ({error!r}). Get it again.") from error


@torch.inference_mode(False)  # it is loaded once, and may be trained through later
def _load_base(name: str, frozen: int, device: torch.device) -> FrozenBase:
    with _published(name, device) as (config, stored):
        return FrozenBase(config, stored, frozen)


def _load_tokenizer(name: str) -> Tokenizer:
    try:
        return Tokenizer.from_file(str(hub.model_folder(name) / "tokenizer.json"))
    except Exception as error:  # the library raises no narrower class
        raise ModelError(f"The encoder {name!r} has no whole tokenizer.json. Get it again.") from error


def _pieces(tokenizer: Tokenizer, word: str) -> list[int]:
    """Spacing is taken from the word alone, so that a treebank's tokens read as running text does."""
    is_attached = not word[:1].isalnum() or word.lower() == "n't"
    form = "▁" * (not is_attached) + "▁".join(tokenizer.normalizer.normalize_str(word[:100]).split())
    ids = [piece.id for piece in tokenizer.model.tokenize(form)] or [tokenizer.token_to_id("[UNK]")]
    return ids[:-1][: _MOST_PIECES - 1] + ids[-1:]


class _Inputs:
    """Turns windows into tensors, and holds the part of the encoder that is not trained."""

    def __init__(self, encoder: str, frozen: int) -> None:
        self.encoder, self.frozen = encoder, frozen
        self._base, self._tokenizer = Shared(_load_base), Shared(_load_tokenizer)

    def pack(self, windows: Sequence[Window]) -> tuple[FrozenBase, Packed]:
        tokenizer, device = self._tokenizer(self.encoder), get_torch_default_device()
        known = {word: _pieces(tokenizer, word) for word in {word for window in windows for word in window.words}}
        opening, closing = tokenizer.encode("").ids
        ids, is_quoted, edges, ends = list[int](), list[bool](), [], [0]
        for window in windows:
            ids.append(opening)
            is_quoted.append(False)
            for word, quoted in zip(*window):
                edges.append((len(ids), len(ids) + len(known[word]) - 1))
                ids += known[word]
                is_quoted += [quoted] * len(known[word])
            ids.append(closing)
            is_quoted.append(False)
            ends.append(len(ids))
        pieces, quotes, words = (torch.tensor(values, device=device) for values in (ids, is_quoted, edges))
        packed = Packed(pieces, quotes, numpy.diff(ends).tolist(), words, [len(window.words) for window in windows])
        return self._base(self.encoder, self.frozen, device), packed

    def __call__(self, batch: Sequence[Labelled], is_train: bool) -> tuple[Any, ...]:
        return *self.pack([window for window, _ in batch]), [_targets(gold) for _, gold in batch]


def _targets(gold: Analysis) -> Targets:
    device = get_torch_default_device()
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


class ReaderModel(TorchModel):
    """Its own output, from `Labelled` windows, is the training loss."""

    def __init__(self, module: Reader, inputs: _Inputs, encoder_name: str) -> None:
        super().__init__(module, inputs, encoder_name=encoder_name)
        self._inputs = inputs

    @property
    def state_width(self) -> int:
        return 2 * len(module_of(self).encoder.quoted)

    def read(self, windows: Sequence[Window], states: numpy.ndarray | None = None) -> Analysis:
        """The analysis of all their words, end to end. `states`, (words, state_width), is filled if it is given."""
        reader, analysis = module_of(self).eval(), Analysis()
        keys = [Window(tuple(window.words), tuple(window.are_quoted)) for window in windows]
        starts: dict[Window, list[int]] = {}
        for window, start in zip(keys, accumulate((len(window.words) for window in keys), initial=0)):
            starts.setdefault(window, []).append(start)
        distinct, found = list(starts), {}
        batches: dict[int, list[Window]] = {}
        for window, end in zip(distinct, accumulate(len(window.words) for window in distinct)):
            batches.setdefault(end // _WORDS_AT_ONCE, []).append(window)
        with torch.inference_mode():
            scores = (own for batch in batches.values() for own in reader.read(*self._inputs.pack(batch)))
            for window, own in zip(distinct, scores):
                found[window] = _decoded(reader, own)
                if states is not None:
                    for start in starts[window]:
                        states[start : start + len(window.words)] = own.states.half().cpu().numpy()
        for window in keys:
            analysis.extend(found[window])
        return analysis


def _decoded(reader: Reader, scores: Scores) -> Analysis:
    heads = best_heads(scores.classes["head"].cpu().numpy())
    logits = {**scores.classes, "label": reader.label_scores(scores, torch.from_numpy(heads).to(scores.roles.device))}
    best = {name: [values[i] for i in logits[name].argmax(1).tolist()] for name, values in _CLASSES.items()}
    roles: list[list[tuple[str, int]]] = [[] for _ in heads]
    likeliest, kinds = scores.roles.max(dim=0)
    for verb, word in (likeliest > 0).nonzero().tolist():
        roles[verb] += [(ROLES[kinds[verb, word]], word - verb)] if word != verb else []
    steps, realis = (heads - numpy.arange(len(heads))).tolist(), logits["realis"][:, 0].sigmoid().tolist()
    return Analysis(best["tag"], best["pos"], steps, best["label"], roles, best["type"], realis)


@architecture("spacy_narrative.Reader.v1")
def build_reader(
    encoder: str = hub.READER_ENCODER, layers: int = 10, frozen_layers: int = 2, dropout: float = 0.1
) -> Model:
    """Tags, a dependency tree, roles, types of entity and realis, from one fine-tuned DeBERTa-v3.

    layers: how many of the encoder's are used. The embeddings and the first `frozen_layers` are not trained.
    """
    if not (hub.model_folder(encoder) / "tokenizer.json").exists():
        raise ModelError(f"The encoder {encoder!r} has no tokenizer.json. Get it again.")
    with _published(encoder, torch.device("cpu")) as (config, stored):
        if not 0 <= frozen_layers < layers <= (depth := config["num_hidden_layers"]):
            raise PipelineError(f"{encoder} has {depth} layers. Set layers to at most that, and frozen_layers to less.")
        words = WordEncoder(config, stored, range(frozen_layers, layers), dropout)
    sizes = {name: len(values) for name, values in _CLASSES.items()}
    labels = sizes.pop("label")
    module = Reader(words, classes=sizes, labels=labels, roles=len(ROLES), dropout=dropout)
    return ReaderModel(module, _Inputs(encoder, frozen_layers), f"{hub.repository(encoder)} ({layers} layers)")
