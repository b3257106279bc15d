"""Saved readings: the DocBins that `extract` writes."""

import zlib
from collections.abc import Iterator
from pathlib import Path

from spacy.lang.en import English
from spacy.tokens import Doc, DocBin
from spacy.vocab import create_vocab

from .. import limits
from ..errors import InputError

DOCBIN = ".spacy"
_CHUNK = 2**16


def is_reading(path: Path) -> bool:
    return path.suffix.lower() == DOCBIN


def _check_size(data: bytes, path: Path) -> None:
    stream, size = zlib.decompressobj(), 0
    for start in range(0, len(data), _CHUNK):
        size += len(stream.decompress(data[start : start + _CHUNK]))
        limits.check_limit(
            f"{path}: its unpacked size",
            size,
            limits.allowed_expansion(len(data), limits.MAX_GZIP_BYTES),
            "Save the texts in parts.",
        )


def saved_docs(path: Path) -> Iterator[Doc]:
    try:
        _check_size(data := path.read_bytes(), path)
        yield from DocBin().from_bytes(data).get_docs(create_vocab("en", English.Defaults))
    except InputError:
        raise
    except (zlib.error, ValueError, KeyError, TypeError, IndexError, AssertionError):
        raise InputError.at(path, None, "is damaged, or is no saved reading. `extract -o F.spacy` makes one.") from None
    except OSError as error:
        raise InputError.at(path, None, f"cannot be read ({error.strerror}). Check the path.") from None
