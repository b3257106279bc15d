"""An open input: a file, a pipe or standard input, unpacked if it is a gzip, as bytes or as text."""

import codecs
import gzip
import io
import shutil
import sys
import tempfile
import zipfile
import zlib
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from functools import cached_property, partial
from itertools import islice
from pathlib import Path
from typing import IO, Any

from .. import limits
from ..errors import InputError, logger

STDIN = Path("-")
_ENCODINGS = ["ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252"]
_SAMPLE_BYTES = 64 * 2**20
_GZIP_PROBE_BYTES = 2**21
_HEAD = 4096
# No text holds a NUL, so it can stand for a byte that does not decode until the line is known.
_AS_NUL = "spacy_narrative.nul"
codecs.register_error(_AS_NUL, lambda error: ("\0", error.end))


def source_name(path: Path) -> str:
    return "standard input" if path == STDIN else str(path)


def suffix_of(path: Path) -> str:
    return Path(path.name.lower().removesuffix(".gz")).suffix


class Source:
    def __init__(self, name: str, suffix: str, file: IO[bytes], encoding: str | None = None) -> None:
        self.name, self.suffix, self.file, self.given_encoding = name, suffix, file, encoding
        self.first_bytes = file.read(_HEAD)

    def error(self, problem: str, line: int | None = None) -> InputError:
        return InputError.at(self.name, line, problem)

    def too_long(self, line: int | None = None) -> InputError:
        return self.error(f"holds a record over the limit of {limits.MAX_RECORD_CHARS:,} characters. Split it.", line)

    def not_text(self, line: int | None = None) -> InputError:
        return self.error(f"is not text in {self.encoding}. Save the file as UTF-8, or give its --encoding.", line)

    @property
    def encoding(self) -> str:
        if self.given_encoding:
            return codecs.lookup(self.given_encoding).name
        return "utf-8" if self._detected in (None, "ascii", "utf-8-sig") else str(self._detected)

    @cached_property
    def _detected(self) -> str | None:
        return self._detect(0)

    def _detect(self, start: int) -> str | None:
        import chardet

        self.file.seek(start)
        sample = self.file.read(_SAMPLE_BYTES)
        found = chardet.detect(sample, max_bytes=_SAMPLE_BYTES, include_encodings=_ENCODINGS, compat_names=False)
        if found["encoding"] == "cp1252":
            logger.warning("%s is not UTF-8; reading it as Windows-1252. If that is wrong, give --encoding.", self.name)
        return found["encoding"]

    @cached_property
    def _text(self) -> io.TextIOWrapper:
        # Line ends are left as they are, so that offsets stay true.
        return io.TextIOWrapper(self.file, "utf-8-sig" if self.encoding == "utf-8" else self.encoding, _AS_NUL, "")

    @cached_property
    def head(self) -> str:
        """How the text starts, after any whitespace."""
        text = self._read(_HEAD)
        return (self._read(limits.MAX_RECORD_CHARS) if text.isspace() else text).lstrip()[:_HEAD]

    def _read(self, size: int) -> str:
        self._text.seek(0)
        try:
            return self._text.read(size)
        except UnicodeError:  # "utf-16" was given for a file with no byte-order mark
            raise self.not_text() from None

    def whole(self) -> str:
        text = self._read(limits.MAX_RECORD_CHARS + 1)
        if len(text) > limits.MAX_RECORD_CHARS:
            raise self.too_long()
        if (at := text.find("\0")) >= 0:
            raise self.not_text(text.count("\n", 0, at) + 1)
        return text

    def lines(self, *, checked: bool = True) -> Iterator[tuple[int, str]]:
        """Each line with its end, numbered from 1. Unless `checked`, one that is not text comes with a NUL in it."""
        self._read(1)
        self._text.seek(0)
        ascii_bytes = 0 if not self.given_encoding and self._detected == "ascii" else None
        for number, line in enumerate(iter(partial(self._text.readline, limits.MAX_RECORD_CHARS + 1), ""), 1):
            if len(line) > limits.MAX_RECORD_CHARS:
                raise self.too_long(number)
            if ascii_bytes is not None:
                if "\0" in line:  # the sample was all ASCII, which told nothing
                    self._text.detach()
                    del self._text
                    self._detected = "cp1252" if self._detect(ascii_bytes) == "cp1252" else "utf-8"
                    yield from islice(self.lines(checked=checked), number - 1, None)
                    return
                ascii_bytes = ascii_bytes + len(line) if line.isascii() else None
            if checked and "\0" in line:
                raise self.not_text(number)
            yield number, line

    def check_expansion(self, sizes: Iterable[int], ceiling: int) -> None:
        """Refuse packed content by the sizes that it declares, before any is unpacked."""
        allowed = limits.allowed_expansion(self.file.seek(0, io.SEEK_END), ceiling)
        if sum(sizes) > allowed:
            raise self.error(f"expands past the limit of {allowed:,} bytes. Split it, or save it as text or CSV.")

    @contextmanager
    def read_as(self, kind: str) -> Iterator[None]:
        """Give one message for a damaged file, which can fail anywhere in the library that reads it."""
        try:
            yield
        except (InputError, ImportError, MemoryError):
            raise
        except Exception as error:
            reason = " ".join(str(error).split())[:200] or type(error).__name__
            raise self.error(f"is not a readable {kind} ({reason}). Save it again, or get a fresh copy.") from None

    @cached_property
    def archive(self) -> zipfile.ZipFile:
        with self.read_as("xlsx, DOCX or EPUB file"):
            archive = zipfile.ZipFile(self.file)
        self.check_expansion((member.file_size for member in archive.infolist()), limits.MAX_ZIP_BYTES)
        return archive


