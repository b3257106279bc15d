"""ROCStories and e-CARE, as stories with endings."""

from pathlib import Path

from ..formats.stories import Story, at_least_one, id_in, label_in, text_in
from ..formats.tables import Columns, read_rows

ROC_COLUMNS = Columns(lambda keys: {"sentence1", "sentence5"} <= keys, "the columns sentence1 to sentence5")
ECARE_COLUMNS = Columns(lambda keys: {"premise", "askfor"} <= keys, "the fields premise and ask-for")


def read_rocstories(path: Path) -> list[Story]:
    """Read ROCStories as four sentences of context and the one true ending."""
    stories = []
    for position, row in enumerate(read_rows(path, ROC_COLUMNS), 1):
        *context, ending = (text_in(row, f"sentence{number}") for number in range(1, 6))
        stories.append(Story(id_in(row, position), context, [ending], 0))
    return at_least_one(stories, path)


def read_ecare_effects(path: Path) -> list[Story]:
    """Read the questions of e-CARE that ask for an effect, which have the shape of an ending choice."""
    stories = [
        Story(
            str(row.first("index")),
            [text_in(row, "premise")],
            [text_in(row, "hypothesis1"), text_in(row, "hypothesis2")],
            label_in(row, 2),
        )
        for row in read_rows(path, ECARE_COLUMNS)
        if row.first("askfor") == "effect"
    ]
    return at_least_one(stories, path)
