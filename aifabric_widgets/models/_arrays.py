"""The kinds of array that the models pass around."""

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Indices = NDArray[np.intp]
"""Places in other arrays. In a browser these have only 32 bits."""
Ranks = NDArray[np.int64]
"""The numbers of GPUs in a job."""


def rank_among_equals(values: NDArray[np.integer]) -> Indices:
    """For each entry, how many earlier entries have the same value.

    >>> rank_among_equals(np.array([7, 3, 7, 7, 3])).tolist()
    [0, 0, 1, 2, 1]
    """
    order = np.argsort(values, kind="stable")
    rank = np.empty(values.size, np.intp)
    rank[order] = np.arange(values.size) - np.searchsorted(values[order], values[order])
    return rank
