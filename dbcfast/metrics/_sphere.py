"""Distances between places."""

import copy
from typing import Any, Self

import numpy as np

from .._base import Array
from .._core import kernels
from .._core.sweep import Source
from .._data.frame import column_names
from ._embedded import Embedded
from ._norms import Norm


class _Arc(Norm):
    def norms(self, rows: Array, columns: Array | kernels.Panel) -> Source:
        return kernels.Norms(rows, columns, kernels.Term.SQUARES, 2, True, arcs=True)


class Haversine(Embedded):
    """The angle, in radians, between two places on a sphere. Times 6,371, it is kilometres on Earth.

    Parameters
    ----------
    degrees : bool, default=False
        Whether the two columns, latitude and longitude, are in degrees and not in radians. A frame may have
        longitude first, if its columns' names start with "lon" or "lng", and "lat". An array is then taken to be in
        the order of the reference frame: Y, or the training set.

    Examples
    --------
    >>> from dbcfast import pairwise
    >>> (6371 * pairwise([[51.5, -0.13]], [[48.86, 2.35]], Haversine(degrees=True))).round()
    array([[343.]])
    """

    norm = _Arc()
    continuous = False
    longitude_first_ = False

    def __init__(self, *, degrees: bool = False) -> None:
        self.degrees = degrees

    def _for_columns(self, names: list[Any] | None) -> Self:
        metric = copy.copy(self)
        metric.longitude_first_ = self._has_longitude_first(names)
        return metric

    def _has_longitude_first(self, names: list[Any] | None) -> bool:
        starts = [str(name)[:3].lower().replace("lng", "lon") for name in names or ()]
        return starts[0] == "lon" if sorted(starts) == ["lat", "lon"] else self.longitude_first_

    def _latitude_first(self, rows: Array) -> Array:
        return rows[:, ::-1] if self.longitude_first_ else rows

    def check(self, X: Any, name: str) -> Array:
        rows = super().check(X, name)
        if rows.shape[1] != 2:
            raise ValueError(f"{name} must have two columns, latitude and longitude, not {rows.shape[1]}.")
        if self._has_longitude_first(column_names(X)) != self.longitude_first_:
            rows = rows[:, ::-1]
        limits = np.array([90, 360]) * (1.000001 if self.degrees else 1.000001 * np.pi / 180)
        if (is_beyond := np.abs(self._latitude_first(rows)) > limits).any():
            row = is_beyond.argmax() // 2
            remedy = "Is latitude first?" if self.degrees else "For degrees, use Haversine(degrees=True)."
            unit = "degrees" if self.degrees else "radians"
            raise ValueError(
                f"Row {row} of {name}, {rows[row].tolist()}, is no latitude and longitude in {unit}. {remedy}"
            )
        return rows

    def embed(self, rows: Array, n_jobs: int | None) -> Array:
        angles = np.multiply(self._latitude_first(rows), np.pi / 180 if self.degrees else 1, dtype=np.float64)
        sines, cosines, points = np.sin(angles), np.cos(angles), np.empty((len(rows), 3), rows.dtype)
        points[:, 0], points[:, 1], points[:, 2] = (
            cosines[:, 0] * cosines[:, 1],
            cosines[:, 0] * sines[:, 1],
            sines[:, 0],
        )
        return points
