"""The compiled core. `sweep` passes blocks from a source into a reduction, and `kernels` holds the vector code.

The kernels are built once for each instruction set. Only the chosen build is ever loaded.
"""

import importlib
import importlib.util
import os
from pathlib import Path
from typing import TYPE_CHECKING

if importlib.util.find_spec(f"{__name__}.sweep") is None:
    raise ImportError(
        f"dbcfast was imported from {Path(__file__).parents[1]}, a source tree whose kernels are not built. "
        "Build them in place with `pip install -e .`, or start Python in another folder to use an installed copy."
    )

from . import cpu


def supported_levels() -> list[str]:
    """The SIMD levels that can run here, slowest first. A universal2 build for macOS has only the baseline."""
    return [level for level in cpu.levels() if importlib.util.find_spec(f"{__name__}.kernels_{level}")]


SIMD_LEVEL = os.environ.get("DBCFAST_SIMD") or supported_levels()[-1]
if SIMD_LEVEL not in supported_levels():
    raise ImportError(f"DBCFAST_SIMD is {SIMD_LEVEL!r}, but this CPU offers only: {', '.join(supported_levels())}.")

if TYPE_CHECKING:
    from . import kernels_baseline as kernels
else:
    kernels = importlib.import_module(f"{__name__}.kernels_{SIMD_LEVEL}")

__all__ = ["SIMD_LEVEL", "kernels", "supported_levels"]
