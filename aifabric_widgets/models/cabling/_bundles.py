"""A network's cables, counted in groups that have the same two ends and so the same length."""

from dataclasses import dataclass

import numpy as np

from aifabric_widgets.models._arrays import Floats, Indices
from aifabric_widgets.models.cabling._racks import Hall
from aifabric_widgets.models.network.wiring import Network


@dataclass(frozen=True, eq=False)
class Bundles:
    """One entry for each server and rack of leaves that it reaches, and for each joined pair of racks above that."""

    tier: Indices
    lower_rack: Indices
    upper_rack: Indices
    count: Indices
    lower_height_m: Floats
    run_m: Floats
    server: Indices
    """For the entries of tier 0, which come first."""


def gather(network: Network, hall: Hall) -> Bundles:
    size, racks = network.part, hall.rack_of
    server, leaf_rack, count = _from_servers(network, hall)
    tiers = [(racks[0][server], leaf_rack, count)]
    spine = np.arange(network.spines)
    if size.spines:
        leaves, spines = network._pod(np.arange(network.leaves)), spine // network._columns
        tiers.append(_all_to_all(leaves, spines, racks[1], racks[2], size.leaf_uplinks // network._columns))
    if size.cores:
        spines, cores = network._core_group(spine), np.arange(network.cores) // network._group_cores
        tiers.append(_all_to_all(spines, cores, racks[2], racks[3], size.spine_uplinks // network._group_cores))

    lower, upper, counts = map(np.concatenate, zip(*tiers, strict=True))
    height_m = np.concatenate([hall.server_port_m[server], hall.switch_port_m[lower[server.size :]]])
    tier = np.repeat(np.arange(len(tiers)), [each[0].size for each in tiers])
    return Bundles(tier, lower, upper, counts, height_m, hall.run_m(lower, height_m, upper), server)


def _from_servers(network: Network, hall: Hall) -> tuple[Indices, Indices, Indices]:
    racks = hall.rack_of[1][network._port_leaf].reshape(network._planes, network.cluster.nodes, -1)
    racks = np.sort(np.hstack(list(racks)), axis=1)
    firsts = np.flatnonzero(np.diff(racks, axis=1, prepend=-1))
    return firsts // racks.shape[1], racks.ravel()[firsts], np.diff(firsts, append=racks.size)


def _all_to_all(
    lower_group: Indices, upper_group: Indices, lower_rack: Indices, upper_rack: Indices, parallel: int
) -> tuple[Indices, Indices, Indices]:
    """Within a group, every lower switch has `parallel` links to every upper one."""
    (group, below, switches_below), (groups_above, above, switches_above) = (
        _tally(*each) for each in ((lower_group, lower_rack), (upper_group, upper_rack))
    )
    first, end = (np.searchsorted(groups_above, group, side) for side in ("left", "right"))
    low = np.repeat(np.arange(group.size), end - first)
    high = first[low] + np.arange(low.size) - np.searchsorted(low, low)
    return below[low], above[high], switches_below[low] * switches_above[high] * parallel


def _tally(group: Indices, rack: Indices) -> tuple[Indices, Indices, Indices]:
    """How many switches each group has in each rack."""
    racks = int(rack.max()) + 1
    pairs, counts = np.unique(group.astype(np.int64) * racks + rack, return_counts=True)
    return (pairs // racks).astype(np.intp), (pairs % racks).astype(np.intp), counts
