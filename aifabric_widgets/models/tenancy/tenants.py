"""Several jobs on one fabric: what each loses to its own placement, and what to its neighbours.

Each tenant has whole servers. It computes, runs one collective, and starts again. Whenever one starts or stops
sending, the links are shared out anew (`flows.py`), and each tenant moves at the pace of its slowest flow.

Sharing is fair among flows, not among tenants, as under congestion control with no quotas. So an all-to-all, which
has a flow for every pair of GPUs, crowds out a ring for as long as it lasts.

Assumptions: a tenant's rings follow the order of the cabling, and all its flows send until the slowest is done. Paths
are chosen once, for all the tenants together. Sending does not overlap computing. There are no queues or pauses.
"""

from collections.abc import Callable, Sequence
from dataclasses import KW_ONLY, dataclass, field
from functools import cache

import numpy as np
from numpy.typing import NDArray

from aifabric_widgets import _checks, units
from aifabric_widgets.models import _limits, _placement
from aifabric_widgets.models._arrays import Floats
from aifabric_widgets.models.cluster import Cluster
from aifabric_widgets.models.communication import _patterns
from aifabric_widgets.models.fabric import Fabric
from aifabric_widgets.models.fair_share import flows
from aifabric_widgets.models.network import _relays, _subflows, routing, wiring
from aifabric_widgets.models.network.routing import Routed
from aifabric_widgets.models.network.wiring import Network
from aifabric_widgets.models.penalty import Penalty
from aifabric_widgets.models.tenancy import _cycles

__all__ = ["PLACEMENTS", "Share", "Sharing", "Tenant", "example", "share"]

PLACEMENTS = ("packed", "scattered")

_MAX_TENANTS = 64
_MAX_SOLVED_FLOWS = 20_000_000

# The example's assumptions.
_NODES, _LEAF_DOWN_PORTS = 32, 32
_NOISY_SHARE = 0.7
_STEPS_S = (1.0, 0.83, 1.21, 0.91, 1.13, 0.77, 1.29, 1.07)


@dataclass(frozen=True)
class Tenant:
    """One job on a shared fabric: its servers, and its rhythm of computing and sending.

    `collective` is "all_reduce", which runs as rings, or "alltoall".
    """

    nodes: int
    _: KW_ONLY
    collective: str = "all_reduce"
    step_s: float = 1.0
    """On a fabric that never congests."""
    network_share: float = 0.3
    """The part of that step that is spent sending."""
    start_s: float = 0.0

    def __post_init__(self) -> None:
        _checks.settle(
            self,
            nodes=_checks.count("nodes", self.nodes, 1, _limits.GPUS),
            collective=_checks.choice("collective", self.collective, ("all_reduce", "alltoall")),
            step_s=_checks.number("step_s", self.step_s, 1e-3, 1e3),
            network_share=_checks.number("network_share", self.network_share, 1e-3, 1),
            start_s=_checks.number("start_s", self.start_s, 0, 1e3),
        )

    @property
    def send_s(self) -> float:
        return self.step_s * self.network_share

    @property
    def compute_s(self) -> float:
        return self.step_s - self.send_s


@dataclass(frozen=True, kw_only=True)
class Share:
    """What one tenant gets. A slowdown is a step's time, where 1 is a fabric that never congests."""

    tenant: Tenant
    nodes: tuple[int, ...]
    send_alone_s: float
    """While its neighbours are silent."""
    bursts_s: tuple[tuple[float, float], ...] = field(repr=False)
    """When each step's sending began and ended."""
    uplink_gbps: tuple[float, ...] = field(repr=False)
    """What it would send up from each leaf, if only its NICs held it back."""

    @property
    def slowdown(self) -> float:
        """The average over its steps."""
        return self._slowdown(self._sends_s.mean())

    @property
    def slowdown_alone(self) -> float:
        return self._slowdown(self.send_alone_s)

    @property
    def worst_slowdown(self) -> float:
        return self._slowdown(self._sends_s.max())

    @property
    def penalty(self) -> Penalty:
        """For `collectives.predict`: the average over its steps."""
        return Penalty(bandwidth_share=min(1, _tidy(self.tenant.send_s / self._sends_s.mean())))

    @property
    def _sends_s(self) -> Floats:
        return np.diff(self.bursts_s).ravel()

    def _slowdown(self, send_s: float) -> float:
        return _tidy((self.tenant.compute_s + send_s) / self.tenant.step_s)


