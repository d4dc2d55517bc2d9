"""How many switches a Clos network needs.

A switch has `radix` ports. When the endpoints outgrow one switch, each *leaf* turns some ports upwards, and
every leaf is joined to every *spine*. When the leaves outgrow a spine's ports, the same is done again: leaves
and spines form *pods*, and the like-numbered spines of all pods meet in a group of *cores* (super-spines).

Assumptions: all switches are alike, and all ports run at one speed. A switch spreads its uplinks evenly, so
the number of switches above it divides the number of its uplinks. A pod that is not full still has all its spines.

Source: Al-Fares, Loukissas and Vahdat, "A scalable, commodity data center network architecture" (SIGCOMM 2008).
"""

import math
from dataclasses import dataclass

from aifabric_widgets import _checks
from aifabric_widgets.models import _limits, _ports

__all__ = ["ClosSize", "clos_size"]


@dataclass(frozen=True, kw_only=True)
class ClosSize:
    """How many switches and links each tier of a Clos network has."""

    endpoints: int
    radix: int
    leaves: int
    leaf_down_ports: int
    leaves_per_pod: int
    spines: int = 0
    cores: int = 0
    leaf_uplinks: int = 0
    spine_uplinks: int = 0

    @property
    def tiers(self) -> int:
        return 1 + bool(self.spines) + bool(self.cores)

    @property
    def pods(self) -> int:
        return math.ceil(self.leaves / self.leaves_per_pod)

    @property
    def switches(self) -> int:
        return self.leaves + self.spines + self.cores

    @property
    def leaf_spine_links(self) -> int:
        return self.leaves * self.leaf_uplinks

    @property
    def spine_core_links(self) -> int:
        return self.spines * self.spine_uplinks

    @property
    def links(self) -> int:
        """With one for each endpoint."""
        return self.endpoints + self.leaf_spine_links + self.spine_core_links

    @property
    def oversubscription(self) -> float:
        """A full leaf's ports down, over its uplinks."""
        return self.leaf_down_ports / self.leaf_uplinks if self.spines else 1.0

    @property
    def core_oversubscription(self) -> float:
        """The same for a spine, and so between pods."""
        return self.leaves_per_pod / self.spine_uplinks if self.cores else 1.0


def clos_size(
    endpoints: int,
    radix: int,
    oversubscription: float = 1,
    *,
    core_oversubscription: float = 1,
    spines: int | None = None,
    leaves: int | None = None,
) -> ClosSize:
    """The Clos with the fewest tiers, up to three.

    >>> size = clos_size(endpoints=1024, radix=64)
    >>> size.leaves, size.spines, size.cores
    (32, 16, 0)

    The two ratios are ports down over ports up, at a leaf and at a spine, and are met or bettered in whole ports.
    `spines` fixes the number of spines in two tiers. Too few leave some uplinks with nowhere to plug in:

    >>> clos_size(1024, 64, spines=4).oversubscription
    4.0

    `leaves` asks for at least that many, for a wiring that keeps some of their ports empty.
    """
    endpoints = _checks.count("endpoints", endpoints, 1, _limits.ENDPOINTS)
    radix = _checks.count("radix", radix, *_limits.RADIX)
    ratio = _checks.number("oversubscription", oversubscription, *_limits.OVERSUBSCRIPTION)
    core_ratio = _checks.number("core_oversubscription", core_oversubscription, *_limits.OVERSUBSCRIPTION)
    spines = None if spines is None else _checks.count("spines", spines, 1, _limits.RADIX[1])
    down, _ = _ports.split(radix, ratio)
    asked_leaves = 1 if leaves is None else _checks.count("leaves", leaves, 1, _limits.ENDPOINTS)
    leaves = max(asked_leaves, math.ceil(endpoints / down))
    return _over_leaves(endpoints, leaves, radix, ratio, core_ratio, spines)


def _over_leaves(
    endpoints: int, leaves: int, radix: int, ratio: float, core_ratio: float, spines: int | None
) -> ClosSize:
    if endpoints <= radix and spines is None:
        return ClosSize(endpoints=endpoints, radix=radix, leaves=1, leaf_down_ports=radix, leaves_per_pod=1)
    down, up = _ports.split(radix, ratio)
    shared = {"endpoints": endpoints, "radix": radix, "leaves": leaves, "leaf_down_ports": down}
    if spines is not None:
        up = spines * _links_to_each_spine(leaves, up, spines, radix)
        return ClosSize(**shared, leaves_per_pod=leaves, spines=spines, leaf_uplinks=up)
    if leaves <= radix:
        return ClosSize(**shared, leaves_per_pod=leaves, spines=_switches_above(leaves, up, radix), leaf_uplinks=up)

    leaves_per_pod, spine_up = _ports.split(radix, core_ratio)
    pods = math.ceil(leaves / leaves_per_pod)
    if pods > radix:
        raise _checks.InputError(
            f"Three tiers of {radix}-port switches join at most {radix * leaves_per_pod:,} leaves of {down} endpoints, "
            f"and these {endpoints:,} endpoints need {leaves:,}. Raise the radix or the oversubscription."
        )
    return ClosSize(
        **shared,
        leaves_per_pod=leaves_per_pod,
        spines=pods * up,
        cores=up * _switches_above(pods, spine_up, radix),
        leaf_uplinks=up,
        spine_uplinks=spine_up,
    )


def _switches_above(below: int, uplinks: int, radix: int) -> int:
    """The fewest that have enough ports, and among which each switch below can share its uplinks evenly."""
    enough = math.ceil(below * uplinks / radix)
    return next(count for count in range(enough, uplinks + 1) if uplinks % count == 0)


def _links_to_each_spine(leaves: int, uplinks: int, spines: int, radix: int) -> int:
    if leaves > radix:
        raise _checks.InputError(
            f"Every leaf must reach every spine, and a spine has {radix} ports for {leaves:,} leaves. "
            "Raise the radix, or leave the number of spines open so that a third tier can be added."
        )
    if spines > uplinks:
        raise _checks.InputError(f"spines must be at most {uplinks}, the uplinks of one leaf, not {spines:,}.")
    return min(uplinks // spines, radix // leaves)
