"""Which pieces decided a series' label."""

from dataclasses import dataclass, field

import numpy as np

from .._base import Array
from .._base.memory import row_blocks
from .._training.view import View
from ..metrics import Pieces
from ..metrics._piece_set import CHANNEL, n_windows


@dataclass
class PieceMatch:
    """A piece of a training series, and where it fits an explained series best.

    Attributes
    ----------
    source, channel, start, step : int
        The piece is `len(values)` values of the training series in row `source`, from `start` on and a `step` apart.
    values : ndarray
        Where a piece outruns a short source series, the last value is repeated, so its differences are 0.
    of_differences : bool
        Whether it is of the differences between successive values.
    normalised : bool
        Whether only its shape is matched, and not its level and size.
    place : int
        Where the best match starts in the explained series.
    is_near : bool
        Whether that match is better than is usual. A piece can also decide by being absent.
    contribution : float
        What it adds to the log odds of the label against its rival.
    series : ndarray
        That channel of the explained series.
    channel_name : str
        Its name, if the training series were frames, and otherwise its number.
    """

    source: int
    channel: int
    start: int
    step: int
    values: Array = field(repr=False)
    of_differences: bool
    normalised: bool
    place: int
    is_near: bool
    contribution: float
    series: Array = field(repr=False)
    channel_name: str = ""

    def __str__(self) -> str:
        last = self.start + (len(self.values) - 1) * self.step
        return (
            f"{'slopes' if self.of_differences else 'piece'} {self.start} to {last} of series {self.source}, channel "
            f"{self.channel_name}: {'found' if self.is_near else 'lacking'} at {self.place}, {self.contribution:+.3f}"
        )


def deciding_pieces(view: View, objects: Array, weights: Array, k: int, n_jobs: int | None) -> list[list[PieceMatch]]:
    """For each series, the k pieces of one channel that add most to its row of `weights` times its dissimilarities."""
    metric = view.metric
    assert isinstance(metric, Pieces)
    Z = metric.features(view.prototypes.objects, n_jobs)[0]
    mean, mean_square, matches = Z.mean(axis=0), np.einsum("ij,ij->j", Z, Z) / len(Z), []
    assert metric.layout_ is not None
    unmixed = np.flatnonzero(metric.pieces_.cuts[: metric.pieces_.count, CHANNEL] < metric.layout_[1])
    for rows in row_blocks(len(objects), 32 * Z.shape[1]):
        series, own, w = metric.by_step(objects[rows]), metric.features(objects[rows], n_jobs)[0], weights[rows]
        # The sum of w (x - z) ** 2 over the prototypes, less its mean over x, feature by feature.
        shares = w.sum(axis=1, keepdims=True) * (own**2 - mean_square) - 2 * (own - mean) * (w.astype(Z.dtype) @ Z)
        shares, places = shares.reshape(len(own), 3, -1).sum(axis=1), metric.pieces_.match(series, n_jobs)[:, 1]
        for i, best in enumerate(unmixed[np.argsort(-shares[:, unmixed], axis=1, kind="stable")[:, :k]]):
            matches.append([_match(metric, j, series[i], places[i, j], own[i, j], shares[i, j]) for j in best])
    return matches


def _match(metric: Pieces, j: int, series: Array, place: float, distance: float, share: float) -> PieceMatch:
    """`place` is a share of the windows, and `distance` is standardised."""
    pieces = metric.pieces_
    channel, order, step, _, is_normalised = pieces.cuts[j].tolist()
    return PieceMatch(
        source=int(pieces.sources[j]),
        channel=channel,
        start=int(pieces.starts[j]),
        step=step,
        values=pieces.in_own_units(j),
        of_differences=bool(order),
        normalised=bool(is_normalised),
        place=round(float(place) * int(n_windows(pieces.cuts[[j]], len(series))[0])),
        is_near=bool(distance < 0),
        contribution=float(share),
        series=series[:, channel].copy(),
        channel_name=str(metric.columns_[channel] if metric.columns_ else channel),
    )
