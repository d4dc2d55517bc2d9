"""Flows between GPUs, routed over a network: what each link carries, and how long that takes.

`_relays.py` chooses the NICs. `_whole_flows.py` or `_spraying.py` chooses the links between them. Flows then share
each link fairly (`flows.py`), and a collective waits for the last of them.

Assumptions: all flows start together, and paths are shortest ones. Congestion control is perfect, so a full link
costs only its sharing. NVLink is faster than a NIC and works meanwhile, so relaying takes no time. Latency and packet
headers are left to `collectives.predict`.

Source: Gangidi et al., "RDMA over Ethernet for distributed training at Meta scale" (SIGCOMM 2024), section 4.
"""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from aifabric_widgets import _checks, catalog, units
from aifabric_widgets.models import _limits
from aifabric_widgets.models._arrays import Floats, Indices
from aifabric_widgets.models.cluster import Cluster
from aifabric_widgets.models.fair_share import flows
from aifabric_widgets.models.network import _relays, _spraying, _whole_flows
from aifabric_widgets.models.network._subflows import Subflows, kept_whole, queue_pairs
from aifabric_widgets.models.network.wiring import Network
from aifabric_widgets.models.penalty import Penalty

__all__ = ["Path", "Routed", "path", "route"]

_PER_PACKET = ("adaptive", "spray")


@dataclass(frozen=True, kw_only=True)
class Routed:
    """Flows on a network: what each link carries, and how long that takes."""

    network: Network = field(repr=False)
    time_s: float
    """What the busiest link needs, leaving out flows with no path. If sizes differ, a flow may end later."""
    ideal_time_s: float
    """What the busiest NIC would need, behind one huge switch."""
    network_bytes: float
    """All that goes through NICs."""
    spine_bytes: float
    """The part of that which reaches a spine."""
    relayed_bytes: float
    """The part of it that crosses NVLink to reach another GPU's NIC."""
    problem: str
    """Why some flow has no path. It is empty unless `partial` was asked for."""
    link_bytes: Floats = field(repr=False, compare=False)
    """A row for each of `network.links`: bytes up, and bytes down."""
    _size_bytes: Floats = field(repr=False, compare=False)
    _stranded: Indices = field(repr=False, compare=False)
    _rising: Indices = field(repr=False, compare=False)
    """The flows that go above a leaf, once for each plane."""
    _listed: Subflows | Callable[[], Subflows] = field(repr=False, compare=False)

    @property
    def penalty(self) -> Penalty:
        """For `collectives.predict`."""
        if self.problem:
            return Penalty(bandwidth_share=0)
        return Penalty(bandwidth_share=min(1, self.ideal_time_s / self.time_s) if self.time_s else 1)

    @cached_property
    def _subflows(self) -> Subflows:
        return self._listed() if callable(self._listed) else self._listed

    @cached_property
    def rates_gbps(self) -> Floats:
        """Each flow's size over the time at which its last subflow arrives, and 0 if it has no path."""
        subflows = self._subflows
        times_s = self._size_bytes / _inside_bytes_per_s(self.network.cluster)
        if subflows.flow.size:
            times_s[subflows.flow] = 0
            np.maximum.at(
                times_s, subflows.flow, flows.finish_times_s(subflows.link_gbps, subflows.routes, subflows.size_bytes)
            )
            lone_s = _lone_time_s(self.network, self._size_bytes[subflows.flow])
            times_s[subflows.flow] = np.maximum(times_s[subflows.flow], lone_s)
        times_s[self._stranded] = np.inf
        return self._size_bytes / times_s / units.bytes_per_s(1)


@dataclass(frozen=True, kw_only=True)
class Path:
    """The NICs and switches between two GPUs."""

    network: Network = field(repr=False)
    source: int
    target: int
    stops: tuple[tuple[str, int], ...]
    """The NICs and switches on the way, named as in `graphs.as_graph`. None are needed inside an NVLink domain."""
    relayed: bool
    problem: str
    """Why there is no path, or empty."""

    @property
    def switches(self) -> int:
        return max(len(self.stops) - 2, 0)

    @property
    def links(self) -> int:
        return max(len(self.stops) - 1, 0)


