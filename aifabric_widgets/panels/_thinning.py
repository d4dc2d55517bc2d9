"""Fewer points for a long trace than it has, and about as many as the screen."""

import numpy as np
from numpy.typing import NDArray

Trace = NDArray[np.float64]

_BUCKETS = 250


def extremes(time: Trace, values: Trace) -> tuple[Trace, Trace]:
    """The ends, and the lowest and highest point of each stretch, so that no peak is lost."""
    size = -(-len(values) // _BUCKETS)
    stretches = np.pad(values, (0, -len(values) % size), mode="edge").reshape(-1, size)
    starts = size * np.arange(len(stretches))
    kept = np.unique([0, len(values) - 1, *(starts + stretches.argmin(axis=1)), *(starts + stretches.argmax(axis=1))])
    return time[kept], values[kept]


def means(values: Trace) -> Trace:
    """The mean of each stretch, for rates."""
    starts = np.linspace(0, len(values), min(_BUCKETS, len(values)), endpoint=False).astype(np.intp)
    return np.asarray(np.add.reduceat(values, starts) / np.diff(starts, append=len(values)))


def between(times: Trace, ends: Trace, totals: Trace) -> Trace:
    """The mean rate from each of `times` to the next, of something whose running `totals` are known at `ends`."""
    rates = np.diff(np.interp(times, ends, totals)) / np.diff(times)
    return np.append(rates, rates[-1])
