"""What each link carries when every flow's packets are spread over all its paths, by adaptive routing or spraying.
Assumptions: packets are small enough to spread exactly. A spine gets a share in proportion to the working links
that it has at the poorer end. Putting packets back in order costs nothing.
"""

import numpy as np

from aifabric_widgets.models._arrays import Floats, Indices
from aifabric_widgets.models.network.wiring import Network

_PAIRS_AT_ONCE = 2**13


def spray(
    network: Network, source_port: Indices, target_port: Indices, size_bytes: Floats
) -> tuple[Floats, Floats, Indices]:
    """The bytes on each link, up and down. Then the capacities and routes from which rates follow.

    Sprayed flows all slow down when the busiest of a leaf's uplinks is full. So in the routes those uplinks act as
    one wide link, and so do a pod's. When they are evenly loaded, that is exact.
    """
    ends = [network._port_leaf[port] for port in (source_port, target_port)]
    pods = [network._pod(leaf) for leaf in ends]
    on_nics = np.stack([np.bincount(port, size_bytes, network._ports) for port in (source_port, target_port)], axis=-1)
    on_leaves, on_pods = _above_leaves(network, ends[0], ends[1], size_bytes)

    routes = np.full((size_bytes.size, 6), -1, np.intp)
    routes[:, 0], routes[:, 5] = 2 * source_port, 2 * target_port + 1
    widths = [np.ones(on_nics.size)]
    for tier, (loads, (start, end)) in enumerate(((on_leaves, ends), (on_pods, pods)), 1):
        first, crosses = sum(each.size for each in widths), start != end
        routes[crosses, tier], routes[crosses, 5 - tier] = first + 2 * start[crosses], first + 2 * end[crosses] + 1
        busiest = loads.max(axis=1, initial=0)
        widths.append(np.divide(loads.sum(axis=1), busiest, out=np.ones_like(busiest), where=busiest > 0).ravel())
    link_bytes = np.concatenate([on_nics, on_leaves.reshape(-1, 2), on_pods.reshape(-1, 2)], dtype=np.float64)
    return link_bytes, np.concatenate(widths) * network.link_gbps, routes


def _above_leaves(network: Network, start: Indices, end: Indices, size_bytes: Floats) -> tuple[Floats, Floats]:
    """Bytes by leaf, uplink and direction, and by pod, uplink and direction."""
    live, crosses = network._live_uplinks, start != end
    working = live.sum(axis=2)
    pairs, pair = np.unique(start[crosses].astype(np.int64) * network.leaves + end[crosses], return_inverse=True)
    pair_bytes = np.bincount(pair, size_bytes[crosses])

    by_leaf = np.zeros((network.leaves, network._columns, 2))
    by_pod = np.zeros((network.parts * network.part.pods, network._columns, 2))
    for first in range(0, pairs.size, _PAIRS_AT_ONCE):
        some = slice(first, first + _PAIRS_AT_ONCE)
        ends = [leaf.astype(np.intp) for leaf in np.divmod(pairs[some], network.leaves)]
        width = np.minimum(working[ends[0]], working[ends[1]])
        by_column = pair_bytes[some, None] * width / width.sum(axis=1, keepdims=True)
        far = network._pod(ends[0]) != network._pod(ends[1])
        for direction, leaf in enumerate(ends):
            np.add.at(by_leaf[..., direction], leaf, by_column)
            np.add.at(by_pod[..., direction], network._pod(leaf[far]), by_column[far])

    on_leaves = live[..., None] * (by_leaf / np.maximum(working, 1)[..., None])[:, :, None]
    spine_uplinks = network.part.spine_uplinks
    on_pods = np.repeat(by_pod / max(spine_uplinks, 1), spine_uplinks, axis=1)
    return on_leaves.reshape(network.leaves, network.part.leaf_uplinks, 2), on_pods
