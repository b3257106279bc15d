"""From a path or standard input to text: gzip, encodings and byte-order marks."""

import atexit
import codecs
import gzip
import io
import re
import shutil
import sys
import tempfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache, partial
from pathlib import Path
from typing import IO

from .. import limits
from ..errors import InputError, logger

STDIN = Path("-")
_BLOCK = 2**20
_BOMS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF8, "utf-8-sig"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
# Latin letters, curly quotes and dashes in UTF-8: sequences that real Windows-1252 text does not hold.
_UTF8_SIGN = re.compile(rb"\xc3[\x80-\xbf]|\xe2\x80[\x80-\xbf]")


def source_name(path: Path) -> str:
    return "standard input" if path == STDIN else str(path)


@cache
def _spooled(path: Path) -> Path:
    """A copy on disk of a stream that can be read only once."""
    with tempfile.NamedTemporaryFile(delete=False) as copy:
        atexit.register(Path(copy.name).unlink, missing_ok=True)
        if path == STDIN:
            shutil.copyfileobj(sys.stdin.buffer, copy)
        else:
            with path.open("rb") as pipe:
                shutil.copyfileobj(pipe, copy)
    return Path(copy.name)


def on_disk(path: Path) -> Path:
    return _spooled(path) if path == STDIN or path.is_fifo() else path


@contextmanager
def open_bytes(path: Path) -> Iterator[IO[bytes]]:
    """Open a file for seekable reading, unpacking it first if it is a gzip."""
    name = source_name(path)
    try:
        file = on_disk(path).open("rb")
    except OSError as error:
        raise InputError.at(name, None, f"cannot be read ({error.strerror}). Check the path.") from None
    with file:
        is_gzip = file.read(2) == b"\x1f\x8b"
        allowed = limits.allowed_expansion(file.seek(0, io.SEEK_END), limits.MAX_GZIP_BYTES)
        file.seek(0)
        if not is_gzip:
            yield file
            return
        with gzip.GzipFile(fileobj=file) as packed, tempfile.TemporaryFile() as plain:
            try:
                while (block := packed.read(_BLOCK)) and plain.tell() <= allowed:
                    plain.write(block)
            except (gzip.BadGzipFile, EOFError, zlib.error) as error:
                raise InputError.at(name, None, f"is a damaged gzip ({error}). Get a fresh copy.") from None
            if plain.tell() > allowed:
                problem = f"expands past the limit of {allowed:,} bytes. If that is right, unpack it first."
                raise InputError.at(name, None, problem)
            plain.seek(0)
            yield plain


def _blocks(file: IO[bytes]) -> Iterator[bytes]:
    file.seek(0)
    return iter(partial(file.read, _BLOCK), b"")


def _first_bad_line(file: IO[bytes], encoding: str) -> int | None:
    decoder = codecs.getincrementaldecoder(encoding)()
    line = 1
    try:
        for block in _blocks(file):
            text = decoder.decode(block)
            if "\0" in text:
                return line + text[: text.index("\0")].count("\n")
            line += text.count("\n")
        decoder.decode(b"", final=True)
    except UnicodeDecodeError as error:
        return line + error.object[: error.start].count(b"\n")
    return None


def _detect_encoding(file: IO[bytes], name: str) -> str:
    head = next(_blocks(file), b"")[:4096]
    encoding = next((encoding for bom, encoding in _BOMS if head.startswith(bom)), "utf-8")
    if encoding == "utf-8" and head.count(0) > len(head) / 4:
        encoding = "utf-16-le" if head[1::2].count(0) > head[::2].count(0) else "utf-16-be"
    line = _first_bad_line(file, encoding)
    if line is None:
        return encoding
    could_be_windows = encoding == "utf-8" and not any(map(_UTF8_SIGN.search, _blocks(file)))
    if could_be_windows and _first_bad_line(file, "cp1252") is None:
        logger.warning("%s is not UTF-8; reading it as Windows-1252.", name)
        return "cp1252"
    raise InputError.at(
        name, line, "is not text in one encoding (UTF-8, UTF-16 or Windows-1252). Save the file as UTF-8."
    )


def decode(file: IO[bytes], name: str) -> IO[str]:
    """The file as text, with its line ends untouched so that offsets stay true."""
    encoding = _detect_encoding(file, name)
    file.seek(0)
    return io.TextIOWrapper(file, encoding=encoding, newline="")


def bounded_lines(text: IO[str], name: str) -> Iterator[str]:
    for number, line in enumerate(iter(partial(text.readline, limits.MAX_RECORD_CHARS + 1), ""), 1):
        if len(line) > limits.MAX_RECORD_CHARS:
            raise too_long(name, number)
        yield line


def read_whole(text: IO[str], name: str) -> str:
    whole = text.read(limits.MAX_RECORD_CHARS + 1)
    if len(whole) > limits.MAX_RECORD_CHARS:
        raise too_long(name, None)
    return whole


def too_long(name: str, line: int | None) -> InputError:
    problem = f"holds a record over the limit of {limits.MAX_RECORD_CHARS:,} characters. Split it."
    return InputError.at(name, line, problem)


def read_lines(path: Path) -> Iterator[tuple[int, str]]:
    """Each line of a text file, numbered from 1 and without its line end."""
    name = source_name(path)
    with open_bytes(path) as file:
        for number, line in enumerate(bounded_lines(decode(file, name), name), 1):
            yield number, line.rstrip("\r\n")
