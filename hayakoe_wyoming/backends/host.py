"""The cores and memory that this process may really use, inside a container too."""

import math
import os
import resource
import sys
from collections.abc import Iterator
from contextlib import suppress
from contextvars import ContextVar
from itertools import pairwise
from pathlib import Path

from hayakoe_wyoming.errors import DeviceError

# Set by whoever shares the cores out among jobs, for the thread that runs one.
granted_cores = ContextVar("granted_cores", default=sys.maxsize)

_ROOT = Path("/")
_MEGABYTE = 1 << 20


def usable_cores(root: Path = _ROOT) -> float:
    """A quota may allow a fraction."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    limits: list[float] = [cores or 1]
    for group in _control_groups(root, "cpu"):
        version_1 = _words(group / "cpu.cfs_quota_us") + _words(group / "cpu.cfs_period_us")
        match _words(group / "cpu.max") or version_1:
            case [quota, period] if quota.isdigit():
                limits.append(int(quota) / int(period))
    return min(limits)


def available_memory(root: Path = _ROOT) -> float:
    """Bytes that can be had without swapping or being killed; infinite where unknown."""
    limits = [_table(root / "proc/meminfo").get("MemAvailable:", math.inf) * 1024]
    for group in _control_groups(root, "memory"):
        match _words(group / "memory.max") or _words(group / "memory.limit_in_bytes"):
            case [limit] if limit.isdigit():
                used = _table(group / "memory.stat")
                limits.append(int(limit) - used.get("anon", used.get("total_rss", 0)))
    return min(limits)


def peak_memory() -> int:
    """The most bytes that this process has had resident."""
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return peak if sys.platform == "darwin" else peak * 1024


def require_memory(needed: int, purpose: str) -> None:
    if (available := available_memory()) < needed:
        raise DeviceError(
            f"{purpose} needs about {needed // _MEGABYTE} MB of free memory, and this host has "
            f"{available // _MEGABYTE:.0f} MB. Free some, or raise the container's limit."
        )


def _control_groups(root: Path, controller: str) -> Iterator[Path]:
    """This process's groups and all above them, since any of them may set the limit."""
    for entry in _words(root / "proc/self/cgroup"):
        controllers, _, path = entry.partition(":")[2].partition(":")
        if not controllers or controller in controllers.split(","):
            group = Path(path.lstrip("/"))
            for level in (group, *group.parents):
                yield root / "sys/fs/cgroup" / controllers / level


def _words(path: Path) -> list[str]:
    with suppress(OSError):
        return path.read_text().split()
    return []


def _table(path: Path) -> dict[str, float]:
    words = _words(path)
    return {key: int(value) for key, value in pairwise(words) if value.isdigit()}
