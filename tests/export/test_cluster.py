import os
import threading
import time

import pytest

from spacy_narrative.export import cluster
from spacy_narrative.export.annotator import Settings, Task
from spacy_narrative.export.records import unpack
from spacy_narrative.formats.documents import Document

pytestmark = pytest.mark.slow


def wait_until_free(ray, cpus):
    deadline = time.monotonic() + 60
    while ray.available_resources().get("CPU", 0) != cpus:
        assert time.monotonic() < deadline
        time.sleep(0.1)


def test_a_busy_cluster_lends_the_cpus_that_are_free(monkeypatch, caplog):
    monkeypatch.setitem(cluster._LOCAL_OPTIONS, "num_cpus", 3)
    before = dict(os.environ)
    with cluster.connected("local") as ray:
        assert "dashboard" not in ray._private.worker.global_worker.node.all_processes
        assert ray.get(ray.remote(lambda: os.environ.get("HOME")).remote()) == before.get("HOME")
        hog = ray.remote(type("Hog", (), {}))
        hogs = [hog.options(num_cpus=cpus).remote() for cpus in (1, 2)]
        wait_until_free(ray, 0)
        workers = cluster.Workers(ray, Settings(characters=False), None)
        assert "Waiting for a CPU: none of the Ray cluster's 3 is free" in caplog.text
        threading.Timer(1, ray.kill, [hogs[0]]).start()
        result = ray.get(workers.submit([Task(Document("a", "Ann ran."))]))
        assert [unpack(payload)["lemma"] for payload in result.payloads] == ["run"]
        ray.kill(hogs[1])
        wait_until_free(ray, 2)
        assert cluster.Workers(ray, Settings(), None).count == 2
        assert "Using the 2 of the Ray cluster's 3 CPUs that are free" in caplog.text
    assert dict(os.environ) == before