def route(
    network: Network,
    source: ArrayLike,
    target: ArrayLike,
    size_bytes: ArrayLike,
    *,
    seed: int = 0,
    partial: bool = False,
    rehashes: ArrayLike = 0,
) -> Routed:
    """A flow from each GPU in `source` to its GPU in `target`, of one size or each of its own.

    >>> from aifabric_widgets.models import Cluster, Fabric, wiring
    >>> network = wiring.build(Cluster(nodes=32), Fabric())
    >>> route(network, source=[0, 8], target=[16, 16], size_bytes=1e9).rates_gbps.tolist()
    [200.0, 200.0]

    `seed` changes the switches' hash. A flow that has no path is refused, unless `partial` lets the rest go on.
    `rehashes` has a number for each flow, and changes the hash of that flow alone, as a new UDP source port does.
    """
    cluster = _checks.instance("network", network, Network).cluster
    sources, targets, sizes = _checked_flows(cluster.gpus, source, target, size_bytes)
    seed, partial = _limits.seed(seed), _checks.flag("partial", partial)
    new_ports = _checked_rehashes(rehashes, sources.size)
    _check_subflows(network, sources.size * network._planes * _relays.nics_per_gpu(cluster))

    legs = _relays.legs(network, sources, targets)
    _check_subflows(network, legs.flow.size)
    lost = legs.stranded
    problem = _relays.why_stranded(network, int(sources[lost[0]]), int(targets[lost[0]])) if lost.size else ""
    if problem and not partial:
        raise _checks.InputError(problem)

    leg_bytes = sizes[legs.flow] * legs.share
    subflows: Subflows | Callable[[], Subflows]
    if network.fabric.routing in _PER_PACKET:
        link_bytes, link_gbps, routes = _spraying.spray(network, legs.source_port, legs.target_port, leg_bytes)
        subflows = Subflows(legs.flow, leg_bytes, routes, link_gbps)
    else:
        headers = _headers(legs, sources, targets, seed) + new_ports[legs.flow]
        link_bytes, subflows = kept_whole(network, legs, headers, leg_bytes)

    own_nics = [_relays.nic_of(cluster, gpu[legs.flow]) for gpu in (sources, targets)]
    relayed = _is_anothers(network, legs.source_port, own_nics[0]) | _is_anothers(
        network, legs.target_port, own_nics[1]
    )
    busiest_nic_bytes = max(np.bincount(nic, leg_bytes, 1).max() for nic in own_nics)
    busiest_link_s = float(link_bytes.max()) / units.bytes_per_s(network.link_gbps)
    return Routed(
        network=network,
        time_s=max(busiest_link_s, float(_lone_time_s(network, sizes[legs.flow]).max(initial=0))),
        ideal_time_s=float(busiest_nic_bytes) / _own_bytes_per_s(cluster),
        network_bytes=float(leg_bytes.sum()),
        spine_bytes=float(link_bytes[network.links.tier == 1, 0].sum()),
        relayed_bytes=float(leg_bytes[relayed].sum()),
        problem=problem,
        link_bytes=link_bytes,
        _size_bytes=sizes,
        _stranded=lost,
        _rising=legs.flow[network._port_leaf[legs.source_port] != network._port_leaf[legs.target_port]],
        _listed=subflows,
    )


def path(network: Network, source: int, target: int, *, seed: int = 0) -> Path:
    """The way from one GPU to another. Where there are several, this is the one that ECMP picks in the first plane.

    >>> from aifabric_widgets.models import Cluster, Fabric, wiring
    >>> network = wiring.build(Cluster(nodes=32), Fabric())
    >>> path(network, source=0, target=11).stops
    (('nic', 3), ('leaf', 3), ('nic', 11))
    """
    last = _checks.instance("network", network, Network).cluster.gpus - 1
    source, target = _checks.count("source", source, 0, last), _checks.count("target", target, 0, last)
    hashing = replace(network, fabric=replace(network.fabric, routing="ecmp", queue_pairs=1))
    routed = route(hashing, [source], [target], 1, seed=seed, partial=True)
    links, names = hashing.links, ("nic", "leaf", "spine", "core")
    stops: list[tuple[str, int]] = []
    for link, down in (divmod(each, 2) for each in routed._subflows.routes[:1].ravel() if each >= 0):
        ends = [
            (names[links.tier[link]], int(links.lower[link])),
            (names[links.tier[link] + 1], int(links.upper[link])),
        ]
        stops[-1:] = ends[::-1] if down else ends
    relayed = routed.relayed_bytes > 0
    return Path(
        network=network, source=source, target=target, stops=tuple(stops), relayed=relayed, problem=routed.problem
    )


