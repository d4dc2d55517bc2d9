"""Which pairs of GPUs a collective uses.

`groups` has a row for each group of GPUs. A pattern gives senders, receivers, and each pair's bytes as a
share of what the average GPU sends.
"""

import math
from collections.abc import Mapping, Sequence

import numpy as np

from aifabric_widgets.models._arrays import Floats, Ranks

Pattern = tuple[Ranks, Ranks, Floats]


def groups(axis_sizes: Mapping[str, int], along: Sequence[str]) -> Ranks:
    """The GPUs that differ only along the named axes.

    >>> groups({"data": 2, "tensor": 3}, along=["data"]).tolist()
    [[0, 3], [1, 4], [2, 5]]
    """
    grid = np.arange(math.prod(axis_sizes.values()), dtype=np.int64).reshape(*axis_sizes.values())
    inside = [index for index, axis in enumerate(axis_sizes) if axis in along]
    members = math.prod(axis_sizes[axis] for axis in along)
    return np.moveaxis(grid, inside, range(-len(inside), 0)).reshape(-1, members)


def of(collective: str, groups: Ranks, domain: Ranks, interleave: int) -> Pattern:
    if collective == "alltoall":
        return all_pairs(groups)
    return pipeline(groups, interleave) if collective == "sendrecv" else rings(groups, domain)


def peers(collective: str, members: int) -> int:
    """The most GPUs that one member of a group sends to."""
    return members - 1 if collective == "alltoall" else 2


def all_pairs(groups: Ranks) -> Pattern:
    members = groups.shape[1]
    sender, receiver = np.nonzero(~np.eye(members, dtype=bool))
    source = groups[:, sender].ravel()
    return source, groups[:, receiver].ravel(), np.full(source.size, 1 / (members - 1))


def pipeline(groups: Ranks, interleave: int) -> Pattern:
    """Forward and back between neighbouring stages. Interleaving also leads from the last to the first."""
    crossings = np.full(groups.shape, float(interleave))
    crossings[:, -1] -= 1
    following = np.roll(groups, -1, axis=1)
    share = crossings / (2 * crossings.mean())
    return _joined((groups, following, share), (following, groups, share))


def rings(groups: Ranks, domain: Ranks) -> Pattern:
    """As many rings as a group has GPUs in a domain, so that each of them is the way out for one ring."""
    ranks = groups.ravel()
    opens_run = np.diff(domain[groups], axis=1, prepend=-1).ravel() != 0
    # A run is the members of one group that share a domain.
    run = np.cumsum(opens_run) - 1
    run_start = np.flatnonzero(opens_run)
    run_length = np.diff(run_start, append=ranks.size)
    place = np.arange(ranks.size) - run_start[run]

    runs = run.reshape(groups.shape)
    next_run = np.where(runs == runs[:, -1:], runs[:, :1], runs + 1).ravel()
    leaving = np.where(next_run == run, 0.0, 1 / run_length[run])
    beside = ranks[run_start[run] + (place + 1) % run_length[run]]
    beyond = ranks[run_start[next_run] + place % run_length[next_run]]
    return _joined((ranks, beside, 1 - leaving), (ranks, beyond, leaving))


def _joined(*parts: Pattern) -> Pattern:
    source, target, share = (np.concatenate([part[i].ravel() for part in parts]) for i in range(3))
    used = share > 0
    return source[used].astype(np.int64), target[used].astype(np.int64), share[used].astype(np.float64)