class _Unpacked(io.RawIOBase):
    """A gzip's content. It is unpacked only as it is read."""

    def __init__(self, name: str, packed: IO[bytes]) -> None:
        self._name, self._packed, self._plain = name, packed, gzip.GzipFile(fileobj=packed, mode="rb")
        # A bomb is found here, before any reader spends time on each of its lines.
        while packed.tell() < _GZIP_PROBE_BYTES and self.read(2**20):
            pass
        self.seek(0)

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        while whence == io.SEEK_END and self.read(2**20):
            pass
        return self._plain.seek(offset, whence)

    def readinto(self, buffer: Any) -> int:
        try:
            size = self._plain.readinto(buffer)
        except (gzip.BadGzipFile, EOFError, zlib.error) as error:
            raise InputError.at(self._name, None, f"is a damaged gzip ({error}). Get a fresh copy.") from None
        if self._plain.tell() > (allowed := limits.allowed_expansion(self._packed.tell(), limits.MAX_GZIP_BYTES)):
            problem = f"expands past the limit of {allowed:,} bytes. If that is right, unpack it first."
            raise InputError.at(self._name, None, problem)
        return size


def check_encoding(encoding: str | None) -> None:
    try:
        io.TextIOWrapper(io.BytesIO(), encoding or "utf-8")
    except LookupError:
        raise InputError(f"{encoding!r} is no text encoding. Give one such as utf-8, cp1252 or mac-roman.") from None


@contextmanager
def open_source(path: Path, encoding: str | None = None) -> Iterator[Source]:
    check_encoding(encoding)
    name = source_name(path)
    with ExitStack() as stack:
        try:
            file: Any = sys.stdin.buffer if path == STDIN else stack.enter_context(path.open("rb"))
        except OSError as error:
            raise InputError.at(name, None, f"cannot be read ({error.strerror}). Check the path.") from None
        if path == STDIN or not file.seekable():
            stream, file = file, stack.enter_context(tempfile.TemporaryFile())
            shutil.copyfileobj(stream, file)
            file.seek(0)
        is_gzip = file.read(2) == b"\x1f\x8b"
        file.seek(0)
        yield Source(name, suffix_of(path), io.BufferedReader(_Unpacked(name, file)) if is_gzip else file, encoding)


def read_lines(path: Path) -> Iterator[tuple[int, str]]:
    """Each line of a text file, numbered from 1 and without its line end."""
    with open_source(path) as source:
        for number, line in source.lines():
            yield number, line.rstrip("\r\n")
