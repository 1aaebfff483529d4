"""Time every selector at n and 10 n, and set its growth beside what its docstring allows."""

import time
import timeit

import numpy as np
from inputs import overlapping
from report import duration, machine, run_parts, table

from dbcfast import prototypes as p

# Leaving the caches makes the same work dearer, which no order of growth accounts for.
CACHE_ALLOWANCE = 2

COSTS = {
    "n": lambda n, m: n,
    "n log n": lambda n, m: n * np.log(n),
    "n m": lambda n, m: n * m,
    "n m^2": lambda n, m: n * m**2,
    "n^2": lambda n, m: n**2,
    "n^2 log m": lambda n, m: n**2 * np.log(m),
    "n^2 log n": lambda n, m: n**2 * np.log(n),
    "n^3": lambda n, m: n**3,
}
# The smaller n, and the docstring's time for fixed d. Budgets are the default tenth, so m grows with n.
CASES = [
    (p.Random(), 20_000, "n"),
    (p.RandomC(), 20_000, "n log n"),
    (p.Given([0, 1]), 20_000, "n"),
    (p.KCentres(), 3000, "n m"),
    (p.ModeSeek(), 2000, "n^2"),
    (p.FukunagaMantock(), 600, "n^2"),
    (p.CNN(), 3000, "n m"),
    (p.FCNN(), 2000, "n^2"),
    (p.RNN(), 2000, "n m"),
    (p.SNN(solver="greedy"), 1000, "n^2"),
    (p.TomekCNN(), 1000, "n m"),
    (p.TomekCNN(method=2), 400, "n^2 log n"),
    (p.ENN(), 2000, "n^2"),
    (p.EdiCon(), 2000, "n^2"),
    (p.FeatSel(), 500, "n^2 log m"),
    (p.Greedy(), 200, "n^3"),
    (p.LinProg(), 150, "n^3"),
    (p.KCentresLP(), 300, "n m^2"),
    (p.Chain([p.ENN(), p.RNN()]), 2000, "n^2"),
    (p.Recursive(p.CNN()), 3000, "n m"),
    (p.PNN(), 1000, "n^2"),
    (p.VQ(), 3000, "n m"),
    (p.Bootstrap(), 3000, "n m"),
    (p.LVQ3(), 1500, "n m"),
    (p.HYB(), 400, "n^2"),
]


def measure(selector, n):
    """CPU seconds and prototypes kept, on two Gaussian classes in 16 dimensions."""
    X, y = overlapping(n, 16)
    if "random_state" in selector.get_params():
        selector.set_params(random_state=0)
    seconds = timeit.timeit(lambda: selector.fit(X, y), timer=time.process_time, number=1)
    if seconds < 0.2:
        seconds = min(timeit.repeat(lambda: selector.fit(X, y), timer=time.process_time, number=1, repeat=3))
    return seconds, len(selector.prototypes_)


def growth_report(_):
    every = {name for name in p.__all__ if issubclass(getattr(p, name), p.Selector)} - {"Selector"}
    assert {type(selector).__name__ for selector, _, _ in CASES} == every
    rows, too_steep = [], []
    for selector, n, cost in CASES:
        name = f"`{selector!r}`"
        (small, m), (large, large_m) = measure(selector, n), measure(selector, 10 * n)
        if isinstance(selector, p.KCentresLP):  # Its m is the number of centres.
            m, large_m = n // 10, n
        growth, order = large / small, COSTS[cost](10 * n, large_m) / COSTS[cost](n, m)
        rows.append([name, f"{n:,}", duration(small), duration(large), f"{growth:.0f}x", f"{cost}: {order:.0f}x"])
        if growth > CACHE_ALLOWANCE * order:
            too_steep.append(name)
    text = table(["Selector", "n", "Time at n", "At 10 n", "Growth", "Stated order"], rows)
    text += f"\n\nCPU time on one thread of: {machine()}."
    if too_steep:
        raise SystemExit(
            f"{text}\n\nGrowing more than {CACHE_ALLOWANCE} times as fast as stated: {', '.join(too_steep)}"
        )
    return text, []


if __name__ == "__main__":
    run_parts(__doc__, {"growth": growth_report}, "selectors.md")
