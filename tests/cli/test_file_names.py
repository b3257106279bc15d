import json
import os
import sys

import networkx
import pytest
from conftest import cli


@pytest.mark.skipif(sys.platform != "linux", reason="other systems allow no such name")
def test_a_file_name_that_is_not_utf_8_gives_valid_output(saved, tmp_path):
    book = saved('"Go home," said Anna to Tom.', os.fsdecode(b"caf\xe9.txt"))
    [quote] = map(json.loads, cli("quotes", book).stdout.splitlines())
    assert quote["doc_id"].endswith("caf\\xe9.txt") and quote["speaker"] == "Anna"
    assert cli("network", book, "--output", tmp_path / "ties.gexf").exit_code == 0
    assert networkx.read_gexf(tmp_path / "ties.gexf").number_of_edges() == 1
