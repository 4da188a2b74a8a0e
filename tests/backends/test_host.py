import os

import pytest

from hayakoe_wyoming.backends.host import available_memory, usable_cores
from tests.voices.samples import write

MEMINFO = {"proc/meminfo": b"MemTotal: 8000 kB\nMemAvailable: 4000 kB\n"}
VERSION_2 = {
    "proc/self/cgroup": b"0::/outer/inner\n",
    "sys/fs/cgroup/outer/inner/cpu.max": b"max 100000\n",
    "sys/fs/cgroup/outer/inner/memory.max": b"max\n",
    "sys/fs/cgroup/outer/cpu.max": b"50000 100000\n",
    "sys/fs/cgroup/outer/memory.max": b"3000\n",
    "sys/fs/cgroup/outer/memory.stat": b"anon 1000\nfile 1500\n",
}
VERSION_1 = {
    "proc/self/cgroup": b"4:memory:/docker/1\n2:cpu,cpuacct:/docker/1\n",
    "sys/fs/cgroup/cpu,cpuacct/cpu.cfs_quota_us": b"50000\n",
    "sys/fs/cgroup/cpu,cpuacct/cpu.cfs_period_us": b"100000\n",
    "sys/fs/cgroup/memory/memory.limit_in_bytes": b"3000\n",
    "sys/fs/cgroup/memory/memory.stat": b"total_cache 1500\ntotal_rss 1000\n",
}


@pytest.mark.parametrize("files", [VERSION_1, VERSION_2])
def test_a_container_limits_cores_and_memory(tmp_path, files):
    write(tmp_path, MEMINFO | files)
    assert (usable_cores(tmp_path), available_memory(tmp_path)) == (0.5, 2000)


def test_without_a_container_affinity_and_free_memory_decide(tmp_path, monkeypatch):
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: {0, 2, 5}, raising=False)
    write(tmp_path, MEMINFO)
    assert (usable_cores(tmp_path), available_memory(tmp_path)) == (3, 4000 * 1024)
