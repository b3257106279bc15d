"""What people write in a review, in place of a name."""

from . import word_set

AGREEING = word_set("ok okay yes y correct right same true ✓ ✔")
DISAGREEING = word_set("no n wrong incorrect false")
UNSURE = word_set("? ?? ??? - unsure unclear unknown skip n/a")
NO_ONE = frozenset(("none", "no one", "no-one", "not speech"))
EVERYWHERE, HERE = word_set("everywhere all"), word_set("here")
