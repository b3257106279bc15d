"""What English books call the parts that are not their story."""

import re

CONTENTS = re.compile(r"(?:table of )?contents|toc|(?:list of )?illustrations", re.I)
BRIEF_MATTER = re.compile(r"cover(?: page)?|(?:half[ -]?)?title[ -]?page|half[ -]?title|dedication|epigraph", re.I)
MATTER = re.compile(
    r"acknowledge?ments?|about the (?:author|translator|illustrator|publisher|type)s?|copyright(?:[ -]page| notice)?"
    r"|colophon|imprint|(?:also|other books) by .+|by the same author|(?:advance )?praise for .+"
    r"|transcriber['’]?s['’]? notes?",
    re.I,
)
REFERENCE_MATTER = re.compile(r"(?:foot|end)?notes|index|bibliography|glossary", re.I)
BYLINE = re.compile(r"(?i:(?:a novel |written |translated |illustrated )?by)(?:\s+[A-Z][\w.'’-]*){0,5}")
COPYRIGHT = re.compile(
    r"(?:©|copyright)\D{0,40}\d{4}|all rights reserved|\bISBN\b|\b(?:first )?published (?:in|by)\b", re.I
)
ONE_LETTER_WORDS = "AIO"
