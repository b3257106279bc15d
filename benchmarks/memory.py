"""The peak memory of commands. It needs Linux."""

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


def peak_gigabytes(*arguments: str | Path) -> float:
    command = [sys.executable, "-m", "spacy", "narrative", *map(str, arguments)]
    kibibytes = subprocess.check_output([sys.executable, "-c", _LAUNCHER, *command])
    return int(kibibytes) * 1024 / 1e9


def novel() -> dict[str, Any]:
    with tempfile.TemporaryDirectory() as folder:
        output = Path(folder, "events.jsonl")
        alice = locate.find("novels/alices_adventures_in_wonderland.txt")
        gigabytes = peak_gigabytes("extract", alice, "--output", output, "--vectors")
        with output.open("rb") as lines:
            return {"gigabytes": gigabytes, "events": sum(1 for _ in lines)}


def corpus() -> dict[str, Any]:
    counts, peaks = [100, 1000], []
    with tempfile.TemporaryDirectory() as folder:
        for count in counts:
            with locate.find("documents/movie_plots.jsonl").open("rb") as lines:
                Path(folder, "plots.jsonl").write_bytes(b"".join(islice(lines, count)))
            options = "--output", Path(folder, "events.parquet"), "--events=events"
            peaks.append(peak_gigabytes("extract", Path(folder, "plots.jsonl"), *options))
    return {"documents": counts, "gigabytes": peaks}
