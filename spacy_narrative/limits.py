"""Bounds on input. Each is far above ordinary use, so that passing one signals a broken file."""

from .errors import InputError

MAX_RECORD_CHARS = 50_000_000
MAX_ROW_LINES = 2_000_000
MAX_STORY_CHARS = 1_000_000
MAX_SENTENCE_CHARS = 100_000
# The parser finds sentences in a transcript that has no full stops. This is nine hours of speech on one line.
MAX_UNPUNCTUATED_CHARS = 500_000
MAX_ENDINGS = 1_000
MAX_JSON_DEPTH = 64
MAX_HTML_DEPTH = 2_000
MAX_GZIP_BYTES = 16 * 2**30
MAX_ZIP_BYTES = 2**30
MAX_MARKUP_BYTES = 50_000_000
# Prose shrinks about 3 times and repetitive tables 30; only a bomb comes near 1,000.
MAX_EXPANSION_RATIO = 500
EXPANSION_ALWAYS_ALLOWED = 64 * 2**20


def check_limit(what: str, size: int, limit: int, remedy: str) -> None:
    if size > limit:
        raise InputError(f"{what} is {size:,}, over the limit of {limit:,}. {remedy}")


def allowed_expansion(packed_bytes: int, ceiling: int) -> int:
    return min(ceiling, max(EXPANSION_ALWAYS_ALLOWED, packed_bytes * MAX_EXPANSION_RATIO))
