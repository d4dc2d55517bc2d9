"""Which links a flow crosses when it is kept whole: hashed, static or by flowlet.

A path goes up from one switch to a middle switch, and down to another. Between two leaves the middle is a spine.
Between two pods the same choice is made once more, with spines at the ends and a core in the middle.

Assumptions: the hash is a good one. When a link dies, only the flows that used it are hashed again, static ones
too. Flowlet switching sees both links of a choice, and places each flow once.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from aifabric_widgets import _checks
from aifabric_widgets.models._arrays import Floats, Indices, rank_among_equals
from aifabric_widgets.models.fabric import Fabric
from aifabric_widgets.models.network.wiring import Network

Hashes = NDArray[np.uint64]

_MAX_TURNS = 20_000
_ROWS_AT_ONCE = 2**14


@dataclass(frozen=True, eq=False)
class _Crossing:
    """Flows that go up from switch `start` and come down to `end`. `live` is by switch, middle and parallel link."""

    live: NDArray[np.bool_]
    start: Indices
    end: Indices
    first_link: int
    """The number, in the whole network, of the first uplink of this tier's first switch."""

    def middle(self, uplink: Indices) -> Indices:
        _, _, parallel = self.live.shape
        return np.asarray(uplink // parallel)

    def directed_links(self, up: Indices, down: Indices) -> tuple[Indices, Indices]:
        _, middles, parallel = self.live.shape
        uplinks = middles * parallel
        rising = self.first_link + self.start * uplinks + up
        falling = self.first_link + self.end * uplinks + down
        return 2 * rising, 2 * falling + 1


def hashed(*fields: NDArray[np.integer] | int) -> Hashes:
    """Mixes header fields into a number that looks random, with the steps of SplitMix64 (Steele et al., 2014)."""
    state = np.zeros(1, np.uint64)
    for each in fields:
        state = state ^ np.asarray(each).astype(np.uint64, copy=False)
        state += np.uint64(0x9E3779B97F4A7C15)
        state ^= state >> np.uint64(30)
        state *= np.uint64(0xBF58476D1CE4E5B9)
        state ^= state >> np.uint64(27)
        state *= np.uint64(0x94D049BB133111EB)
        state ^= state >> np.uint64(31)
    return state


def routes(
    network: Network, source_port: Indices, target_port: Indices, headers: Hashes, size_bytes: Floats
) -> Indices:
    """A row for each flow, with a column for each link that it may need, and -1 where it needs none:

        0 NIC to leaf   1 leaf to spine   2 spine to core   3 core to spine   4 spine to leaf   5 leaf to NIC

    A link's two directions are counted apart: 2 × link going up, and 2 × link + 1 going down.
    """
    found = np.full((source_port.size, 6), -1, np.intp, order="F")
    found[:, 0] = 2 * source_port
    found[:, 5] = 2 * target_port + 1

    # A flow between two leaves chooses a spine.
    source_leaf, target_leaf = network._port_leaf[source_port], network._port_leaf[target_port]
    flows = np.flatnonzero(source_leaf != target_leaf)
    if not flows.size:
        return found
    source_leaf, target_leaf = source_leaf[flows], target_leaf[flows]
    is_static = network.fabric.routing == "static"
    port_on_its_leaf = rank_among_equals(network._port_leaf)[target_port[flows]] if is_static else target_leaf
    by_spine = _Crossing(network._live_uplinks, source_leaf, target_leaf, first_link=network._ports)
    up, down = _choose(network.fabric, by_spine, hashed(headers[flows], 1), port_on_its_leaf, size_bytes[flows])
    found[flows, 1], found[flows, 4] = by_spine.directed_links(up, down)

    # A flow between two pods has now reached a spine, and chooses a core in the same way.
    pod_of_leaf = network._pod(np.arange(network.leaves))
    source_pod, target_pod = pod_of_leaf[source_leaf], pod_of_leaf[target_leaf]
    far = source_pod != target_pod
    if not far.any():
        return found
    flows, column = flows[far], by_spine.middle(up[far])
    cores = network._group_cores
    by_core = _Crossing(
        # A dead spine was avoided above, and nothing else can fail up here.
        live=np.ones((network.spines, cores, network.part.spine_uplinks // cores), np.bool_),
        start=source_pod[far] * network._columns + column,
        end=target_pod[far] * network._columns + column,
        first_link=network._ports + network._live_uplinks.size,
    )
    spine_hash = hashed(headers[flows], 1 if network.fabric.polarized else 2)
    up, down = _choose(network.fabric, by_core, spine_hash, target_leaf[far], size_bytes[flows])
    found[flows, 2], found[flows, 3] = by_core.directed_links(up, down)
    return found


def _choose(
    fabric: Fabric, crossing: _Crossing, own_hash: Hashes, pin: Indices, size_bytes: Floats
) -> tuple[Indices, Indices]:
    """For each flow, which uplink of its first switch it climbs, and which of its last switch's it comes down."""
    if fabric.routing == "flowlet":
        return _least_loaded(crossing, size_bytes)
    if fabric.routing == "static":
        return _by_number(crossing, pin, pin, own_hash)
    _, _, parallel = crossing.live.shape
    # The middle switch hashes again, if it has several links down to choose among.
    middle_hash = own_hash if fabric.polarized or parallel == 1 else hashed(own_hash)
    return _by_number(crossing, own_hash, middle_hash, own_hash)


def _by_number(
    crossing: _Crossing, for_up: NDArray[np.integer], for_down: NDArray[np.integer], own: Hashes
) -> tuple[Indices, Indices]:
    """Each switch divides a number by its count of links, and takes the remainder."""
    live, start, end = crossing.live, crossing.start, crossing.end
    _, middles, parallel = live.shape
    middle, up = np.divmod(_remainder(for_up, middles * parallel), parallel)
    down = _remainder(for_down, parallel)
    displaced = np.flatnonzero(False if live.all() else ~(live[start, middle, up] & live[end, middle, down]))
    for first in range(0, displaced.size, _ROWS_AT_ONCE):
        some = displaced[first : first + _ROWS_AT_ONCE]
        usable = live[start[some]] & live[end[some]].any(axis=2, keepdims=True)
        middle[some], up[some] = np.divmod(_any_of(usable.reshape(some.size, -1), hashed(own[some], 1)), parallel)
        down[some] = _any_of(live[end[some], middle[some]], hashed(own[some], 2))
    return middle * parallel + up, middle * parallel + down


def _least_loaded(crossing: _Crossing, size_bytes: Floats) -> tuple[Indices, Indices]:
    switches, middles, parallel = crossing.live.shape
    rising = np.where(crossing.live, 0.0, np.inf)
    falling = rising.copy()
    weight = size_bytes / size_bytes.max()
    # Ties are broken differently at each switch, or light traffic would all take the first middle.
    tie_break = (np.arange(middles) - np.arange(switches)[:, None]) % middles * 1e-12
    up, down = np.empty_like(crossing.start), np.empty_like(crossing.start)
    for flows in _turns(crossing):
        start, end = crossing.start[flows], crossing.end[flows]
        out, back = rising[start].min(axis=2), falling[end].min(axis=2)
        middle = (np.maximum(out, back) + 1e-6 * (out + back) + tie_break[start]).argmin(axis=1)
        for load, switch, chosen in ((rising, start, up), (falling, end, down)):
            link = load[switch, middle].argmin(axis=1)
            load[switch, middle, link] += weight[flows]
            chosen[flows] = middle * parallel + link
    return up, down


def _turns(crossing: _Crossing) -> Iterator[Indices]:
    """Sets of flows that share no switch at either end, and so can choose at the same moment."""
    switches = len(crossing.live)
    stride = ((crossing.end - crossing.start) % switches).astype(np.int64)
    turn = rank_among_equals(stride * switches + crossing.start).astype(np.int64) * switches + stride
    order = np.argsort(turn, kind="stable")
    breaks = np.flatnonzero(np.diff(turn[order])) + 1
    if breaks.size >= _MAX_TURNS:
        raise _checks.InputError(
            f"Flowlet switching places flows in turns, at most {_MAX_TURNS:,}, and these need {breaks.size + 1:,}. "
            "With so many flows on each leaf it comes close to spraying: choose the routing adaptive or spray."
        )
    yield from np.split(order, breaks)


def _any_of(allowed: NDArray[np.bool_], hashes: Hashes) -> Indices:
    """One allowed column of each row."""
    counted = allowed.cumsum(axis=1)
    chosen: Indices = (counted > _remainder(hashes, counted[:, -1])[:, None]).argmax(axis=1)
    return chosen


def _remainder(numbers: NDArray[np.integer], divisor: NDArray[np.integer] | int) -> Indices:
    return (numbers.astype(np.uint64, copy=False) % np.asarray(divisor, np.uint64)).astype(np.intp)
