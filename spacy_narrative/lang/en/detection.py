"""Whether a text is plainly in another language. A short text, or one in dialect, has the benefit of the doubt."""

import re

from spacy.lang.en.stop_words import STOP_WORDS

from . import word_set

# The commonest words of the larger languages in Latin letters, less those that English or its dialects spell alike.
_FOREIGN = word_set(
    """das und ist nicht ein eine einen einem dem des sie ich zu mit auf sich von nach ihr ihm ihre sein seine hatte
    aber auch wie als aus dass für noch sagte ging wir
    le les la une est dans qui que il elle pas au aux du et sur avec je vous avait était ses
    el los las una uno por con para se su del pero como fue había estaba ella muy
    di che non gli della nel alla sono lo si ha os uma não com ao ele ela foi
    het een van niet zijn ze naar hij ik op voor och att det som på är jag hon og ikke jeg til var
    się nie jest że ale ja oli että hän ei bir bu için yang dengan itu tidak"""
)
_OTHER_SCRIPT = re.compile(r"[^\W\d_a-zA-Z\u00aa-\u036f\u1e00-\u1eff\ufb00-\ufb06]")
_LETTER = re.compile(r"[^\W\d_]")
_FEWEST_LETTERS, _FEWEST_FOREIGN_WORDS, _FEWEST_WORDS = 8, 3, 50


def is_foreign(words: list[str]) -> bool:
    text = "".join(words)
    in_other_script = 0 if text.isascii() else len(_OTHER_SCRIPT.findall(text))
    if in_other_script >= _FEWEST_LETTERS and 2 * in_other_script > len(_LETTER.findall(text)):
        return True
    english = sum(word.lower() in STOP_WORDS for word in words)
    uncapitalised = [word for word in words if word.isalpha() and word.islower()]  # the others may be names
    foreign = [word for word in uncapitalised if word in _FOREIGN]
    if len(set(foreign)) >= _FEWEST_FOREIGN_WORDS and len(foreign) > english:
        return True
    has_accents = 10 * sum(not word.isascii() for word in uncapitalised) > len(uncapitalised)
    return len(uncapitalised) >= _FEWEST_WORDS and has_accents and 8 * english < len(uncapitalised)
