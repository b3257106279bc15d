"""For each corpus of the recipes, a model-written miniature whose right result is plain, and how that result begins."""

from typing import NamedTuple

from conftest import ROOT
from holed_story import CLAPS, CROSSES, DIES, MOURNS, ROWS, SMASHED

from spacy_narrative.formats.files import json_line


class Miniature(NamedTuple):
    corpus: str
    """The real one, in the data folder unless its path is whole."""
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
_NEWS = {
    "id": "Navalny",
    "date": "2020-08-21",
    "text": "Doctors said that Navalny had collapsed on Thursday. It may rain.",
}
_MEALS = [
    f"{name} went to a restaurant.,{name} ordered the {dish}.,{name} ate it.,{name} paid.,{name} went home.\n"
    for name, dish in (("Peter", "soup"), ("Susan", "steak"), ("Henry", "pasta"), ("Laura", "salad"))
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
        """mouse | The lion rewarded the mouse for her kindness.""",
    ),
    "news.jsonl": Miniature(
        "documents/wikinews.jsonl",
        json_line(_NEWS),
        "1 dated events 2020-08-20 reported collapse(Navalny, -) | Doctors",
    ),
    "careful.jsonl": Miniature(
        str(ROOT / "assets/judge/careful.jsonl"),
        json_line({"id": "uncle", "text": f"{DIES} {MOURNS}"})
        + json_line({"id": "boat", "text": f"{SMASHED} {CROSSES}"}),
        "careful.jsonl has 0 contradictions",
    ),
    "careless.jsonl": Miniature(
        str(ROOT / "assets/judge/careless.jsonl"),
        json_line({"id": "uncle", "text": f"{DIES} {CLAPS}"}) + json_line({"id": "boat", "text": f"{SMASHED} {ROWS}"}),
        "",
    ),
    "rocstories.csv": Miniature(
        "rocstories/ROCStories.csv",
        "sentence1,sentence2,sentence3,sentence4,sentence5\n" + "".join(_MEALS),
        "order (in 4 stories) after: staurant with her sister. next:",
    ),
}