@dataclass(frozen=True, kw_only=True)
class Sharing:
    """What each tenant gets of a fabric that they all share."""

    network: Network = field(repr=False)
    placement: str
    shares: tuple[Share, ...]
    _given: tuple[int, ...] = field(default=(), repr=False)

    @property
    def uplink_load(self) -> float:
        """What is asked of the busiest leaf's uplinks when all the tenants send at once, where 1 fills them."""
        room_gbps = _by_leaf(self.network, self.network.links.gbps)
        asked_gbps = np.sum([each.uplink_gbps for each in self.shares], axis=0)
        return _tidy((asked_gbps[room_gbps > 0] / room_gbps[room_gbps > 0]).max(initial=0))


def share(
    network: Network,
    tenants: Sequence[Tenant],
    *,
    placement: str = "packed",
    given: Sequence[int] = (),
    steps: int = 20,
    seed: int = 0,
) -> Sharing:
    """A "packed" tenant gets the next servers in the row, and a "scattered" one gets any.

    >>> thin = Fabric("top_of_rack", radix=40, oversubscription=4, routing="spray")
    >>> network = wiring.build(Cluster(nodes=32), thin)
    >>> [share(network, [Tenant(4)] * 8, placement=each).shares[0].slowdown for each in PLACEMENTS]
    [1.0, 1.9]

    All run until the slowest has made `steps` steps. `seed` changes the scattering and the switches' hash. The nodes
    that are `given` then go to the first tenant, each in exchange for one of its own.
    """
    nodes = _checks.instance("network", network, Network).cluster.nodes
    _check_tenants(tenants, nodes)
    placement, seed = _checks.choice("placement", placement, PLACEMENTS), _limits.seed(seed)
    steps = _checks.count("steps", steps, 1, 1000)

    row = np.arange(nodes) if placement == "packed" else np.random.default_rng(seed).permutation(nodes)
    _give(row, tenants[0].nodes, given)
    seats = [np.sort(each) for each in np.split(row, np.cumsum([each.nodes for each in tenants]))[:-1]]
    patterns = _traffic(network, tenants, seats, steps)
    apart = [routing.route(network, *each, seed=seed) for each in patterns]
    speeds = _speeds(patterns, apart, seed)

    clocks = [_cycles.Clock(each.compute_s, each.send_s, left_s=each.start_s + each.compute_s) for each in tenants]
    _cycles.follow(clocks, speeds, steps)
    shares = (
        Share(
            tenant=tenant,
            nodes=tuple(seats[index].tolist()),
            send_alone_s=tenant.send_s / speeds(tuple(other == index for other in range(len(tenants))))[index],
            bursts_s=tuple(clocks[index].bursts),
            uplink_gbps=_uplink_gbps(apart[index]),
        )
        for index, tenant in enumerate(tenants)
    )
    return Sharing(network=network, placement=placement, shares=tuple(shares), _given=tuple(given))


def example(
    *,
    tenants: int = 8,
    placement: str = "packed",
    given: Sequence[int] = (),
    oversubscription: float = 4,
    routing: str = "spray",
    noisy: bool = False,
    in_step: bool = False,
    network_share: float = 0.3,
    seed: int = 0,
) -> Sharing:
    """32 servers, four under each leaf, shared equally among up to eight tenants.

    >>> round(example(placement="scattered", in_step=True).shares[0].slowdown, 2)
    1.9

    A step takes about a second, and each tenant's differs, unless they are `in_step`. If the first tenant is `noisy`,
    it spends 70% of its step in an all-to-all.
    """
    count = _checks.count("tenants", tenants, 1, len(_STEPS_S))
    noisy, in_step = _checks.flag("noisy", noisy), _checks.flag("in_step", in_step)
    network_share = _checks.number("network_share", network_share, 1e-3, 1)
    uplinks = _LEAF_DOWN_PORTS / _checks.number("oversubscription", oversubscription, 1, 8)
    if uplinks % 4:
        raise _checks.refusal("oversubscription", "1, 2, 4 or 8", oversubscription)
    fabric = Fabric(
        "top_of_rack", radix=_LEAF_DOWN_PORTS + int(uplinks), oversubscription=oversubscription, routing=routing
    )
    listed = [
        Tenant(
            _NODES // count,
            collective="alltoall" if noisy and not index else "all_reduce",
            step_s=1 if in_step else _STEPS_S[index],
            network_share=_NOISY_SHARE if noisy and not index else network_share,
            start_s=0 if in_step else index / count,
        )
        for index in range(count)
    ]
    return share(wiring.build(Cluster(nodes=_NODES), fabric), listed, placement=placement, given=given, seed=seed)


