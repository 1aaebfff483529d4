"""A report of the installation, for bug reports and benchmarks."""

import platform
from importlib.metadata import version

from ._core import SIMD_LEVEL, threads


def show_config() -> None:
    """Print the versions, the SIMD level in use and the default number of threads."""
    lines = {name: version(name) for name in ("dbcfast", "numpy", "scipy", "scikit-learn", "rapidfuzz")}
    lines["python"] = f"{platform.python_version()} on {platform.system()} {platform.machine()}"
    lines["SIMD level"] = SIMD_LEVEL
    lines["threads"] = str(threads.count(None))
    print("\n".join(f"{name:>12}: {value}" for name, value in lines.items()))
