"""Markdown tables, and a line on the machine, for all the benchmarks."""

import platform
import re
import threading
import time
from importlib.metadata import version

import psutil
from cpuinfo import get_cpu_info
from threadpoolctl import threadpool_limits

from dbcfast._core import SIMD_LEVEL


def table(header, rows):
    """A Markdown table that also lines up in a terminal."""
    cells = [[str(cell) for cell in row] for row in [header, *rows]]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    cells.insert(1, ["-" * width for width in widths])
    return "\n".join("| " + " | ".join(map(str.ljust, row, widths)) + " |" for row in cells)


def duration(seconds):
    unit, scale = ("s", 1) if seconds >= 1 else ("ms", 1e3) if seconds >= 1e-3 else ("µs", 1e6)
    return f"{float(f'{seconds * scale:.3g}'):g} {unit}"


def ratio(row):
    return row["peer_seconds"] / row["seconds"]


def times(factor):
    return f"{factor:,.0f}x" if factor >= 20 else f"{factor:.1f}x" if factor >= 3 else f"{factor:.2f}x"


def verdict(row):
    return "" if row["target"] is None else f"{row['target']:.3g}x" + " missed" * (ratio(row) < row["target"])


def ratio_table(comparisons):
    rows = [
        [r["name"], duration(r["seconds"]), r["peer"], duration(r["peer_seconds"]), times(ratio(r)), verdict(r)]
        for r in comparisons
    ]
    return table(["Call", "Ours", "Against", "Theirs", "Ratio", "Target"], rows)


def machine(*packages):
    """The hardware and versions behind a set of figures."""
    cpu = get_cpu_info()
    family = f" (family {cpu['family']})" if "family" in cpu else ""
    versions = ", ".join(f"{name} {version(name)}" for name in ("numpy", "scipy", "scikit-learn", *packages))
    return (
        f"{cpu['brand_raw']}{family}, {cpu['count']} cores, {SIMD_LEVEL}; "
        f"Python {platform.python_version()} on {platform.system()}; {versions}"
    )


def write_section(page, name, text):
    """Replace what stands between `<!-- name -->` and `<!-- end name -->` in a docs page."""
    pattern = re.compile(rf"(<!-- {name} -->\n).*?(<!-- end {name} -->)", re.DOTALL)
    page.write_text(pattern.sub(lambda found: f"{found[1]}\n{text}\n\n{found[2]}", page.read_text("utf-8")), "utf-8")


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


def run_parts(parts, folder, page):
    """Print each part's table, put it in its section of a docs page if one is given, and end with the targets."""
    targets = []
    for section, measure in parts.items():
        with threadpool_limits(1):
            text, found = measure(folder)
        print(text, end="\n\n", flush=True)
        targets += found
        if page:
            write_section(page, section, text)
    rows = [[name, f"{value:.2f}", goal, "yes" if value >= goal else "no"] for name, value, goal in targets]
    print(table(["Measure", "Result", "At least", "Met"], rows))
