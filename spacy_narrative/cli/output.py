"""How commands speak: results to standard output or a file, and everything else to standard error."""

import atexit
import gc
import logging
import os
import sys
import warnings
from collections.abc import Callable, Iterable
from functools import wraps
from pathlib import Path
from typing import Any, ParamSpec

import typer

from ..errors import InputError, NarrativeError, NarrativeWarning, logger
from ..formats.files import atomic
from ..formats.outputs import check_outside, check_outside_collections, check_spares, holds

P = ParamSpec("P")
_NOT_INPUTS = {"output", "texts", "text_column", "id_column", "encoding", "kinds", "row", "ray", "precision"}
_NOT_INPUTS |= {"phrase", "doc_id", "character", "role", "meta", "kind", "status", "date", "date_column"}
_OBJECTS_BETWEEN_SWEEPS = 50_000
"""With torch and a novel loaded, a full sweep for garbage takes a third of a second, and those at exit take one."""


def say(message: str) -> None:
    print(message, file=sys.stderr)


def _show_warning(message: Warning | str, *_: Any, **__: Any) -> None:
    say(f"Warning: {message}")


def _spare_inputs(arguments: dict[str, Any], *, is_step: bool, writes_collection: bool) -> None:
    """Refuse an --output that would replace what any other argument names. Every command passes through here."""
    output = arguments.get("output")
    for written in filter(None, (None if writes_collection else output, arguments.get("texts"))):
        check_outside_collections(Path(written))
    if output is None:
        return
    values = [value for name, value in arguments.items() if name not in _NOT_INPUTS]
    named = [each for value in values for each in (value if isinstance(value, list | tuple) else [value])]
    inputs = [Path(each) for each in named if isinstance(each, Path | str) and each]
    # A saved pipeline and a folder of weights are read as a whole, but a user's results may lie beside them.
    models = [path for path in inputs if os.path.isfile(path / "meta.json")]
    parts = [file for path in models for file in path.rglob("*") if file.parent != path or _is_model_part(file)]
    check_spares(Path(output), [*inputs, *parts])
    if is_step:  # it finds corpora, and the files of a folder, by itself
        from ..datasets.locate import data_folders

        check_spares(Path(output), data_folders())
        check_outside(Path(output), [*inputs, *data_folders()])


def _is_model_part(file: Path) -> bool:
    return file.name == "meta.json" or file.suffix in ("", ".cfg", ".safetensors")


def friendly(command: Callable[P, None], *, is_step: bool = False) -> Callable[P, None]:
    """Turn a user's mistake into one message and a non-zero status."""

    @wraps(command)
    def run(*args: P.args, **kwargs: P.kwargs) -> None:
        handler = logging.StreamHandler(sys.stderr)
        logger.addHandler(handler)
        thresholds = gc.get_threshold()
        gc.set_threshold(_OBJECTS_BETWEEN_SWEEPS)
        atexit.register(gc.freeze)
        if hasattr(sys.stdout, "reconfigure"):
            sys.stdout.reconfigure(encoding="utf-8")
        try:
            with warnings.catch_warnings():
                warnings.simplefilter("always", NarrativeWarning)
                warnings.showwarning = _show_warning
                _spare_inputs(kwargs, is_step=is_step, writes_collection=command.__name__ == "index")
                command(*args, **kwargs)
                sys.stdout.flush()
        except BrokenPipeError:  # the reader, such as `head`, has seen enough
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            raise typer.Exit(1) from None
        except NarrativeError as error:
            say(f"Error: {error}")
            raise typer.Exit(1) from None
        except OSError as error:
            say(f"Error: {error}. Check the path, its permissions and the room on the disk.")
            raise typer.Exit(1) from None
        finally:
            logger.removeHandler(handler)
            gc.set_threshold(*thresholds)

    return run


def check_texts_folder(texts: Path | None, paths: Iterable[Path]) -> None:
    if texts is not None and texts.exists() and not texts.is_dir():
        raise InputError.at(texts, None, "is a file. Give --texts a folder.")
    for path in paths:
        if texts is not None and path.is_dir() and holds(path, texts):
            problem = f"lies in the input {path}, where its texts would be read as documents. Choose another folder."
            raise InputError.at(texts, None, problem)


def check_output(output: Path | None) -> None:
    """Refuse at once an output that could not be written after the work."""
    if output is None:
        return
    if output.is_dir():
        raise InputError.at(output, None, "is a folder. Choose another name for the output.")
    folder = next(parent for parent in output.absolute().parents if parent.exists())
    if not output.exists() and not (folder.is_dir() and os.access(folder, os.W_OK)):
        raise InputError.at(output, None, f"cannot be made in {folder}. Choose another place.")


def emit(lines: Iterable[str], output: Path | None) -> None:
    if output is None:
        sys.stdout.writelines(lines)
        return
    with atomic(output) as draft, draft.open("w", encoding="utf-8", newline="") as file:
        file.writelines(lines)
