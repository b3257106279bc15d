"""The base of the trainable components: where their weights come from, and how they are saved."""

from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any, Self

from spacy.language import Language
from spacy.pipeline import TrainablePipe
from spacy.training import Example
from spacy.util import registry
from thinc.api import Model, Optimizer, noop

from ..errors import ModelError, PipelineError
from ..models.weights import Weights, find_weights
from ..models.wrapping import module_of


class PretrainedPipe(TrainablePipe):
    """A component that runs only on trained weights.

    With no `model` in its config, it takes both architecture and weights from `pretrained`, at first use.
    With a `model`, it is to be trained, starting from `pretrained` if that is set.
    """

    model: Model
    components: tuple[str, ...]
    """Its own factory name, then those of other components whose weights it can take."""
    shipped: tuple[str, ...]
    """The names of its shipped weights, the default first."""

    def __init__(self, nlp: Language, name: str, *, model: Model | None, pretrained: str | None) -> None:
        super().__init__(nlp.vocab, noop() if model is None else model, name)
        self.nlp = nlp
        self.pretrained = pretrained or (self.shipped[0] if model is None else None)
        self.meta: dict[str, Any] = {}
        self.seen: set[int] = set()
        self.scorer = None

    def ready(self) -> Model:
        """The model, with its weights loaded."""
        if not self.meta:
            if self.pretrained is None:
                raise PipelineError(
                    f"{self.name} has a model in its config but no weights. Train it, or remove the model "
                    "from the config to use the shipped weights."
                )
            self._load(self._pretrained_weights(self.pretrained))
        return self.model

    @property
    def model_attrs(self) -> dict[str, Any]:
        """What the model reads. A corpus reader asks for that before training has given the model weights."""
        return (self.model if "config" in self.model.attrs else self.ready()).attrs

    def initialize(
        self, get_examples: Callable[[], Iterable[Example]] | None = None, *, nlp: Language | None = None
    ) -> None:
        """Prepare for training, from `pretrained` where that is set. Layers that it lacks start afresh."""
        if self.pretrained is None:
            self.meta = {"language": self.nlp.lang}
        else:
            self._load(self._pretrained_weights(self.pretrained), whole=False)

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
        self.ready()
        losses[self.name] = losses.get(self.name, 0.0) + self.learn(list(examples))
        if sgd:
            self.finish_update(sgd)
        return losses

    def learn(self, examples: list[Example]) -> float:
        """Add a batch's gradients to the model, and return its loss."""
        raise NotImplementedError

    def architecture_for(self, weights: Weights) -> dict[str, Any]:
        return dict(weights.meta["model"])

    def _pretrained_weights(self, name: str) -> Weights:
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
        if rebuild or "config" not in self.model.attrs:
            self.model = registry.resolve({"model": self.architecture_for(weights)})["model"]
        if weights.meta["encoder"] != (encoder := self.model.attrs.get("encoder_name")):
            raise ModelError(
                f"{origin} were trained on {weights.meta['encoder']}, but its model uses {encoder}. Use the "
                "same encoder, or train without `pretrained`."
            )
        module = module_of(self.model)
        wanted = module.state_dict()
        fitting = {name: tensor for name, tensor in weights.tensors.items() if name in wanted}
        clash = any(tensor.shape != wanted[name].shape for name, tensor in fitting.items())
        if clash or not fitting or (whole and len(fitting) < len(wanted)):
            raise ModelError(f"{origin} do not fit its model. Remove the model from the config, or train it.")
        module.load_state_dict(fitting, strict=False)
        self.meta, self.seen = dict(weights.meta), set(weights.seen)

    def weights(self) -> Weights:
        model = self.ready()
        described = {
            "component": self.components[0],
            "model": model.attrs["config"],
            "encoder": model.attrs.get("encoder_name"),
        }
        return Weights({**self.meta, **described}, dict(module_of(model).state_dict()), self.seen)

    def to_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> None:
        self.weights().to_disk(Path(path))

    def from_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> Self:
        self._load(Weights.from_disk(Path(path)), rebuild="config" not in self.model.attrs or bool(self.meta))
        return self

    def to_bytes(self, *, exclude: Iterable[str] = ()) -> bytes:
        return self.weights().to_bytes()

    def from_bytes(self, bytes_data: bytes, *, exclude: Iterable[str] = ()) -> Self:
        self._load(Weights.from_bytes(bytes_data), rebuild="config" not in self.model.attrs or bool(self.meta))
        return self
