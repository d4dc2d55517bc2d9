"""Switch counts and wirings, against networkx and against the ports that a switch has."""

from collections import Counter

import networkx as nx
import numpy as np
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from aifabric_widgets._checks import InputError
from aifabric_widgets.models import Cluster, Fabric, dragonfly, graphs, rail_cost, topology, wiring
from aifabric_widgets.models.fabric import WIRINGS
from tests.networks import networks

TIERS = ("nic", "leaf", "spine", "core")


@given(st.integers(1, 70_000), st.integers(4, 130), st.floats(1, 8), st.floats(1, 8))
def test_a_clos_has_the_ports_that_it_uses(endpoints, radix, ratio, core_ratio):
    try:
        size = topology.clos_size(endpoints, radix, ratio, core_oversubscription=core_ratio)
    except InputError:
        assume(False)
    assert (size.leaves - 1) * size.leaf_down_ports < endpoints <= size.leaves * size.leaf_down_ports
    assert size.leaf_down_ports + size.leaf_uplinks <= radix
    assert size.leaf_spine_links + size.spine_core_links <= size.spines * radix
    assert size.spine_core_links <= size.cores * radix
    assert size.oversubscription <= ratio + 1e-6 and size.core_oversubscription <= core_ratio + 1e-6


@pytest.mark.parametrize("radix", [4, 64, 128, 512])
def test_each_tier_is_added_only_when_the_last_is_full(radix):
    tiers = [topology.clos_size(n, radix).tiers for n in (radix, radix + 1, radix**2 // 2, radix**2 // 2 + 1)]
    assert tiers == [1, 2, 2, 3]
    full = topology.clos_size(radix**2 // 2, radix)
    assert (full.leaves, full.spines) == (radix, radix // 2)


def test_leaves_added_without_spines_raise_the_ratio():
    assert [topology.clos_size(n, 64, spines=4).oversubscription for n in (256, 512, 1024, 2048)] == [1, 2, 4, 8]


@given(networks(any_server=True))
@settings(max_examples=200)
def test_the_graph_and_the_arrays_hold_the_same_links(network):
    links, graph = network.links, graphs.as_graph(network)
    listed = zip(links.tier, links.lower, links.upper, links.gbps, strict=True)
    from_arrays = Counter(frozenset([(TIERS[t], a), (TIERS[t + 1], b)]) for t, a, b, gbps in listed if gbps)
    assert from_arrays == {frozenset([a, b]): count for a, b, count in graph.edges(data="links")}
    assert links.tier.size == network.link_count
    assert len(graph) == network.switches + network.cluster.nodes * network.cluster.nics_per_node


@given(networks(failures=False))
def test_no_switch_uses_more_ports_than_it_has_and_every_nic_has_its_speed(network):
    switch_gbps = network.fabric.radix * network.cluster.nic_gbps
    for (kind, _), gbps in graphs.as_graph(network).degree(weight="gbps"):
        assert gbps == pytest.approx(network.cluster.nic_gbps) if kind == "nic" else 0 < gbps <= switch_gbps + 1e-6


@given(networks(failures=False))
@settings(max_examples=60)
def test_bisection_is_the_max_flow_between_the_halves(network):
    graph, total = graphs.as_graph(network), 0
    switches = graph.subgraph(node for node in graph if node[0] != "nic")
    parts = list(nx.connected_components(switches))
    assert len(parts) == network.parts
    for part in parts:
        ports = [leaf for leaf in sorted(part) for nic in graph[leaf] if nic[0] == "nic"]
        flow = nx.DiGraph(switches.subgraph(part))
        flow.add_nodes_from("st")
        half = len(ports) // 2
        flow.add_edges_from(("s", leaf, {"links": count}) for leaf, count in Counter(ports[:half]).items())
        flow.add_edges_from((leaf, "t", {"links": count}) for leaf, count in Counter(ports[half:]).items())
        total += nx.maximum_flow_value(flow, "s", "t", capacity="links")
    assert network.bisection_gbps == pytest.approx(total * network.link_gbps)


@pytest.mark.parametrize("name", WIRINGS)
def test_which_nics_share_a_leaf(name):
    graph = graphs.as_graph(wiring.build(Cluster(nodes=128), Fabric(name)))
    nics = [graph.nodes[nic] for nic in graph["leaf", 0] if nic[0] == "nic"]
    servers_and_rails = (len({nic["node"] for nic in nics}), len({nic["rail"] for nic in nics}))
    assert servers_and_rails == {"top_of_rack": (4, 8), "multi_plane": (64, 1)}.get(name, (32, 1))


@pytest.mark.parametrize("nodes", [31, 63, 95, 127, 256, 512, 2048])
def test_rails_need_the_switches_of_a_plain_clos_at_the_superpod_sizes(nodes):
    assert wiring.build(Cluster(nodes=nodes), Fabric()).part == topology.clos_size(8 * nodes, 64)


def test_eight_planes_keep_131072_gpus_in_two_tiers():
    network = wiring.build(Cluster(nodes=16384, nic_gbps=800), Fabric("multi_plane", radix=64, planes=8))
    assert (network.part.tiers, network.part.radix, network.link_gbps) == (2, 512, 100)


def test_a_networks_links_cannot_be_changed_by_accident():
    with pytest.raises(ValueError, match="read-only"):
        wiring.build(Cluster(nodes=32), Fabric()).links.gbps[0] = 0


@given(st.integers(1, 5000), st.sampled_from([16, 31, 64]))
def test_a_dragonfly_has_the_ports_that_it_uses(endpoints, radix):
    size = dragonfly.dragonfly_size(min(endpoints, 1056) if radix == 16 else endpoints, radix)
    assert size.endpoints + 2 * (size.local_links + size.global_links) <= size.switches * radix
    assert size.global_links >= size.groups * (size.groups - 1) / 2


@pytest.mark.parametrize("domain", [8, 64, 256])
def test_rail_only_saves_exactly_where_a_tier_goes(domain):
    for gpus in 2 ** np.arange(9, 17):
        for radix in (64, 128, 256):
            saving = rail_cost.compare(gpus, radix, domain)
            tiers = np.array([saving.rail_optimized.tiers, saving.rail_only.tiers])
            cost = (2 * tiers - 1) * 694 + 2 * tiers * 199
            assert saving.cost_share == pytest.approx(1 - cost[1] / cost[0])


def test_the_bill_counts_what_the_wirings_build():
    saving = rail_cost.compare(4096, 64, 8)
    for name in ("rail_optimized", "rail_only"):
        graph, bill = graphs.as_graph(wiring.build(Cluster(nodes=512), Fabric(name))), getattr(saving, name)
        assert (bill.switches, bill.transceivers) == (len(graph) - 4096, 2 * graph.size(weight="links"))


@pytest.mark.parametrize("radix", [32, 64, 128, 256])
@pytest.mark.parametrize("ratio", [2, 3, 4, 7])
def test_a_thinned_fabric_never_needs_more_switches_than_a_full_one(radix, ratio):
    for endpoints in (2**power for power in range(6, 14)):
        thinned = topology.clos_size(endpoints, radix, ratio)
        assert thinned.switches <= topology.clos_size(endpoints, radix).switches
        assert thinned.oversubscription <= ratio
