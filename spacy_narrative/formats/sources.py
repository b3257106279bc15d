"""An open input: a file, a pipe or standard input, unpacked if it is a gzip, as bytes or as text."""

import gzip
import io
import os
import re
import shutil
import sys
import tempfile
import zipfile
import zlib
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from functools import cached_property, partial
from pathlib import Path
from typing import IO, Any

from .. import limits
from ..errors import InputError, logger

STDIN = Path("-")
_UNICODE = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"]
_SAMPLE_BYTES = 64 * 2**20
_GZIP_PROBE_BYTES = 2**21
_HEAD = 4096
# An accented Latin letter, a curly quote, a dash or an emoji in UTF-8. No Windows-1252 text has these bytes by chance.
_UTF8_CHARACTER = re.compile(rb"[\xc2-\xc5][\x80-\xbf]|\xe2\x80[\x80-\xbf]|\xf0\x9f")
_NOT_TEXT = re.compile("[\0\udc80-\udcff]")


def source_name(path: Path) -> str:
    """Valid Unicode, even for a file whose name is not UTF-8."""
    return "standard input" if path == STDIN else os.fsencode(path).decode(errors="backslashreplace")


def suffix_of(path: Path) -> str:
    return Path(path.name.lower().removesuffix(".gz")).suffix


def _detect_encoding(file: IO[bytes]) -> str:
    import chardet

    file.seek(0)
    sample = file.read(_SAMPLE_BYTES)
    # chardet takes UTF-8 with one stray byte for Windows-1252, which would garble every accent and quotation mark.
    could_be_cp1252 = not (sample.isascii() or _UTF8_CHARACTER.search(sample))
    candidates = [*_UNICODE, "cp1252"] if could_be_cp1252 else _UNICODE
    found = chardet.detect(
        sample, max_bytes=_SAMPLE_BYTES, include_encodings=candidates, no_match_encoding="utf-8", compat_names=False
    )
    return found["encoding"] or "utf-8"


class Source:
    def __init__(self, name: str, suffix: str, file: IO[bytes], encoding: str | None = None) -> None:
        self.name, self.suffix, self.file, self.given_encoding = name, suffix, file, encoding
        self.first_bytes = file.read(_HEAD)
        self._is_reported = False

    def error(self, problem: str, line: int | None = None) -> InputError:
        return InputError.at(self.name, line, problem)

    def too_long(self, line: int | None = None) -> InputError:
        return self.error(f"holds a record over the limit of {limits.MAX_RECORD_CHARS:,} characters. Split it.", line)

    def not_text(self, line: int | None = None) -> InputError:
        return self.error(f"is not text in {self.encoding}. Save the file as UTF-8, or give its --encoding.", line)

    @cached_property
    def encoding(self) -> str:
        return self.given_encoding or _detect_encoding(self.file)

    @cached_property
    def _text(self) -> io.TextIOWrapper:
        # A byte that does not decode is held as a surrogate, and refused with its line. Line ends stay as they are.
        return io.TextIOWrapper(self.file, self.encoding, "surrogateescape", newline="")

    @contextmanager
    def _from_the_start(self) -> Iterator[io.TextIOWrapper]:
        """The text after any byte-order mark."""
        try:
            self._text.seek(0)
            if self._text.read(1) != "\ufeff":
                self._text.seek(0)
            yield self._text
        except UnicodeError:  # in UTF-16 or UTF-32, whose bad bytes cannot be held
            raise self.not_text() from None

    @cached_property
    def head(self) -> str:
        """How the text starts, after any whitespace."""
        with self._from_the_start() as text:
            return (text.read(_HEAD).lstrip() or text.read(limits.MAX_RECORD_CHARS).lstrip())[:_HEAD]

    def _report_encoding(self) -> None:
        if self.encoding == "cp1252" and not (self.given_encoding or self._is_reported):
            logger.warning("%s is not UTF-8; reading it as Windows-1252. If that is wrong, give --encoding.", self.name)
        self._is_reported = True

    def whole(self) -> str:
        self._report_encoding()
        with self._from_the_start() as stream:
            text = stream.read(limits.MAX_RECORD_CHARS + 1)
        if len(text) > limits.MAX_RECORD_CHARS:
            raise self.too_long()
        if stray := _NOT_TEXT.search(text):
            raise self.not_text(sum(1 for _ in io.StringIO(text[: stray.end()], newline="")))
        return text

    def lines(self, *, checked: bool = True) -> Iterator[tuple[int, str]]:
        """Each line with its end, numbered from 1. Unless `checked`, one that is not text comes as a NUL."""
        self._report_encoding()
        with self._from_the_start() as stream:
            for number, line in enumerate(iter(partial(stream.readline, limits.MAX_RECORD_CHARS + 1), ""), 1):
                if len(line) > limits.MAX_RECORD_CHARS:
                    raise self.too_long(number)
                if (stray := _NOT_TEXT.search(line)) and checked:
                    raise self.not_text(number)
                yield number, "\0" if stray else line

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
