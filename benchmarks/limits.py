"""A real limit on CPU or memory. It needs the right to make a control group."""

import os
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

ROOT = Path("/sys/fs/cgroup")
VERSION_1_FILES = {"cpu": "cpu.cfs_quota_us", "memory": "memory.limit_in_bytes"}


@contextmanager
def group(controller: str, limit: int) -> Iterator[Callable[..., None]]:
    """`limit` is microseconds in every 100 ms, or bytes. Gives a way to move a process in."""
    is_version_2 = (ROOT / "cgroup.controllers").exists()
    own = re.search(rf"\b{controller}\b[\w,]*:/(.*)", Path("/proc/self/cgroup").read_text())
    # Below our own group, whose limits then still hold. Version 2 gives such a group no children.
    parent = ROOT if is_version_2 else ROOT / controller / own[1]
    folder = parent / f"benchmark-{os.getpid()}"
    file = f"{controller}.max" if is_version_2 else VERSION_1_FILES[controller]
    folder.mkdir()
    try:
        (folder / file).write_text(str(limit))
        yield lambda pid=0: (folder / "cgroup.procs").write_text(str(pid))
    finally:
        folder.rmdir()
