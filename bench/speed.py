"""Time every call beside its peers and print the ratios. With --write, regenerate docs/performance.md."""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from itertools import groupby
from pathlib import Path

from matplotlib.figure import Figure
from report import duration, machine, ratio, table, times, verdict, write_section

from dbcfast._core import SIMD_LEVEL, supported_levels

BENCH = Path(__file__).parent
DOCS = BENCH.parent / "docs"
PEERS = (
    "faiss-cpu",
    "numkong",
    "numba",
    "dtaidistance",
    "rapidfuzz",
    "imbalanced-learn",
    "aeon",
    "rdkit",
    "gower",
    "pykdtree",
)
# SciPy's and scikit-learn's own loops, RapidFuzz and dtaidistance are not built for AVX-512.
# faiss bundles an old OpenBLAS, which takes a newer CPU for an ancient one unless it is told.
BLAS_KERNELS = {"avx512": "SkylakeX", "avx2": "Haswell"}
HOLD_TO_AVX2 = {
    "NPY_DISABLE_CPU_FEATURES": "X86_V4 AVX512_ICL AVX512_SPR",
    "FAISS_SIMD_LEVEL": "AVX2",
    "NUMBA_CPU_NAME": "haswell",
    "NUMBA_CPU_FEATURES": "",
}


def run(level, arguments):
    """The comparisons at one SIMD level, in a process of their own."""
    environment = {name: value for name, value in os.environ.items() if not name.startswith("OPENBLAS_")}
    environment["DBCFAST_SIMD"] = level
    if level in BLAS_KERNELS:
        environment["OPENBLAS_CORETYPE"] = BLAS_KERNELS[level]
    if level != SIMD_LEVEL and level == "avx2":
        environment |= HOLD_TO_AVX2
    elif level != SIMD_LEVEL:
        arguments = [*arguments, "--without-peers"]
    with tempfile.TemporaryDirectory() as folder:
        results = Path(folder) / "results.json"
        command = [sys.executable, "-P", "-m", "pytest", "-q", BENCH, f"--benchmark-json={results}", *arguments]
        subprocess.run(command, env=environment, check=True)
        return [
            row for found in json.loads(results.read_text())["benchmarks"] for row in found["extra_info"]["comparisons"]
        ]


def same_comparison(comparisons, row):
    """The comparison at another level, where another peer may have been the fastest, or the target may differ."""
    named = [other for other in comparisons if other["name"] == row["name"]]
    return max(named, key=lambda other: (other["target"] == row["target"], other["peer"] == row["peer"]))


def ratio_tables(comparisons, lower):
    header = ["Call", "Ours", "Against", "Ratio", "Target"]
    header += ["AVX2 ratio"] * ("avx2" in lower) + ["Ours, baseline"] * ("baseline" in lower)
    sections = []
    for section, members in groupby(comparisons, lambda row: row["section"]):
        rows = []
        for row in members:
            rows.append([row["name"], duration(row["seconds"]), row["peer"], times(ratio(row)), verdict(row)])
            if "avx2" in lower:
                rows[-1].append(times(ratio(same_comparison(lower["avx2"], row))))
            if "baseline" in lower:
                rows[-1].append(duration(same_comparison(lower["baseline"], row)["seconds"]))
        sections.append(f"### {section}\n\n{table(header, rows)}")
    return "\n\n".join(sections)


def error_table(comparisons):
    rows = [
        [row["name"], times(ratio(row)), f"{row['errors'][0]:.0e}", row["peer"], f"{row['errors'][1]:.0e}"]
        for row in comparisons
        if row["errors"]
    ]
    return table(["Call", "Speed ratio", "Our error", "Against", "Their error"], rows)


def losses(comparisons):
    rows = [
        [r["name"], r["peer"], times(ratio(r)), verdict(r)] for r in comparisons if ratio(r) < max(1, r["target"] or 1)
    ]
    return table(["Call", "Against", "Ratio", "Target"], rows)


def draw_chart(comparisons, lower, path):
    """Every comparison that has a target, in the order of the tables."""
    comparisons = [row for row in comparisons if row["target"]]
    figure, rows = Figure(figsize=(9, 1 + 0.155 * len(comparisons)), layout="constrained"), range(len(comparisons))
    ax = figure.subplots()
    ax.scatter([ratio(row) for row in comparisons], rows, s=22, label=SIMD_LEVEL, zorder=3)
    if "avx2" in lower:
        ax.scatter(
            [ratio(same_comparison(lower["avx2"], row)) for row in comparisons], rows, s=22, marker="x", label="avx2"
        )
    ax.scatter([row["target"] for row in comparisons], rows, marker="|", color="black", label="target")
    ax.axvline(1, color="grey", linewidth=0.8)
    ax.set_yticks(rows, [f"{row['name']} / {row['peer']}" for row in comparisons], fontsize=7)
    ax.set(xscale="log", xlabel="Times as fast as the peer", ylim=(len(comparisons), -1))
    ax.xaxis.set_major_formatter("{x:g}x")
    ax.tick_params(top=True, labeltop=True)
    ax.grid(alpha=0.25)
    ax.legend(loc="upper right")
    figure.savefig(path, dpi=100)


def write_page(comparisons, lower):
    page = DOCS / "performance.md"
    write_section(page, "machine", f"Measured on: {machine(*PEERS)}.")
    write_section(page, "ratios", ratio_tables(comparisons, lower))
    write_section(page, "errors", error_table(comparisons))
    write_section(page, "losses", losses(comparisons))
    draw_chart(comparisons, lower, DOCS / "images" / "ratios.png")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, epilog="Other options, such as -k or --data, go to pytest.")
    parser.add_argument("--write", action="store_true", help="run at every SIMD level, and rewrite the page")
    options, rest = parser.parse_known_args()
    best = run(SIMD_LEVEL, rest)
    if options.write:
        write_page(best, {level: run(level, rest) for level in supported_levels() if level != SIMD_LEVEL})
