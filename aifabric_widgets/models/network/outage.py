"""What dead spines and links cost a job, which is seldom the share of capacity that they took with them.

The fabric is a full, non-blocking leaf-spine with one link from each leaf to each spine. A leaf sends one flow from
each of its GPUs to another leaf, and the job waits for the busiest link. With n flows and m paths left, it carries:

    adaptive, spray  n / m
    flowlet          n / m, rounded up, since flows stay whole
    static           one, and the most that hashing the displaced flows puts on any path
    ecmp             the most that hashing all n puts on any path

Where chance enters, the figures are exact averages over all hashes. Assumed: dead links are all on the first leaf,
and go to spines that work. A step computes and then communicates, and repairs to routes take no time.
"""

import math
from dataclasses import dataclass, field

import numpy as np

from aifabric_widgets import _checks
from aifabric_widgets.models.cluster import Cluster
from aifabric_widgets.models.fabric import ROUTINGS, Fabric
from aifabric_widgets.models.fair_share import collisions
from aifabric_widgets.models.network import loads, wiring
from aifabric_widgets.models.network.routing import Routed

__all__ = ["Outage", "Pace", "lose"]

_MOST_SPINES = 64

_EXAMPLE_BYTES = 1e9


@dataclass(frozen=True, kw_only=True)
class Pace:
    """How fast the slowest flow goes, and what that does to a step."""

    slowest_share: float
    """The slowest flow's share of line rate."""
    step: float
    """A step's time, where 1 is a fabric that never congests."""


@dataclass(frozen=True, kw_only=True)
class Outage:
    """A fabric's pace before and after a failure."""

    routing: str
    network_share: float
    capacity_lost: float
    """The share of all uplinks that is dead."""
    before: dict[str, Pace]
    after: dict[str, Pace]
    """For every routing, to compare."""
    example: Routed = field(repr=False)
    """The flows under `routing`, for one hash."""

    @property
    def time_lost(self) -> float:
        """How much longer a step takes than before."""
        return self.after[self.routing].step / self.before[self.routing].step - 1


def lose(
    *,
    dead_spines: int = 1,
    dead_links: int = 0,
    routing: str = "ecmp",
    spines: int = 8,
    every_leaf: bool = False,
    network_share: float = 0.3,
    seed: int = 0,
) -> Outage:
    """Fail some spines and links, and compare what each routing makes of it.

    Only the first leaf sends, unless `every_leaf` does. `network_share` is the network's part of a perfect step.

    >>> outage = lose(dead_spines=1, routing="static")
    >>> outage.capacity_lost, outage.after["static"].slowest_share, outage.after["spray"].slowest_share
    (0.125, 0.5, 0.875)
    """
    spines = _checks.count("spines", spines, 2, _MOST_SPINES)
    dead_spines = _checks.count("dead_spines", dead_spines, 0, _MOST_SPINES)
    dead_links = _checks.count("dead_links", dead_links, 0, _MOST_SPINES)
    every_leaf = _checks.flag("every_leaf", every_leaf)
    network_share = _checks.number("network_share", network_share, 0, 1)
    if dead_spines + dead_links >= spines:
        raise _checks.InputError(
            f"The first leaf has {spines} uplinks, and these failures leave it none, so the job stops. "
            f"Dead spines and dead links must add up to less than {spines}."
        )
    leaves = 2 * spines
    network = wiring.build(
        Cluster(nodes=leaves * spines, gpus_per_node=1),
        Fabric("top_of_rack", radix=leaves, routing=routing),
        dead_spines=range(dead_spines),
        dead_uplinks=range(dead_spines, dead_spines + dead_links),
    )
    # The first leaf's dead links hinder what it sends, and what the last leaf sends to it.
    hindered, others = (2, leaves - 2) if every_leaf else (1, 0)
    left = [spines - dead_spines - dead_links] * hindered + [spines - dead_spines] * others
    return Outage(
        routing=network.fabric.routing,
        network_share=network_share,
        capacity_lost=(dead_spines * leaves + dead_links) / (spines * leaves),
        before={each: _pace(each, spines, [spines] * len(left), network_share) for each in ROUTINGS},
        after={each: _pace(each, spines, left, network_share) for each in ROUTINGS},
        example=loads.route_pattern("next_leaf" if every_leaf else "one_leaf", _EXAMPLE_BYTES, network, seed=seed),
    )


def _pace(routing: str, flows: int, paths: list[int], network_share: float) -> Pace:
    """`paths` has an entry for each leaf that sends."""
    if routing in ("spray", "adaptive", "flowlet"):
        even = flows / min(paths)
        busiest, chance = np.array([math.ceil(even) if routing == "flowlet" else even]), np.ones(1)
    else:
        at_most = np.prod([_at_most(routing, flows, each) for each in paths], axis=0)
        busiest, chance = np.arange(1, flows + 1), np.diff(at_most)
    step = 1 - network_share + network_share * float(chance @ busiest)
    return Pace(slowest_share=float(chance @ (1 / busiest)), step=step)


def _at_most(routing: str, flows: int, paths: int) -> list[float]:
    """The chance that no path has more than 0, 1, … `flows` flows."""
    if routing == "ecmp":
        chances = list(collisions.odds(flows, paths).at_most)
    else:
        chances = [0.0, *(collisions.odds(flows - paths, paths).at_most if paths < flows else ())]
    return chances + [1.0] * (flows + 1 - len(chances))