def _lone_time_s(network: Network, size_bytes: Floats) -> Floats:
    """A flow that detours over several rails is still held to its own NICs' rate, so that a failure never helps it."""
    return size_bytes / _own_bytes_per_s(network.cluster)


def _own_bytes_per_s(cluster: Cluster) -> float:
    return _relays.nics_per_gpu(cluster) * units.bytes_per_s(cluster.nic_gbps)


def _is_anothers(network: Network, port: Indices, first_own_nic: Indices) -> NDArray[np.bool_]:
    place = port % network._nics - first_own_nic
    return (place < 0) | (place >= _relays.nics_per_gpu(network.cluster))


def _inside_bytes_per_s(cluster: Cluster) -> float:
    """Between two GPUs of one domain, as the link is sold."""
    gpu = catalog.gpu(cluster.gpu)
    return gpu.pcie_bytes_per_s if cluster.gpus_on_nvlink < max(cluster.gpus_per_node, 2) else gpu.nvlink_bytes_per_s


def _headers(legs: _relays.Legs, source: Indices, target: Indices, seed: int) -> NDArray[np.uint64]:
    """Two GPUs keep one connection for each pair of ports, so their flows always hash alike."""
    return _whole_flows.hashed(seed, source[legs.flow], target[legs.flow], legs.target_port)


def _check_subflows(network: Network, legs: int) -> None:
    if (subflows := legs * queue_pairs(network)) > _limits.FLOWS:
        raise _checks.InputError(
            f"At most {_limits.FLOWS:,} flows can be routed, counting each plane and queue pair, and these are "
            f"{subflows:,}. Use fewer flows, planes or queue_pairs."
        )


def _checked_flows(gpus: int, source: Any, target: Any, size_bytes: Any) -> tuple[Indices, Indices, Floats]:
    numbers = f"a list of GPU numbers from 0 to {gpus - 1:,}"
    sources = _array("source", source, "iu", 0, gpus - 1, numbers)
    targets = _array("target", target, "iu", 0, gpus - 1, numbers)
    sizes = _array("size_bytes", size_bytes, "iuf", 1e-9, 1e18, "one size, or one for each flow, from 1e-09 to 1e+18")
    if sources.ndim != 1 or not sources.size:
        raise _checks.refusal("source", numbers, source)
    if targets.shape != sources.shape:
        raise _checks.refusal("target", f"a list of {sources.size:,} GPU numbers, as source is", target)
    if sizes.shape not in ((), sources.shape):
        raise _checks.refusal("size_bytes", f"one size, or a list of {sources.size:,}", size_bytes)
    return sources.astype(np.intp), targets.astype(np.intp), np.broadcast_to(sizes, sources.shape).astype(np.float64)


def _checked_rehashes(rehashes: Any, count: int) -> NDArray[np.uint64]:
    allowed = f"a whole number from 0 to 65,535, or a list of {count:,}"
    numbers = _array("rehashes", rehashes, "iu", 0, 65_535, allowed)
    if numbers.shape not in ((), (count,)):
        raise _checks.refusal("rehashes", allowed, rehashes)
    return np.broadcast_to(numbers.astype(np.uint64), count)


def _array(name: str, value: Any, kinds: str, low: float, high: float, allowed: str) -> NDArray[Any]:
    try:
        too_long = isinstance(value, range) and len(value) > _limits.FLOWS
        array = np.asarray(None if too_long else value)
    except (ValueError, OverflowError):
        array = np.asarray(None)
    if array.dtype.kind not in kinds or not ((low <= array) & (array <= high)).all():
        raise _checks.refusal(name, allowed, value)
    return array