def _check_tenants(tenants: Sequence[Tenant], nodes: int) -> None:
    listed = isinstance(tenants, list | tuple) and 1 <= len(tenants) <= _MAX_TENANTS
    if not (listed and all(isinstance(each, Tenant) for each in tenants)):
        raise _checks.refusal("tenants", f"a list of 1 to {_MAX_TENANTS} of Tenant", tenants)
    if (wanted := sum(each.nodes for each in tenants)) > nodes:
        raise _checks.InputError(f"The tenants ask for {wanted:,} nodes, and the cluster has only {nodes:,}.")


def _give(row: NDArray[np.int64], own: int, given: Sequence[int]) -> None:
    """The first tenant has the first `own` nodes of the row. It gives up those that lie furthest from its new ones."""
    if not isinstance(given, list | tuple) or len(given) > own:
        raise _checks.refusal("given", f"a list of at most {own} nodes, which is all that the first tenant has", given)
    for node in [_checks.count("given", each, 0, row.size - 1) for each in given]:
        if node not in row[:own]:
            spare = int(np.where(np.isin(row[:own], given), -1, np.abs(row[:own] - node)).argmax())
            row[row == node], row[spare] = row[spare], node


def _traffic(
    network: Network, tenants: Sequence[Tenant], seats: list[NDArray[np.int64]], steps: int
) -> list[_patterns.Pattern]:
    cluster = network.cluster
    sizes = [tenant.nodes * cluster.gpus_per_node for tenant in tenants]
    _checks.count("The GPUs of the smallest tenant", min(sizes), 2, _limits.GPUS)
    pairs = sum(n * (n - 1 if each.collective == "alltoall" else 1) for each, n in zip(tenants, sizes, strict=True))
    longest_s = max(each.step_s for each in tenants)
    solves = min(2 ** len(tenants), sum(2 * steps * longest_s / each.step_s for each in tenants))
    if (
        solved := pairs * network._planes * _relays.nics_per_gpu(cluster) * _subflows.queue_pairs(network) * solves
    ) > _MAX_SOLVED_FLOWS:
        raise _checks.InputError(
            f"At most {_MAX_SOLVED_FLOWS:,} flows can be solved, counting each mix of tenants that send at once, and "
            f"these need about {solved:,.0f}. Use fewer or smaller tenants, fewer steps, or fewer queue_pairs."
        )

    domain = _placement.domain_of(cluster, np.arange(cluster.gpus))
    groups = [(own[:, None] * cluster.gpus_per_node + np.arange(cluster.gpus_per_node)).reshape(1, -1) for own in seats]
    return [
        _patterns.all_pairs(group) if tenant.collective == "alltoall" else _patterns.rings(group, domain)
        for tenant, group in zip(tenants, groups, strict=True)
    ]


def _speeds(
    patterns: list[_patterns.Pattern], apart: list[Routed], seed: int
) -> Callable[[tuple[bool, ...]], list[float]]:
    """A function from who is sending to each tenant's share of its full speed."""
    joined = (np.concatenate(column) for column in zip(*patterns, strict=True))
    subflows = (apart[0] if len(apart) == 1 else routing.route(apart[0].network, *joined, seed=seed))._subflows
    owner = np.repeat(np.arange(len(patterns)), [source.size for source, _, _ in patterns])[subflows.flow]
    ideal_s = np.array([each.ideal_time_s for each in apart])
    needed_gbps = subflows.size_bytes / ideal_s[owner] / units.bytes_per_s(1)

    @cache
    def speeds(sending: tuple[bool, ...]) -> list[float]:
        moving, slowest = np.array(sending)[owner], np.ones(len(patterns))
        if moving.any():
            rates_gbps = flows.fair_rates_gbps(subflows.link_gbps, subflows.routes[moving])
            np.minimum.at(slowest, owner[moving], rates_gbps / needed_gbps[moving])
        return [float(each) for each in slowest]

    return speeds


def _uplink_gbps(alone: Routed) -> tuple[float, ...]:
    sent_bytes = _by_leaf(alone.network, alone.link_bytes[:, 0])
    return tuple(units.gbps(each / alone.ideal_time_s) if each else 0.0 for each in sent_bytes.tolist())


def _by_leaf(network: Network, by_link: Floats) -> Floats:
    """Summed over each leaf's uplinks."""
    uplinks = network.links.tier == 1
    return np.bincount(network.links.lower[uplinks], by_link[uplinks], network.leaves).astype(np.float64)


def _tidy(ratio: float) -> float:
    """So that a tenant who loses nothing gets exactly 1."""
    return round(float(ratio), 9)
