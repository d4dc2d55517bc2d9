"""How much of a slowdown each fault is to blame for.

Faults do not add up. A slow NIC costs nothing behind a slower one, and loss and a dead spine that each hide behind the
computing may not hide together. So a fault's share is what it adds, averaged over every order in which the faults could
have come: its Shapley value. The shares add up to the whole, and a fault that never matters gets none.

Source: Shapley, "A value for n-person games" (1953).
"""

import math
from dataclasses import dataclass, field, replace
from itertools import combinations

from aifabric_widgets.models.communication.fault import Fault
from aifabric_widgets.models.planning import design as designs
from aifabric_widgets.models.planning.design import Design, Evaluation

__all__ = ["Blame", "Share", "apportion"]


@dataclass(frozen=True, kw_only=True)
class Share:
    """One fault's part in a slowdown.

    Each time is for one step.
    """

    fault: Fault
    share_s: float
    alone_s: float
    """What it would add to a healthy cluster."""
    repair_s: float
    """What repairing it, and none of the others, would save."""


@dataclass(frozen=True, kw_only=True)
class Blame:
    """A design with and without its faults, and each fault's share of the difference."""

    healthy: Evaluation = field(repr=False)
    faulty: Evaluation
    shares: tuple[Share, ...]

    @property
    def slowdown(self) -> float:
        return self.faulty.step.time_s / self.healthy.step.time_s


def apportion(design: Design) -> Blame:
    """Share a design's slowdown among its faults.

    >>> from aifabric_widgets.models import Cluster, Job
    >>> twins = (Fault("straggler", slowdown=1.5),) * 2
    >>> result = apportion(Design(job=Job("Llama 3 8B", data=8), cluster=Cluster(), faults=twins))
    >>> [(round(each.share_s / each.alone_s, 6), each.repair_s) for each in result.shares]
    [(0.5, 0.0), (0.5, 0.0)]
    """
    faulty = designs.evaluate(design)
    count = len(design.faults)
    everything = frozenset(range(count))
    times_s = {
        frozenset(some): designs.evaluate(
            replace(design, faults=tuple(design.faults[index] for index in some))
        ).step.time_s
        for size in range(count + 1)
        for some in combinations(range(count), size)
    }

    def share(index: int) -> Share:
        added_s = {before: times_s[before | {index}] - times_s[before] for before in times_s if index not in before}
        return Share(
            fault=design.faults[index],
            share_s=sum(time_s / math.comb(count - 1, len(before)) for before, time_s in added_s.items()) / count,
            alone_s=added_s[frozenset()],
            repair_s=added_s[everything - {index}],
        )

    healthy = designs.evaluate(replace(design, faults=()))
    return Blame(healthy=healthy, faulty=faulty, shares=tuple(map(share, range(count))))
