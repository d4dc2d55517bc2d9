"""How flows share links: max-min fair rates, and the time at which each flow ends.

Let every flow speed up at the same pace. When a link fills, its flows stop there, and the others go on. In the end each
flow has a bottleneck: a full link on which nobody is faster. So no flow can gain except from one that has no more
than it. This is max-min fairness, as in Bertsekas and Gallager's Data Networks, and it is what a perfect congestion
control would reach. `_filling.py` finds the rates. Assumptions:

- Traffic is a fluid: there are no packets, queues, losses or latency, and rates change in no time.
- A link goes one way, and a flow keeps to one route. A flow that crosses a link twice loads it twice.
- All flows start at time zero.

The tests compare the results with SimGrid's, and with a solver that works in exact fractions.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from aifabric_widgets import _checks, units
from aifabric_widgets.models._arrays import Floats, Indices
from aifabric_widgets.models.fair_share import _filling, _flow_effort, _flow_input
from aifabric_widgets.models.fair_share._flow_network import Network

__all__ = ["fair_rates_gbps", "finish_times_s"]

_Routes = Sequence[Sequence[int] | NDArray[np.integer[Any]]] | NDArray[np.integer[Any]]

# Finish times this close differ only by rounding.
_ROUNDING = 1e-13


def fair_rates_gbps(link_gbps: ArrayLike, routes: _Routes) -> Floats:
    """One rate for each flow.

    `routes` gives the links that each flow crosses, as indices into `link_gbps`: either lists, or a (flows, hops)
    integer array padded with -1. A flow that crosses no link has an infinite rate.

    The first link holds two flows to 50 each, so the third flow gets what is left of the second link:

    >>> fair_rates_gbps([100, 400], [[0], [0, 1], [1]]).tolist()
    [50.0, 50.0, 350.0]
    """
    rates_gbps, _ = _filling.fill(_flow_input.network(link_gbps, routes))
    return rates_gbps


def finish_times_s(link_gbps: ArrayLike, routes: _Routes, size_bytes: ArrayLike, *, tolerance: float = 0) -> Floats:
    """When each flow ends. `size_bytes` is one size for all flows, or one for each.

    A flow with no bytes or no links ends at 0. Any other flow that crosses a link of speed 0 ends at infinity.

    Two flows share 1 GB/s until the small one ends, and then the large one has it all:

    >>> finish_times_s([8], [[0], [0]], [1e9, 3e9]).tolist()
    [2.0, 4.0]

    The result is exact unless `tolerance` is given. With 0.01, flows that end within 1% of the same time hand on their
    bandwidth together. That is much quicker for many unequal sizes. Errors are about as large, but have no bound.
    Unequal sizes that would take more than about a minute to solve are refused.
    """
    network = _flow_input.network(link_gbps, routes)
    gigabits = _flow_input.sizes(size_bytes, network.flows) / units.bytes_per_s(1)
    tolerance = max(_checks.number("tolerance", tolerance, 0, 1), _ROUNDING)

    finish_s = np.zeros(network.flows)
    sends = gigabits > 0
    if not sends.all():
        network, gigabits = network.only(sends), gigabits[sends]
    rates_gbps, _ = _filling.fill(network)
    with np.errstate(divide="ignore"):
        finish_s[sends] = gigabits / rates_gbps

    # With one size the fastest flows end first. They were not on a slower flow's bottleneck, so no rate ever changes.
    if len(gigabits) and gigabits.min() < gigabits.max():
        moves = (finish_s > 0) & (finish_s < np.inf)
        finish_s[moves] = _drain(network.only(moves[sends]), gigabits[moves[sends]], tolerance)
    return finish_s


def _drain(network: Network, gigabits: Floats, tolerance: float) -> Floats:
    """Run until a flow ends, share the links again, and repeat.

    Groups of flows that share no link cannot affect each other. Each keeps its own clock, so all take a step at once.
    """
    finish_s, now_s = np.zeros(network.flows), np.zeros(network.flows)
    running = np.arange(network.flows)
    regroup_at, effort = network.flows, _flow_effort.Effort(tolerance)
    while len(running):
        if len(running) <= regroup_at:
            network = network.trimmed()
            group, regroup_at = network.groups(), len(running) * 9 // 10
            one_size = _least(gigabits, group) == _most(gigabits, group)
        rates_gbps, work = _filling.fill(network)
        ends_s = finish_s[running] = now_s + gigabits / rates_gbps
        effort.count(work, group, ends_s, one_size)

        ending = one_size | (ends_s <= _least(ends_s, group) * (1 + tolerance))
        now_s = _most(np.where(ending, ends_s, 0), group)
        gigabits = (ends_s - now_s) * rates_gbps

        go_on = ~ending
        network = network.only(go_on)
        running, group, one_size = running[go_on], group[go_on], one_size[go_on]
        now_s, gigabits = now_s[go_on], gigabits[go_on]
    return finish_s


def _least(values: Floats, group: Indices) -> Floats:
    """For each flow, the least value in its group."""
    least = np.full(group.max() + 1, np.inf)
    np.minimum.at(least, group, values)
    return least[group]


def _most(values: Floats, group: Indices) -> Floats:
    return -_least(-values, group)
