"""The words that show where speech begins and ends, before anything is parsed."""

import re

from . import word_set

SAID = word_set(
    """added admitted agreed announced answered answers asked asks began begged bellowed called continued cried cries
    declared demanded exclaimed explained gasped groaned growled grumbled inquired insisted interrupted laughed moaned
    mumbled murmured muttered objected observed ordered pleaded protested remarked repeated replied replies retorted
    roared said says screamed shouted shouts sighed snapped snarled sobbed stammered suggested urged warned whispered
    whispers yelled"""
)
NO_SPEAKERS = word_set(
    """abstract act address answer appendix attention author background book by caption category cc chapter conclusion
    conclusions contents copyright correction cost credit credits date description edit editor email epilogue error
    example exit ext fax figure finis footnote from illustration important int introduction language link location
    method methods moral name nb note notes page part phone photo preface price prologue ps published question re result
    results scene section sent source sources stave step subject summary table tel the time tip title to total update
    volume warning"""
)
"""What stands before a colon in mail, notes and front matter."""
SCENE_HEADINGS = word_set("INT EXT")
"""They open a screenplay's scenes."""
DIRECTION_OPENERS = word_set("enter exit exeunt scene act re")
AFTER_APOSTROPHE = re.compile(r"tis|twas|twill|twould|em|im|n|cause|til|s|d|ll|ve|re|\d\ds?", re.IGNORECASE)
BEFORE_APOSTROPHE = ("s", "in")
"""The endings of "the boys' " and "goin' "."""
_BEFORE_I = SAID | word_set(
    "and nor or than as not am was do did have had will shall can could would should thought quoth"
)
_AFTER_ONE_OF_THEM = "|".join(rf"(?<=\b{word}\sI)" for word in sorted(_BEFORE_I))
LAST_I = re.compile(rf"I(?=\.)(?:{_AFTER_ONE_OF_THEM})(?!\.\s?[A-Z]\.)")
"""The pronoun at the end of a sentence, which a tokenizer takes for an initial."""
