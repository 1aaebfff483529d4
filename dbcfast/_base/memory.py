"""How much memory the process can have, and how much one block of work may take."""

import sys
from pathlib import Path

import psutil
from sklearn import get_config

MEBIBYTE = 1 << 20
# Below this, asking the system would cost more than the work.
_NEGLIGIBLE = 64 * MEBIBYTE
_CONTAINER_LIMITS = (Path("/sys/fs/cgroup/memory.max"), Path("/sys/fs/cgroup/memory/memory.limit_in_bytes"))


def _obtainable_bytes() -> int:
    limits = [psutil.virtual_memory().available + psutil.swap_memory().free]
    if sys.platform == "linux":
        process = psutil.Process()
        used = process.memory_info()
        address_space, _ = process.rlimit(psutil.RLIMIT_AS)
        if address_space != psutil.RLIM_INFINITY:
            limits.append(address_space - used.vms)
        quotas = [path.read_text().strip() for path in _CONTAINER_LIMITS if path.exists()]
        limits += [int(quota) - (used.rss - used.shared) for quota in quotas if quota != "max"]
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
