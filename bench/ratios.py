"""Pair our entries in one run with the peers', and print the ratios."""

from collections import defaultdict
from dataclasses import dataclass

from report import OURS, duration, table, times


@dataclass(frozen=True)
class Comparison:
    family: str
    case: str
    level: str
    seconds: float
    peer: str
    peer_seconds: float
    target: float | None
    errors: tuple[float, float] | None

    @property
    def ratio(self):
        return self.peer_seconds / self.seconds

    @property
    def verdict(self):
        return "" if self.target is None else f"{self.target:.3g}x" + " missed" * (self.ratio < self.target)


def grouped(items, key):
    groups = defaultdict(list)
    for item in items:
        groups[key(item)].append(item)
    return groups


def comparisons(entries):
    """Each case against its fastest peer, or against each if each has a target. An entry is an `extra_info`."""
    found = []
    for group in grouped(entries, lambda entry: entry["case"]).values():
        peers = {entry["implementation"]: entry for entry in sorted(group, key=lambda entry: entry["seconds"])}
        ours = peers.pop(OURS, None)
        if not (ours and peers):
            continue
        target = ours["target"]
        targets = {peer: target[peer] for peer in peers} if isinstance(target, dict) else {next(iter(peers)): target}
        for peer, goal in targets.items():
            errors = None if ours["error"] is None else (ours["error"], peers[peer]["error"])
            own = (ours[field] for field in ("family", "case", "level", "seconds"))
            found.append(Comparison(*own, peer, peers[peer]["seconds"], goal, errors))
    return found


def ratio_table(found):
    rows = [[r.case, duration(r.seconds), r.peer, duration(r.peer_seconds), times(r.ratio), r.verdict] for r in found]
    return table(["Call", "Ours", "Against", "Theirs", "Ratio", "Target"], rows)


def error_table(found):
    rows = [[row.case, f"{row.errors[0]:.0e}", row.peer, f"{row.errors[1]:.0e}"] for row in found]
    return table(["Call", "Our error", "Against", "Their error"], rows)
