"""English habits with capitals, apostrophes and hyphens."""

import re

from . import word_set

TITLES = word_set("mr mrs ms dr sir")
NAMES_OR_WORDS = word_set("will mark bill rose grace sue jack bob frank carol victor nick dick ruth")
ACRONYMS_OR_WORDS = word_set("US IT WHO UN AM")
CLITICS = word_set("s d m ll re ve")
AFTER_HANGING_HYPHEN = word_set("and or to")
"""As in "pre- and post-war"."""
SHOUTED_CONTRACTION = re.compile(r"\b(?:[A-Z]{1,9}['’´ʼ`](?:T|S|D|M|LL|RE|VE)|CANNOT)\b|\b(?:MRS?|DR|PROF|REV)\.")
"""Words that the tokenizer knows only when they are not in capitals."""
