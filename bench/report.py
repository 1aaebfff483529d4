"""What all the benchmarks share: Markdown tables, a line on the machine, and the scripts' command line."""

import argparse
import os
import platform
import re
import sys
import threading
import time
from concurrent.futures import ProcessPoolExecutor
from importlib.metadata import distributions
from importlib.util import find_spec
from multiprocessing import get_context
from pathlib import Path

import psutil
from cpuinfo import get_cpu_info
from threadpoolctl import threadpool_limits

from dbcfast._core import SIMD_LEVEL

DOCS = Path(__file__).parents[1] / "docs"
OURS = "dbcfast"


class Unavailable(Exception):
    """A part cannot run, for lack of its sets."""


def table(header, rows, aligned=True):
    """A Markdown table that also lines up in a terminal, unless a few long cells would make every row long."""
    cells = [[str(cell) for cell in row] for row in [header, *rows]]
    widths = [max(map(len, column)) if aligned else 3 for column in zip(*cells, strict=True)]
    cells.insert(1, ["-" * width for width in widths])
    return "\n".join("| " + " | ".join(map(str.ljust, row, widths, strict=True)) + " |" for row in cells)


def duration(seconds):
    unit, scale = ("s", 1) if seconds >= 1 else ("ms", 1e3) if seconds >= 1e-3 else ("µs", 1e6)
    return f"{float(f'{seconds * scale:.3g}'):g} {unit}"


def times(factor):
    return f"{factor:,.0f}x" if factor >= 20 else f"{factor:.1f}x" if factor >= 3 else f"{factor:.2f}x"


def installed(module):
    return find_spec(module) is not None


def machine(*packages):
    """The hardware behind a set of figures, and the versions of those packages that are installed."""
    cpu = get_cpu_info()
    family = f" (family {cpu['family']})" if "family" in cpu else ""
    names = ("numpy", "scipy", "scikit-learn", *packages)
    versions = ", ".join(f"{name} {found.version}" for name in names for found in distributions(name=name))
    return (
        f"{cpu['brand_raw']}{family}, {cpu['count']} cores, {SIMD_LEVEL}; "
        f"Python {platform.python_version()} on {platform.system()}; {versions}"
    )


def write_section(page, name, text):
    """Replace what stands between `<!-- name -->` and `<!-- end name -->` in a docs page."""
    pattern = re.compile(rf"(<!-- {name} -->\n).*?(<!-- end {name} -->)", re.DOTALL)
    content, count = pattern.subn(lambda found: f"{found[1]}\n{text}\n\n{found[2]}", page.read_text("utf-8"))
    if not count:
        print(f"Not written: {page.name} has no section <!-- {name} -->.", file=sys.stderr)
    page.write_text(content, "utf-8")


def watched(call):
    """The result, the seconds, and the most memory in MiB that the process held beyond what it had before."""
    process, done = psutil.Process(), threading.Event()
    readings = [process.memory_info().rss]

    def watch():
        while not done.wait(0.005):
            readings.append(process.memory_info().rss)

    threading.Thread(target=watch).start()
    start = time.perf_counter()
    result = call()
    done.set()
    return result, time.perf_counter() - start, (max(readings) - readings[0]) / 2**20


def alone(function, *arguments):
    """Run in a new process, so that no measurement inherits another's memory."""
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        return pool.submit(function, *arguments).result()


def folder(text):
    if not Path(text).is_dir():
        raise argparse.ArgumentTypeError(f"{text} is not a folder")
    return Path(text)


def positive(text):
    if int(text) < 1:
        raise argparse.ArgumentTypeError("must be at least 1")
    return int(text)


def parse_options(description, parts, page, data, own_options):
    parser = argparse.ArgumentParser(description=description, formatter_class=argparse.RawDescriptionHelpFormatter)
    if data:
        parser.add_argument("--data", type=folder, help=f"{data} (default: sets inside scikit-learn and aeon)")
    parser.add_argument("--parts", nargs="+", choices=parts, default=list(parts))
    parser.add_argument("--write", action="store_true", help=f"put the tables into docs/{page}")
    for flag, keywords in own_options.items():
        parser.add_argument(flag, **keywords)
    options = parser.parse_args()
    if options.write and data and not options.data:
        parser.error("--write needs --data, since the page describes those sets")
    return options


def run_parts(description, parts, page, prefix="", data=None, own_options=None):
    """A script's main: print each chosen part's text, on one thread, and end with the targets.

    A part maps the options to its text and its targets, each a (measure, result, least result). With --write, only the
    text goes into the page, in the section named by `prefix` and the part. `data` describes the folder of --data.
    """
    options, targets = parse_options(description, parts, page, data, own_options or {}), []
    # For child processes, and libraries that load later.
    os.environ.update(dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1"))
    for part in options.parts:
        try:
            with threadpool_limits(1):
                text, found = parts[part](options)
        except Unavailable as reason:
            print(f"Skipped {part}: {reason}.", end="\n\n")
            continue
        print(text, end="\n\n", flush=True)
        targets += found
        if options.write:
            write_section(DOCS / page, prefix + part, text)
    # The targets were set for the sets of --data.
    if targets and (not data or options.data):
        rows = [[name, f"{value:.2f}", goal, "yes" if value >= goal else "no"] for name, value, goal in targets]
        print(table(["Measure", "Result", "At least", "Met"], rows))
