"""The sections of docs/performance.md, from the JSON that pytest-benchmark saved for one or more runs."""

import json
from itertools import takewhile

from ratios import comparisons, grouped
from report import duration, table, times

LEVELS = ["avx512", "avx2", "baseline"]
# These show a limit or a cost of ours, and do not do the case's job.
NOT_PEERS = {"bare X @ Y.T", "bare float32 X @ Y.T", "our Euclidean", "one thread"}
REPRESENTATIVE = [
    "Euclidean, float64, 3,001 x 1,003 x 61",
    "Euclidean, float32, 3,001 x 1,003 x 61",
    "Euclidean, float64, 2,003 x 997 x 800",
    "cityblock, float64, 3,001 x 1,003 x 61",
    "Mahalanobis, 2,003 x 997 x 60",
    "cdist, canberra, 1,003 x 501 x 61",
    "Tanimoto, 1,003 x 2,003 x 2,048",
    "sparse cosine, 2,003 x 1,003 x 20,000, Zipf",
    "Gower, 1,003 rows of 12",
    "Hausdorff, 70 x 70 outlines of 100",
    "DTW, 101 series of 150 x 1",
    "msm, 61 x 47 series of 200 x 1",
    "nearest, k = 5, Gaussian float64, 100,003 x 100,019 x 3",
    "nearest, k = 10, float32, 2,003 x 20,011 x 64",
    "CNN, 20,011 x 16, 10 classes",
    "KCentres(0.1), 20,000 x 16, 2 classes",
    "ENN, 5,000 x 20",
    "default predict, 3,001 x 20, 2 classes",
]


def against_the_fastest(runs):
    """A comparison for each level and case. Where runs overlap, the later one counts."""
    found = {}
    for run in runs:
        # An entry whose check failed has no extra_info.
        entries = [entry["extra_info"] for entry in run["benchmarks"] if entry["extra_info"]]
        rows = comparisons(entry for entry in entries if entry["implementation"] not in NOT_PEERS)
        for key, own in grouped(rows, lambda row: (row.level, row.case)).items():
            found[key] = min(own, key=lambda row: row.ratio)
    return found


def representative_table(found, level):
    if absent := [case for case in REPRESENTATIVE if (level, case) not in found]:
        raise SystemExit(f"The page needs these at {level}, each with a peer: {'; '.join(absent)}.")
    chosen = (found[level, case] for case in REPRESENTATIVE)
    rows = [[row.case, duration(row.seconds), row.peer, times(row.ratio)] for row in chosen]
    return table(["Call", "Ours", "Fastest peer", "Ratio"], rows)


def shared_start(lists):
    return [parts[0] for parts in takewhile(lambda parts: len(set(parts)) == 1, zip(*lists, strict=False))]


def listed(cases):
    """The names with what they share written once, as in "cdist, (dice; yule), 12 x 9 x 5"."""
    names = [case.split(", ") for case in dict.fromkeys(cases)]
    if len(names) == 1:
        return ", ".join(names[0])
    start = shared_start(names)
    end = shared_start([parts[len(start) :][::-1] for parts in names])[::-1]
    differing = "; ".join(", ".join(parts[len(start) : len(parts) - len(end)]) for parts in names)
    return ", ".join([*start, f"({differing})", *end])


def span(ratios):
    return " to ".join(dict.fromkeys(map(times, (min(ratios), max(ratios))))) if ratios else ""


def loss_table(found, levels):
    """A row for each benchmark function that has a case in which a peer is faster."""
    # One that prints as 1.00x is a tie.
    losses = [row for row in found.values() if round(row.ratio, 2) < 1]
    rows = [
        [
            listed(row.case for row in own),
            ", ".join(dict.fromkeys(row.peer for row in own)),
            *(span([row.ratio for row in own if row.level == level]) for level in levels),
        ]
        for own in grouped(losses, lambda row: row.family).values()
    ]
    return table(["Calls", "Faster peer", *levels], rows, aligned=False)


def sections(paths):
    """The text for each marker on the page."""
    runs = [json.loads(path.read_text("utf-8")) for path in paths]
    found = against_the_fastest(runs)
    levels = sorted({level for level, _ in found}, key=LEVELS.index)
    if not levels:
        raise SystemExit("These runs compare nothing with a peer.")
    best_run = next(
        run for run in runs if any(row["extra_info"].get("level") == levels[0] for row in run["benchmarks"])
    )
    return {
        "machine": f"Measured on: {best_run['measured_on']}.",
        "ratios": representative_table(found, levels[0]),
        "losses": loss_table(found, levels),
    }
