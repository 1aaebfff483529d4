"""How much memory the process can have, and how much one block of work may take."""

import contextlib
import sys
from pathlib import Path

import psutil
from sklearn import get_config

MEBIBYTE = 1 << 20
# Below this, asking the system would cost more than the work.
_NEGLIGIBLE = 64 * MEBIBYTE
_CGROUPS, _OWN_CGROUPS = Path("/sys/fs/cgroup"), Path("/proc/self/cgroup")


def _cgroup_limits() -> list[int]:
    """Those of the process's own groups and of all above them, as a container or a Slurm job sets them."""
    files = []
    for line in _OWN_CGROUPS.read_text().splitlines() if _OWN_CGROUPS.exists() else ["0::/", "0:memory:/"]:
        _, controllers, path = line.split(":", 2)
        if not controllers or "memory" in controllers.split(","):
            group, name = Path(path.lstrip("/")), "memory.limit_in_bytes" if controllers else "memory.max"
            files += [_CGROUPS / controllers / folder / name for folder in (group, *group.parents)]
    quotas = [file.read_text().strip() for file in files if file.exists()]
    return [int(quota) for quota in quotas if quota != "max"]


def _obtainable_bytes() -> int:
    limits = [psutil.virtual_memory().available]
    # On Windows this raises if performance counters are switched off.
    with contextlib.suppress(RuntimeError, OSError):
        limits[0] += psutil.swap_memory().free
    if sys.platform == "linux":
        process = psutil.Process()
        used = process.memory_info()
        address_space, _ = process.rlimit(psutil.RLIMIT_AS)
        if address_space != psutil.RLIM_INFINITY:
            limits.append(address_space - used.vms)
        limits += [quota - (used.rss - used.shared) for quota in _cgroup_limits()]
    return max(0, min(limits))


def require_memory(n_bytes: float, purpose: str, instead: str) -> None:
    """Refuse work that cannot fit, before the system kills the process for it."""
    if n_bytes > _NEGLIGIBLE and n_bytes > (obtainable := _obtainable_bytes()):
        raise MemoryError(
            f"{purpose} needs {n_bytes / 2**30:,.2f} GiB, but this process can have {obtainable / 2**30:,.2f} GiB. "
            f"{instead}"
        )


def working_bytes() -> int:
    """scikit-learn's `working_memory` setting."""
    return int(get_config()["working_memory"] * MEBIBYTE)


def row_blocks(n_rows: int, row_bytes: int, most_rows: int = sys.maxsize) -> list[slice]:
    """Cut rows into blocks that leave room, within `working_memory`, for a few temporaries of their size."""
    # Blocks larger than the last-level cache gain nothing.
    height = max(1, min(most_rows, min(working_bytes() // 4, 32 * MEBIBYTE) // max(1, row_bytes)))
    return [slice(start, min(start + height, n_rows)) for start in range(0, n_rows, height)]
