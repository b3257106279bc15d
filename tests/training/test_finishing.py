import torch
from conftest import cli

from spacy_narrative.models.weights import Weights


def stage(folder, value, rank=16):
    meta = {"component": "ending_scorer", "language": "en", "model": {"@architectures": "a", "rank": rank}}
    Weights(meta | {"temperature": 2.0}, {"up": torch.full((2,), float(value))}, {value}).to_disk(folder)
    return folder


def test_an_average_has_seen_every_stages_stories_and_is_not_calibrated(tmp_path):
    cli("step", "average", stage(tmp_path / "a", 1), stage(tmp_path / "b", 4), "--output", tmp_path / "mean")
    mean = Weights.from_disk(tmp_path / "mean")
    assert mean.tensors["up"].tolist() == [2.5, 2.5] and mean.seen == {1, 4} and "temperature" not in mean.meta


def test_different_models_are_not_averaged(tmp_path):
    result = cli(
        "step", "average", stage(tmp_path / "a", 1), stage(tmp_path / "b", 4, 8), "--output", tmp_path / "mean"
    )
    assert result.exit_code == 1 and "different models" in result.stderr and not (tmp_path / "mean").exists()
