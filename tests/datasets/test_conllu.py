import pytest
from conftest import cli

from spacy_narrative.datasets.conllu import read_roles
from spacy_narrative.errors import InputError
from spacy_narrative.formats.files import read_json

# Each line has the id, word, tag, enhanced dependencies and last column.
TREEBANK = """\
# text = Ann didn't want to feed Bo.
1 Ann PROPN 4:nsubj|6:nsubj:xsubj _
2-3 didn't _ _ _
2 did AUX 4:aux SpaceAfter=No
3 n't PART 4:advmod _
4 want VERB 0:root _
5 to PART 6:mark _
6 feed VERB 4:xcomp _
7 Bo PROPN 6:obj SpaceAfter=No
8 . PUNCT 4:punct _

1 Bo PROPN 3:nsubj:pass|3.1:nsubj _
2 was AUX 3:aux:pass _
3 fed VERB 0:root _
3.1 fed VERB 3:conj _
4 by ADP 5:case _
5 Ann PROPN 3:obl:agent _


1 Bo PROPN 3:nsubj _
2 is AUX 3:cop _
3 glad ADJ 0:root _"""


def conllu(line):
    if not line or line.startswith("#"):
        return line
    number, word, tag, edges, last = line.split()
    return "\t".join([number, word, "_", tag, "_", "_", "_", "_", edges, last])


def treebank(folder, **options):
    (folder / "own.conllu").write_text("\n".join(map(conllu, TREEBANK.split("\n"))), **options)
    return folder / "own.conllu"


@pytest.mark.parametrize("options", [{}, {"newline": "\r\n", "encoding": "utf-8-sig"}])
def test_roles_at_verbs_past_contractions_and_empty_nodes(tmp_path, options):
    control, passive, copula = read_roles(treebank(tmp_path, **options))
    assert (
        "".join(word + " " * space for word, space in zip(control.words, control.spaces))
        == "Ann didn't want to feed Bo. "
    )
    assert (control.verbs, control.roles) == ({3, 5}, {(3, "agent", 0), (5, "agent", 0), (5, "patient", 6)})
    assert (len(passive.words), passive.roles) == (5, {(2, "patient", 0), (2, "agent", 4)})
    assert (copula.words, copula.verbs, copula.roles) == (["Bo", "is", "glad"], set(), set())


def test_a_line_with_too_few_columns_is_named(tmp_path):
    (tmp_path / "own.conllu").write_text("# text = Ann\n1\tAnn\tPROPN\n")
    with pytest.raises(InputError, match=r"own.conllu.*2.*has 3 columns"):
        list(read_roles(tmp_path / "own.conllu"))


def test_an_f1_is_reported_as_f1(tmp_path):
    result = cli("step", "roles", "--treebank", treebank(tmp_path), "--output", tmp_path / "roles.json")
    figure = read_json(tmp_path / "roles.json")
    assert (figure["f1"], figure["n"]) == (1, 5) and "accuracy" not in figure
    assert result.stdout.startswith("F1: 100.0")
