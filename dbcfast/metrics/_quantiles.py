"""Quantiles of ever shorter intervals of a series, as in QUANT (Dempster, Schmidt and Webb)."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy import fft

from .._base import Array

_MOST_QUANTILES, _SMOOTHING = 16, 5


def stacked(series: Array, length: int, frame: Array) -> Array:
    """Shape (series, channels, length), in float32 and on the channels' scales. Other lengths are stretched."""
    stack = np.empty((len(series), len(frame), length))
    for own, item in zip(stack, series, strict=True):
        if len(item) != length:
            places = np.linspace(0, len(item) - 1, length)
            before, after = np.floor(places).astype(np.intp), np.ceil(places).astype(np.intp)
            item = item[before] + (places - before)[:, None] * (item[after] - item[before])
        own[:] = item.T
    return ((stack - frame[:, :1]) / frame[:, 1:]).clip(-1e15, 1e15).astype(np.float32)


def interval_quantiles(stack: Array, depth: int) -> list[Array]:
    """Rows of them for the values, their smoothed slopes, their second differences and their spectrum."""
    forms, length = [stack], stack.shape[2]
    if length > 2:
        steps = np.arange(length - 1)
        ahead, behind = (steps + 1 + _SMOOTHING // 2).clip(max=length - 1), (steps - _SMOOTHING // 2).clip(0)
        forms += [stack[..., ahead] - stack[..., behind], np.diff(stack, 2), np.abs(fft.rfft(stack))]
    return [_of_intervals(form, depth) for form in forms]


def _of_intervals(form: Array, depth: int) -> Array:
    """Of the whole, its halves, its quarters and so on, each also shifted by half its size."""
    length, parts = form.shape[2], []
    for level in range(min(depth, max(1, (length - 1).bit_length()))):
        size = -(-length // 2**level)
        starts = np.linspace(0, length - size, 2 ** (level + 1) - 1).round().astype(np.intp)
        intervals = np.ascontiguousarray(sliding_window_view(form, size, axis=2)[:, :, starts])
        intervals.sort()
        count = min(_MOST_QUANTILES, 1 + size // 3)
        ranks = np.linspace(0, size - 1, count).round().astype(np.intp) if count > 1 else [size // 2]
        quantiles = intervals[..., ranks]
        # Every other one tells of the shape, whatever the level.
        quantiles[..., 1::2] -= intervals.mean(axis=3, keepdims=True)
        parts.append(quantiles.reshape(len(form), -1))
    return np.hstack(parts)
