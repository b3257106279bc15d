"""Registering torch modules as thinc architectures."""

import inspect
from collections.abc import Callable
from functools import partial, wraps
from typing import Any, ParamSpec

import numpy
import safetensors.torch
import torch
from spacy.util import registry
from thinc.api import ArgsKwargs, Model, PyTorchWrapper_v3

P = ParamSpec("P")
Collate = Callable[[Any, bool], tuple[Any, ...]]
"""Turns a model's input, and whether it is training, into the module's arguments."""


def architecture(name: str) -> Callable[[Callable[P, Model]], Callable[P, Model]]:
    """Register a builder, whose models then remember their config so that saved weights can rebuild them."""

    def register(build: Callable[P, Model]) -> Callable[P, Model]:
        @wraps(build)
        def remembering(*args: P.args, **kwargs: P.kwargs) -> Model:
            settings = inspect.signature(build).bind(*args, **kwargs)
            settings.apply_defaults()
            model = build(*args, **kwargs)
            model.attrs["config"] = {"@architectures": name, **settings.arguments}
            return model

        registry.architectures.register(name, func=remembering)
        return remembering

    return register


def wrap(module: torch.nn.Module, collate: Collate, **attrs: Any) -> Model:
    model = PyTorchWrapper_v3(
        module,
        convert_inputs=partial(_convert_inputs, collate),
        serialize_model=_serialize,
        deserialize_model=_deserialize,
    )
    model.attrs.update(attrs)
    return model


def module_of(model: Model) -> Any:
    return model.shims[0]._model


def to_numpy(model: Model, array: Any) -> numpy.ndarray:
    return numpy.asarray(model.ops.to_numpy(array))


def _convert_inputs(collate: Collate, model: Model, inputs: Any, is_train: bool) -> tuple[ArgsKwargs, Callable]:
    device = next(iter(module_of(model).state_dict().values())).device
    arguments = [
        torch.from_numpy(argument).to(device) if isinstance(argument, numpy.ndarray) else argument
        for argument in collate(inputs, is_train)
    ]
    return ArgsKwargs(args=tuple(arguments), kwargs={}), lambda _: []


def _serialize(module: torch.nn.Module) -> bytes:
    return safetensors.torch.save(module.state_dict())


def _deserialize(module: torch.nn.Module, data: bytes, device: torch.device) -> torch.nn.Module:
    module.load_state_dict(safetensors.torch.load(data))
    return module.to(device)
