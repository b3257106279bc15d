"""The base of the trainable components: where their weights come from, and how they are saved."""

import threading
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

from spacy.language import Language
from spacy.pipeline import TrainablePipe
from spacy.tokens import Doc
from spacy.training import Example
from spacy.util import registry
from thinc.api import Model, Optimizer, noop, use_ops

from ..errors import DownloadError, ModelError, PipelineError
from ..extraction.draft import Draft
from ..models import hub
from ..models.weights import FILES, Weights, find_weights
from ..models.wrapping import TorchModel, module_of
from .component import Component

_LOADING = threading.RLock()


def _encoders_in(config: Mapping[str, Any]) -> dict[str, str]:
    return {setting: name for setting, name in config.items() if setting.endswith("encoder") and isinstance(name, str)}


class PretrainedPipe(Component, TrainablePipe):
    """A component that runs only on trained weights.

    With no `model` in its config, it takes both architecture and weights from `pretrained`, at first use.
    With a `model`, it is to be trained, starting from `pretrained` if that is set.
    """

    model: Model
    components: tuple[str, ...]
    """Its own factory name, then those of other components whose weights it can take."""
    shipped: tuple[str, ...]
    """The names of its shipped weights, the default first."""
    light: str | None = None
    """Those that need no encoder."""
    stored_files = (*Component.stored_files, *FILES)

    def __init__(self, nlp: Language, name: str, *, model: Model | None = None, pretrained: str | None = None) -> None:
        if model is not None and not isinstance(model, TorchModel):
            raise PipelineError(f"The model of {name} is {model.name}. Use one of spacy_narrative's architectures.")
        TrainablePipe.__init__(self, nlp.vocab, noop() if model is None else model, name)
        Component.__init__(self, nlp, name)
        self.pretrained = pretrained or (self.shipped[0] if model is None else None)
        self.meta: dict[str, Any] = {}
        self.seen: set[int] = set()
        self.scorer = None
        self._weights_name: str | None = None

    def loaded(self) -> TorchModel:
        """The model, with its weights loaded."""
        if not self.meta:
            if self.pretrained is None:
                raise PipelineError(
                    f"{self.name} has a model in its config but no weights. Train it, or remove the model "
                    "from the config to use the shipped weights."
                )
            with _LOADING:
                if not self.meta:
                    self._load(self.pretrained_weights(self.pretrained))
                    self._weights_name = self.pretrained if self.pretrained in self.shipped else None
        return self.built

    @property
    def built(self) -> TorchModel:
        """The model, perhaps with no weights yet. A corpus reader asks what it reads before training starts."""
        return self.model if isinstance(self.model, TorchModel) else self.loaded()

    @property
    def weights_name(self) -> str:
        self.loaded()
        if self._weights_name is None:
            self._weights_name = self.weights().name_among(self.shipped)
        return self._weights_name

    def prepare(self, docs: Sequence[Doc]) -> list[Draft]:
        self.loaded()
        return super().prepare(docs)

    def initialize(
        self, get_examples: Callable[[], Iterable[Example]] | None = None, *, nlp: Language | None = None
    ) -> None:
        """Prepare for training, from `pretrained` where that is set. Layers that it lacks start afresh."""
        if self.pretrained is None:
            self.meta = {"language": self.nlp.lang}
        else:
            self._load(self.pretrained_weights(self.pretrained), whole=False)

    def update(
        self,
        examples: Iterable[Example],
        *,
        drop: float = 0.0,
        sgd: Optimizer | None = None,
        losses: dict[str, float] | None = None,
    ) -> dict[str, float]:
        """Learn from a batch. Dropout is a setting of each architecture, as `drop` cannot reach torch."""
        losses = {} if losses is None else losses
        self.loaded()
        self._weights_name = None
        losses[self.name] = losses.get(self.name, 0.0) + self.learn(list(examples))
        if sgd:
            self.finish_update(sgd)
        return losses

    def finish_update(self, sgd: Optimizer) -> None:
        super().finish_update(sgd)
        self.built.weights_changed()

    def learn(self, examples: list[Example]) -> float:
        """Add a batch's gradients to the model, and return its loss."""
        raise NotImplementedError

    def architecture_for(self, weights: Weights) -> dict[str, Any]:
        return dict(weights.meta["model"])

    def overrules_config(self, weights: Weights) -> bool:
        """Whether the weights' own architecture takes the place of the one in the config."""
        return False

    def pretrained_weights(self, name: str) -> Weights:
        return Weights.from_disk(find_weights(name, self.shipped, self.components))

    def _load(self, weights: Weights, *, whole: bool = True, rebuild: bool = False) -> None:
        origin = f"The weights for {self.name}" + (f" ({self.pretrained})" if self.pretrained else "")
        if weights.meta["component"] not in self.components:
            raise ModelError(f"{origin} belong to {weights.meta['component']}. Use {self.components[0]}'s own.")
        if weights.meta["language"] != self.nlp.lang:
            raise PipelineError(
                f"{origin} are for the language {weights.meta['language']!r}, and this pipeline's is "
                f"{self.nlp.lang!r}. Use an English pipeline, such as en_core_web_sm, with English weights."
            )
        model = self._model_for(weights, rebuild)
        if weights.meta["encoder"] != (encoder := model.encoder_name):
            raise ModelError(
                f"{origin} were trained on {weights.meta['encoder']}, but its model uses {encoder}. Use the "
                "same encoder, or train without `pretrained`."
            )
        module = module_of(model)
        wanted = module.state_dict()
        fitting = {name: tensor for name, tensor in weights.tensors.items() if name in wanted}
        clash = any(tensor.shape != wanted[name].shape for name, tensor in fitting.items())
        if clash or not fitting or (whole and len(fitting) < len(wanted)):
            raise ModelError(f"{origin} do not fit its model. Remove the model from the config, or train it.")
        module.load_state_dict(fitting, strict=False)
        model.weights_changed()
        self._weights_name = None
        self.model, self.seen, self.meta = model, set(weights.seen), dict(weights.meta)

    def _model_for(self, weights: Weights, rebuild: bool) -> TorchModel:
        """The config's model, or else the weights' own, on the revisions that they were trained on."""
        given = self.model if isinstance(self.model, TorchModel) and not rebuild else None
        config = self.architecture_for(weights) if given is None else given.config
        if given is not None and self.overrules_config(weights):
            given, config = None, weights.meta["model"]
        revisions = weights.meta.get("revisions", hub.FIRST_REVISIONS)
        pinned = config | {setting: hub.pinned(name, revisions) for setting, name in _encoders_in(config).items()}
        try:
            with use_ops(self.backend):
                model: TorchModel = (
                    given if given and pinned == config else registry.resolve({"model": pinned})["model"]
                )
        except DownloadError as error:
            if self.light is None:
                raise
            raise DownloadError(f'{error} The less accurate weights "{self.light}" need no encoder.') from error
        return model

    def weights(self) -> Weights:
        model = self.loaded()
        encoders = _encoders_in(model.config)
        described = {
            "component": self.components[0],
            "model": model.config | {setting: hub.repository(name) for setting, name in encoders.items()},
            "encoder": model.encoder_name,
            "revisions": hub.revisions_of(encoders.values()),
        }
        return Weights({**self.meta, **described}, dict(module_of(model).state_dict()), self.seen)

    def to_files(self) -> dict[str, bytes]:
        return super().to_files() | self.weights().to_files()

    def from_files(self, files: dict[str, bytes], origin: str) -> None:
        self._load(Weights.from_files(files, origin), rebuild=bool(self.meta))
        super().from_files(files, origin)
