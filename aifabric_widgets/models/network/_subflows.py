"""Subflows: flows as the solver sees them, one for each plane, rail and queue pair, and what they put on each link."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import partial

import numpy as np

from aifabric_widgets.models._arrays import Floats, Indices
from aifabric_widgets.models.network import _whole_flows
from aifabric_widgets.models.network._relays import Legs
from aifabric_widgets.models.network.wiring import Network

_AT_ONCE = 2**14


@dataclass(frozen=True, eq=False)
class Subflows:
    flow: Indices
    size_bytes: Floats
    routes: Indices
    link_gbps: Floats


def queue_pairs(network: Network) -> int:
    return network.fabric.queue_pairs if network.fabric.routing == "ecmp" else 1


def kept_whole(
    network: Network, legs: Legs, headers: _whole_flows.Hashes, leg_bytes: Floats
) -> tuple[Floats, Subflows | Callable[[], Subflows]]:
    """The bytes on each link, up and down. Then the subflows or, if they are many, a function that lists them.

    Hashed flows do not heed each other, so their loads can be added up a few at a time, in far less memory.
    """
    listed = partial(_listed, network, legs, headers, leg_bytes)
    at_once = max(_AT_ONCE // queue_pairs(network), 1)
    if network.fabric.routing != "ecmp" or legs.flow.size <= at_once:
        subflows = listed()
        return _added_up(network, legs, leg_bytes, [subflows]), subflows
    batches = (listed(slice(first, first + at_once)) for first in range(0, legs.flow.size, at_once))
    return _added_up(network, legs, leg_bytes, batches), listed


def _listed(
    network: Network, legs: Legs, headers: _whole_flows.Hashes, leg_bytes: Floats, some: slice = slice(None)
) -> Subflows:
    each = queue_pairs(network)
    flow, source_port, target_port = (
        np.repeat(numbers[some], each) for numbers in (legs.flow, legs.source_port, legs.target_port)
    )
    size_bytes = np.repeat(leg_bytes[some] / each, each)
    headers = _whole_flows.hashed(headers[some, None], np.arange(each)).ravel()
    routes = _whole_flows.routes(network, source_port, target_port, headers, size_bytes)
    return Subflows(flow, size_bytes, routes, np.broadcast_to(float(network.link_gbps), 2 * network.link_count))


def _added_up(network: Network, legs: Legs, leg_bytes: Floats, batches: Iterable[Subflows]) -> Floats:
    # The routes' padding of -1 falls into a last entry, which is dropped.
    link_bytes = np.zeros(2 * network.link_count + 1)
    np.add.at(link_bytes, 2 * legs.source_port, leg_bytes)
    np.add.at(link_bytes, 2 * legs.target_port + 1, leg_bytes)
    for subflows in batches:
        for between_switches in subflows.routes.T[1:-1]:
            np.add.at(link_bytes, between_switches, subflows.size_bytes)
    return link_bytes[:-1].reshape(-1, 2)
