"""The peak memory of `spacy narrative extract`. It needs Linux."""

import subprocess
import sys
import tempfile
from itertools import islice
from pathlib import Path
from typing import Any

from spacy_narrative.datasets import locate

# A process inherits its parent's peak, and this one may have loaded models. So a small process starts the command.
_LAUNCHER = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:], stdout=sys.stderr, check=True)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""


def _peak_gigabytes(source: Path, output: Path, *options: str) -> float:
    command = [sys.executable, "-m", "spacy", "narrative", "extract", str(source), "--output", str(output), *options]
    kibibytes = subprocess.check_output([sys.executable, "-c", _LAUNCHER, *command])
    return int(kibibytes) * 1024 / 1e9


def novel() -> dict[str, Any]:
    with tempfile.TemporaryDirectory() as folder:
        output = Path(folder, "events.jsonl")
        gigabytes = _peak_gigabytes(locate.find("novels/alices_adventures_in_wonderland.txt"), output, "--vectors")
        with output.open("rb") as lines:
            return {"gigabytes": gigabytes, "events": sum(1 for _ in lines)}


def corpus() -> dict[str, Any]:
    counts, peaks = [100, 1000], []
    with tempfile.TemporaryDirectory() as folder:
        for count in counts:
            with locate.find("documents/movie_plots.jsonl").open("rb") as lines:
                Path(folder, "plots.jsonl").write_bytes(b"".join(islice(lines, count)))
            peaks.append(
                _peak_gigabytes(Path(folder, "plots.jsonl"), Path(folder, "events.parquet"), "--events=events")
            )
    return {"documents": counts, "gigabytes": peaks}
