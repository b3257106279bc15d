"""How commands speak: results to standard output or a file, and everything else to standard error."""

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

P = ParamSpec("P")


def say(message: str) -> None:
    print(message, file=sys.stderr)


def _show_warning(message: Warning | str, *_: Any, **__: Any) -> None:
    say(f"Warning: {message}")


def friendly(command: Callable[P, None]) -> Callable[P, None]:
    """Turn a user's mistake into one message and a non-zero status."""

    @wraps(command)
    def run(*args: P.args, **kwargs: P.kwargs) -> None:
        handler = logging.StreamHandler(sys.stderr)
        logger.addHandler(handler)
        if hasattr(sys.stdout, "reconfigure"):
            sys.stdout.reconfigure(encoding="utf-8")
        try:
            with warnings.catch_warnings():
                warnings.simplefilter("always", NarrativeWarning)
                warnings.showwarning = _show_warning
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

    return run


def check_output(output: Path | None, source: Path) -> None:
    """Refuse at once an output that could not be written after the work, or that would replace the input."""
    if output is None:
        return
    if output.is_dir() or output.resolve() == source.resolve():
        raise InputError.at(output, None, "is the input or a folder. Choose another name for the output.")
    folder = next(parent for parent in output.absolute().parents if parent.exists())
    if not output.exists() and not (folder.is_dir() and os.access(folder, os.W_OK)):
        raise InputError.at(output, None, f"cannot be made in {folder}. Choose another place.")


def emit(lines: Iterable[str], output: Path | None) -> None:
    if output is None:
        sys.stdout.writelines(lines)
        return
    with atomic(output) as draft, draft.open("w", encoding="utf-8", newline="") as file:
        file.writelines(lines)
