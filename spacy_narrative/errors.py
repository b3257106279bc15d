"""The errors and warnings that the package raises on purpose."""

import logging
from pathlib import Path

logger = logging.getLogger("spacy_narrative")


class NarrativeError(ValueError):
    """A mistake that the user can mend. The message names the cause and the remedy."""


class InputError(NarrativeError):
    """A file or record that is missing, malformed, ambiguous or over a limit."""

    @classmethod
    def at(cls, source: str | Path, line: int | None, problem: str) -> "InputError":
        return cls(f"{source}: {problem}" if line is None else f"{source}, line {line}: {problem}")


class PipelineError(NarrativeError):
    """A pipeline that lacks what a component needs, or a setting that makes no sense."""


class ModelError(NarrativeError):
    """An encoder or weights that cannot be had, or that do not belong together."""


class DownloadError(ModelError):
    """An encoder that is not on this machine, and could not be fetched."""


class NarrativeWarning(UserWarning):
    """The result stands, but the user should know how it was reached."""


def check_option(setting: str, value: object, options: tuple[object, ...]) -> None:
    if value not in options:
        raise PipelineError(f"{setting} is {value!r}. Use one of: {', '.join(map(repr, options))}.")
