import os

import pytest

from edge.engine import tuning
from edge.engine.tuning import available_cores, choose_threads, worker_environment


def test_the_operators_variables_win(monkeypatch):
    monkeypatch.setenv("OMP_WAIT_POLICY", "ACTIVE")
    monkeypatch.delenv("CT2_USE_MKL", raising=False)
    environment = os.environ | worker_environment()
    assert environment["OMP_WAIT_POLICY"] == "ACTIVE"
    assert environment["CT2_USE_MKL"] == "0"


@pytest.mark.parametrize(("setting", "threads"), [(0, 1), (1, 1), (3, 3), (64, 4)])
def test_threads_never_outnumber_the_cores(monkeypatch, setting, threads):
    monkeypatch.setattr(tuning, "available_cores", lambda: 4)
    assert choose_threads(setting) == threads


@pytest.mark.parametrize(
    ("files", "cores"),
    [
        ({}, 8),
        ({"a/b/cpu.max": "max 100000"}, 8),
        ({"a/b/cpu.max": "250000 100000"}, 2),
        ({"a/b/cpu.max": "400000 100000", "a/cpu.max": "300000 100000"}, 3),
        ({"cpu.max": "20000 100000"}, 1),
        ({"a/b/cpu.max": "6400000 100000"}, 8),
        ({"a/b/cpu.max": "nonsense", "a/cpu.max": "5 0"}, 8),
        ({"cpu/cpu.cfs_quota_us": "200000", "cpu/cpu.cfs_period_us": "100000"}, 2),
        ({"cpu/cpu.cfs_quota_us": "-1", "cpu/cpu.cfs_period_us": "100000"}, 8),
    ],
)
def test_cores_follow_affinity_and_quota(monkeypatch, tmp_path, files, cores):
    monkeypatch.setattr(os, "sched_getaffinity", lambda pid: set(range(8)))
    tree = {f"sys/fs/cgroup/{name}": text for name, text in files.items()}
    for name, text in (tree | {"proc/self/cgroup": "0::/a/b"}).items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text + "\n")
    assert available_cores(tmp_path) == cores
