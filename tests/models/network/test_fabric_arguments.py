"""The models of fabrics refuse bad input, and impossible requests, in words."""

import numpy as np
import pytest

from aifabric_widgets._checks import InputError
from aifabric_widgets.models import (
    Cluster,
    Fabric,
    Job,
    collisions,
    dragonfly,
    graphs,
    loads,
    outage,
    rail_cost,
    routing,
    topology,
    wiring,
)
from tests.support import assert_refused_by_name, every_argument


def build(name="rail_optimized", nodes=32, dead=None, **choices):
    return wiring.build(Cluster(nodes=nodes), Fabric(name, **choices), **dead or {})


NETWORK = build()
RATIOS = {"oversubscription": 2, "core_oversubscription": 2, "spines": 1}
ROUTING = {"routing": "ecmp", "queue_pairs": 2, "polarized": False, "pxn": True}
PRICES = {"port_usd": 500, "transceiver_usd": 100, "port_w": 10, "transceiver_w": 5}
SEEDED = {"network": NETWORK, "seed": 1}
FAILURES = {"dead_spines": 1, "dead_links": 1, "every_leaf": True}
GOOD_CALLS = [
    (topology.clos_size, {"endpoints": 1024, "radix": 64, **RATIOS}),
    (dragonfly.dragonfly_size, {"endpoints": 1024, "radix": 64}),
    (Fabric, {"wiring": "rail_only", "radix": 64, "planes": 2, **RATIOS, **ROUTING}),
    (wiring.build, {"cluster": Cluster(), "fabric": Fabric()}),
    (graphs.as_graph, {"network": NETWORK}),
    (routing.route, {"source": [0], "target": [9], "size_bytes": 1e6, "partial": False, **SEEDED}),
    (routing.path, {"source": 0, "target": 9, **SEEDED}),
    (loads.route_pattern, {"pattern": "random", "size_bytes": 1e6, **SEEDED}),
    (loads.route_collective, {"collective": "all_reduce", "size_bytes": 1e6, "shuffled": True, **SEEDED}),
    (loads.route_step, {"job": Job("Llama 3 8B", data=256), "shuffled": True, "partial": False, **SEEDED}),
    (collisions.odds, {"flows": 8, "links": 8}),
    (outage.lose, {**FAILURES, "routing": "spray", "spines": 8, "network_share": 0.5, "seed": 1}),
    (rail_cost.compare, {"gpus": 4096, "radix": 64, "nvlink_domain": 8, **PRICES}),
]


@every_argument(GOOD_CALLS)
def test_a_bad_value_is_refused_by_name(function, good, name):
    may_be_zero = {"seed", "dead_spines", "dead_links", "network_share"}
    may_be_zero |= {"source", "target"} if function is routing.path else set()
    assert_refused_by_name(function, good, name, may_be_zero=may_be_zero)


def send(network, source=0, target=14):
    return routing.route(network, [source], [target], 1e6)


@pytest.mark.parametrize(
    ("attempt", "message"),
    [
        (lambda: topology.clos_size(65_537, 64), "at most 2,048 leaves of 32 endpoints.* Raise the radix"),
        (lambda: topology.clos_size(4096, 64, spines=4), "64 ports for 128 leaves"),
        (lambda: topology.clos_size(256, 64, spines=33), "spines must be at most 32"),
        (lambda: dragonfly.dragonfly_size(73, 7), "at most 72 in a dragonfly"),
        (lambda: wiring.build(Cluster(nodes=2, nics_per_node=3), Fabric()), "nics_per_node must divide the 8 GPUs"),
        (lambda: wiring.build(Cluster(nics_per_node=0), Fabric()), "nics_per_node must divide"),
        (lambda: build("multi_plane", nodes=2**17), "planes must be .* to 1,048,576"),
        (lambda: build(dead={"dead_spines": [4]}), "dead_spines must be a whole number from 0 to 3, not 4"),
        (lambda: build(dead={"dead_uplinks": [256]}), "dead_uplinks must be a whole number from 0 to 255"),
        (lambda: build(dead={"dead_leaves": 1}), "dead_leaves must be a list"),
        (lambda: build("rail_only", dead={"dead_spines": [0]}), "has no spines"),
        (lambda: graphs.as_graph(build(nodes=8192)), "at most 100,000 links"),
        (
            lambda: send(build("rail_only", 64, pxn=False)),
            "GPU 0 cannot reach GPU 14: no switch joins rail 0 to rail 6",
        ),
        (lambda: send(build("top_of_rack", dead={"dead_leaves": [0]})), "leaf 0, which serves GPU 0, is dead"),
        (lambda: send(build(dead={"dead_spines": range(4)}, pxn=False)), "no spine is left"),
        (lambda: send(NETWORK, target=256), "target must be a list of GPU numbers from 0 to 255"),
        (lambda: routing.route(NETWORK, [0, 1], [8], 1), "target must be a list of 2"),
        (lambda: routing.route(NETWORK, [0.5], [8], 1), "source must be"),
        (lambda: routing.route(NETWORK, [[0], [1, 2]], [8], 1), "source must be"),
        (lambda: routing.route(NETWORK, range(10**12), [8], 1), "source must be"),
        (lambda: routing.route(NETWORK, [0, 1], [8, 9], [1, np.nan]), "size_bytes must be"),
        (lambda: routing.route(NETWORK, [0, 1], [8, 9], 1, rehashes=[1, 2, 3]), "rehashes must be .* a list of 2"),
        (lambda: routing.route(NETWORK, [0, 1], [8, 9], 1, rehashes=-1), "rehashes must be"),
        (lambda: routing.route(NETWORK, [0, 1], [8, 9], 1, rehashes=0.5), "rehashes must be"),
        (lambda: loads.route_collective("alltoall", 1e6, build(nodes=512)), "all-to-all must be .* to 5,000,000"),
        (lambda: loads.route_pattern("random", 1, build(nodes=1024, queue_pairs=1024)), "At most 5,000,000 flows"),
        (
            lambda: loads.route_collective("alltoall", 1, build(radix=256, nodes=64, routing="flowlet", pxn=False)),
            "spray",
        ),
        (lambda: loads.route_pattern("one_leaf", 1, build(nodes=2)), "fit on one switch"),
        (lambda: loads.route_step(Job("Llama 3 8B", data=8), NETWORK), "the job's 8 GPUs"),
        (lambda: outage.lose(dead_spines=5, dead_links=3), "leave it none"),
    ],
)
def test_an_impossible_request_is_explained(attempt, message):
    with pytest.raises(InputError, match=message):
        attempt()
