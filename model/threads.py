"""How many threads this process can keep busy. In a container that is its CPU limit, not the host's cores."""

import os
from collections.abc import Iterator
from pathlib import Path


def cpu_limit() -> int:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    # Rounded down: two threads on 1.5 CPUs are throttled together, and each waits for the other.
    return max(1, int(min([cores, *cgroup_quotas(Path("/"))])))


def cgroup_quotas(root: Path) -> Iterator[float]:
    """The quota, in CPUs, of this process's cgroup and of each one above it that has a quota."""
    for line in _read(root / "proc/self/cgroup").splitlines():
        _, controllers, group = line.split(":", 2)
        if not controllers:
            mount, files = "sys/fs/cgroup", ["cpu.max"]
        elif "cpu" in controllers.split(","):
            mount, files = "sys/fs/cgroup/cpu", ["cpu.cfs_quota_us", "cpu.cfs_period_us"]
        else:
            continue
        # A container may be told the host's path while its own group is mounted at the top, so look all the way up.
        own = Path(group.lstrip("/"))
        for folder in (own, *own.parents):
            match " ".join(_read(root / mount / folder / name) for name in files).split():
                case [quota, period] if quota.isdigit():  # no quota is "max" in v2 and "-1" in v1
                    yield int(quota) / int(period)


def _read(path: Path) -> str:
    try:
        return path.read_text()
    except OSError:
        return ""
