"""Run `pytest bench` with the peers on their best BLAS, at one or more SIMD levels, and save each level's JSON.

Below the CPU's own level only the kernel cases run, and the peers are held to that level too.
"""

import argparse
import os
import subprocess
import sys
from pathlib import Path

from report import DOCS, write_section
from speed_page import sections

from dbcfast._core import SIMD_LEVEL, supported_levels

BENCH = Path(__file__).parent
RESULTS = BENCH.parent / ".benchmarks" / "levels"
# faiss bundles an old OpenBLAS, which takes a newer CPU for an ancient one unless it is told.
BLAS_KERNELS = {"avx512": "SkylakeX", "avx2": "Haswell"}
# SciPy's and scikit-learn's own loops and dtaidistance are built only for the baseline.
HOLD_PEERS = {
    "avx2": {
        "NPY_DISABLE_CPU_FEATURES": "X86_V4 AVX512_ICL AVX512_SPR",
        "FAISS_SIMD_LEVEL": "AVX2",
        "NUMBA_CPU_NAME": "haswell",
        "NUMBA_CPU_FEATURES": "",
    },
    "baseline": {
        "OPENBLAS_CORETYPE": "Nehalem",
        "NPY_DISABLE_CPU_FEATURES": "X86_V3 X86_V4 AVX512_ICL AVX512_SPR",
        "FAISS_SIMD_LEVEL": "NONE",
        "NUMBA_CPU_NAME": "nehalem",
        "NUMBA_CPU_FEATURES": "",
    },
}
# NumKong has no environment variable for this.
NUMKONG_AVX512 = "skylake,icelake,genoa,turin,sapphire,sapphireamx,graniteamx"
NUMKONG_WITHOUT = {"avx2": NUMKONG_AVX512, "baseline": f"{NUMKONG_AVX512},haswell,alder,sierra"}


def run(level, arguments):
    """Time one SIMD level in a process of its own, and return the path of its JSON."""
    environment = {name: value for name, value in os.environ.items() if not name.startswith("OPENBLAS_")}
    environment["DBCFAST_SIMD"] = level
    if level in BLAS_KERNELS:
        environment["OPENBLAS_CORETYPE"] = BLAS_KERNELS[level]
    if level != SIMD_LEVEL:
        environment |= HOLD_PEERS[level]
        arguments = ["-m", "kernel", f"--numkong-without={NUMKONG_WITHOUT[level]}", *arguments]
    RESULTS.mkdir(parents=True, exist_ok=True)
    path = RESULTS / f"{level}.json"
    options = ["-c", BENCH / "pytest.ini", "-q", "--benchmark-quiet", f"--benchmark-json={path}", *arguments]
    if status := subprocess.call([sys.executable, "-P", "-m", "pytest", BENCH, *options], env=environment):
        raise SystemExit(status)
    print(f"Saved {path}")
    return path


def main():
    parser = argparse.ArgumentParser(description=__doc__, epilog="Other options, such as -k or --data, go to pytest.")
    source = parser.add_mutually_exclusive_group()
    source.add_argument("--levels", nargs="+", choices=supported_levels(), help="default: the best, or all to write")
    source.add_argument("--saved", nargs="+", type=Path, metavar="JSON", help="time nothing, and print the page's part")
    parser.add_argument("--write", action="store_true", help="put that part into docs/performance.md")
    options, rest = parser.parse_known_args()
    levels = options.levels or (supported_levels() if options.write else [SIMD_LEVEL])
    paths = options.saved or [run(level, rest) for level in levels]
    if options.saved or options.write:
        for name, text in sections(paths).items():
            print(text, end="\n\n")
            if options.write:
                write_section(DOCS / "performance.md", name, text)


if __name__ == "__main__":
    main()
