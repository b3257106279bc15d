"""Torch modules as thinc models, and their registered architectures."""

import inspect
from collections.abc import Callable, Iterator, Sequence
from copy import deepcopy
from functools import partial, wraps
from itertools import chain
from typing import Any, ParamSpec

import numpy
import safetensors.torch
import torch
from spacy.util import registry
from thinc.api import ArgsKwargs, Model, Optimizer, PyTorchShim
from thinc.layers.pytorchwrapper import convert_pytorch_default_outputs, forward

from ..nn.precision import at_precision
from .contract import Choice, Featurizer, Unit
from .encoder import EncoderSpec
from .sharing import Shared, guard_forks

P = ParamSpec("P")
Collate = Callable[[Any, bool], tuple[Any, ...]]
"""Turns a model's input, and whether it is training, into the module's arguments."""
Fit = Callable[[Model, list[Choice], list[int]], None]


class _Shim(PyTorchShim):
    def predict(self, inputs: ArgsKwargs) -> Any:
        # thinc's own switches dropout back on afterwards, under any other thread that is predicting.
        self._model.eval()
        with torch.no_grad():
            return self._model(*inputs.args, **inputs.kwargs)

    def finish_update(self, optimizer: Optimizer) -> None:
        # thinc's own makes each weight a view of its last view. That chain fragments the heap, by megabytes a step.
        tensors = [(parameter, parameter.data) for parameter in self._model.parameters() if parameter.grad is not None]
        super().finish_update(optimizer)
        for parameter, tensor in tensors:
            parameter.data = tensor.copy_(parameter.data)


class TorchModel(Model):
    """A torch module, with what its component must know to feed it and to save it."""

    config: dict[str, Any]
    """The architecture and settings that build it again."""
    chooses, judges_alone = True, False
    """Whether an ending model learns to choose among endings, and whether to call each one right or wrong."""
    finds_conflicts = False
    """Whether it also learns which endings contradict their story."""
    precisions: tuple[str, ...] = ("float32",)
    precision = cpu_precision = "float32"
    """Those that its frozen layers can run at, the one that they do, and their default on a CPU."""

    def __init__(
        self,
        module: torch.nn.Module,
        collate: Collate,
        *,
        featurizer: Featurizer | None = None,
        encoder: EncoderSpec | None = None,
        encoder_name: str | None = None,
        fit: Fit | None = None,
    ) -> None:
        """`encoder_name` is what its weights are tied to. `fit` solves it at once, in place of gradient steps."""
        guard_forks()
        converters = {
            "convert_inputs": partial(_convert_inputs, collate),
            "convert_outputs": convert_pytorch_default_outputs,
        }
        shim = _Shim(module, serialize_model=_serialize, deserialize_model=_deserialize)
        super().__init__("pytorch", forward, attrs=converters, shims=[shim], dims={"nI": None, "nO": None})
        self._featurizer, self.encoder_name, self.fit = featurizer, encoder_name, fit
        self.encoder = encoder or (featurizer.encoder if featurizer else None)
        self.weights_changed()

    @property
    def device(self) -> torch.device:
        module = module_of(self)
        tensor: torch.Tensor = next(chain(module.parameters(), module.buffers()))
        return tensor.device

    def tensor(self, array: numpy.ndarray) -> torch.Tensor:
        return torch.from_numpy(array).to(self.device)

    def at(self, precision: str) -> Any:
        """The module, ready to predict. In int8 it is a copy, which is made once."""
        module = module_of(self).eval()
        return self._in_int8(module) if precision == "int8" else module

    def weights_changed(self) -> None:
        self._in_int8 = Shared(partial(_int8_copy))  # a new function, so that no earlier copy is found

    @property
    def featurizer(self) -> Featurizer:
        assert self._featurizer is not None, "only models that read whole sentences are asked"
        return self._featurizer

    def sentences_read(self, choice: Choice) -> Sequence[int]:
        """Those of the story that an ending model's scores rest on."""
        return range(len(choice.story))

    def next_sentences(self, story: list[Unit]) -> Iterator[tuple[Sequence[int], Choice]]:
        """Each sentence after the first as the ending of earlier ones, with their numbers."""
        return ((range(i), Choice(story[:i], [story[i]], i + 1 < len(story))) for i in range(1, len(story)))


wrap = TorchModel


def architecture(name: str) -> Callable[[Callable[P, Model]], Callable[P, TorchModel]]:
    """Register a builder, whose models then remember their config so that saved weights can rebuild them."""

    def register(build: Callable[P, Model]) -> Callable[P, TorchModel]:
        @wraps(build)
        def remembering(*args: P.args, **kwargs: P.kwargs) -> TorchModel:
            settings = inspect.signature(build).bind(*args, **kwargs)
            settings.apply_defaults()
            model = build(*args, **kwargs)
            assert isinstance(model, TorchModel)
            model.config = {"@architectures": name, **settings.arguments}
            return model

        registry.architectures.register(name, func=remembering)
        return remembering

    return register


def module_of(model: Model) -> Any:
    return model.shims[0]._model


def to_numpy(model: Model, array: Any) -> numpy.ndarray:
    return numpy.asarray(model.ops.to_numpy(array))


def _int8_copy(module: torch.nn.Module) -> torch.nn.Module:
    tensors = {id(tensor): tensor for tensor in chain(module.parameters(), module.buffers())}  # they need no copying
    return at_precision(deepcopy(module, tensors), "int8")


def _convert_inputs(collate: Collate, model: TorchModel, inputs: Any, is_train: bool) -> tuple[ArgsKwargs, Callable]:
    arguments = [
        model.tensor(argument) if isinstance(argument, numpy.ndarray) else argument
        for argument in collate(inputs, is_train)
    ]
    return ArgsKwargs(args=tuple(arguments), kwargs={}), lambda _: []


def _serialize(module: torch.nn.Module) -> bytes:
    return safetensors.torch.save(module.state_dict())


def _deserialize(module: torch.nn.Module, data: bytes, device: torch.device) -> torch.nn.Module:
    module.load_state_dict(safetensors.torch.load(data))
    return module.to(device)
