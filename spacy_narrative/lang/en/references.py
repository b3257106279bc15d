"""The words by which a text refers to someone, and shows who speaks to whom."""

import re

from . import word_set

PRONOUN_FORMS = {
    word: form
    for form, words in {
        "I": "i me my mine myself",
        "you": "you your yours yourself yourselves thou thee thy thine thyself ye yer",
        "we": "we us our ours ourselves",
        "he": "he him his himself",
        "she": "she her hers herself",
        "it": "it its itself",
        "they": "they them their theirs themselves 'em",
    }.items()
    for word in words.split()
}
AMBIGUOUS_PRONOUNS = word_set("i mine us ye")
PLURAL_PRONOUNS = word_set("we us our ours ourselves yourselves")
NEVER_SOMEONE = word_set("this that nothing")
PRONOUN_NAMES = {"I": "the speaker", "you": "the listener", "he": "a man", "she": "a woman", "it": "a creature"}
PRONOUN_NAMES |= dict.fromkeys(("we", "they", "list", "noun"), "a group")
"""For someone who has no other."""

DETERMINER_OF = {"the": "the", "a": "a", "an": "a", **dict.fromkeys(word_set("this that these those"), "this")}
LEADING_DETERMINERS = re.compile(
    r"(?i)^(?:(?:all|such|both|the|an?|this|that|these|those|some|one|another|certain)\s+)+"
)
NAME_PARTICLES = word_set("the de van von der du la le del di da bin")
INTRODUCTIONS = ("call me", "called me", "my name is", "my name was", "i am called")
AROUND_CALLS = word_set(", . ! ? ; : \" ' -- — oh o well")
"""What stands on both sides of a name by which someone is addressed."""

TAG_VERBS = word_set("tell speak sing read interject reiterate implore entreat urge rejoin demur")
"""Those that may tag a quotation, besides the verbs of speech."""
ADDRESSING_VERBS = word_set("ask tell answer address warn")
"""Their object is the hearer."""

AROUND_NARRATORS = word_set("book chapter diary from journal letter narrative part pov story the")
"""What a heading may have besides the name of its narrator."""
QUANTIFIERS = word_set("each both all either neither some none any one two three few several")
