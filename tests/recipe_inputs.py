"""For each corpus of the recipes, a model-written miniature whose right result is plain, and how that result begins."""

from typing import NamedTuple

from spacy_narrative.formats.files import json_line


class Miniature(NamedTuple):
    corpus: str
    """The real one, in the data folder."""
    content: str
    output: str


_ASKS = '"Will you walk with us?" said Elizabeth to Darcy.'
_ANSWERS = '"I would rather read," said Darcy to Elizabeth.'
_CHAPTERS = [f"{_ASKS}\n\n{_ANSWERS}\n\n{_ASKS}", *["The rain fell all day."] * 11, _ASKS]
_TALES = {
    "storm": "A storm broke the mast. The ship sank in the night.",
    "mouse": "A mouse freed the lion. The lion rewarded the mouse for her kindness.",
    "long": "The king rewarded his helper for her kindness. " * 150,
}
_PLOTS = [
    f"The police arrest {name}. A jury convicts {name}. {name} escapes from prison."
    for name in ("Peter", "Susan", "Henry", "Laura", "Martin")
]
MINIATURES = {
    "pride.txt": Miniature(
        "pdnc/PrideAndPrejudice/novel_text.txt",
        "\n\n".join(f"CHAPTER {number}\n\n{text}" for number, text in enumerate(_CHAPTERS, 1)),
        """chapters 1-12 13-23 24-38 39-50 51-61 all
        source target
        Elizabeth Darcy 2 1 0 0 0 3
        Darcy Elizabeth 1 0 0 0 0 1""",
    ),
    "alice.txt": Miniature(
        "novels/alices_adventures_in_wonderland.txt",
        "Alice opened the door. She followed Dinah. Dinah scratched Alice. Alice wept. Alice did not shout.",
        """Alice acts 3 times, and is acted upon 1
        Dinah acts 1 times, and is acted upon 1""",
    ),
    "tales.jsonl": Miniature(
        "documents/fairy_tales.jsonl",
        "".join(json_line({"id": name, "text": text}) for name, text in _TALES.items()),
        """mouse | The lion rewarded the mouse for her kindness.
        storm |""",
    ),
    "plots.jsonl": Miniature(
        "documents/movie_plots.jsonl",
        "".join(json_line({"id": number, "text": text}) for number, text in enumerate(_PLOTS)),
        """5 plots
        5 arrest someone > convict someone > escape from prison""",
    ),
}
