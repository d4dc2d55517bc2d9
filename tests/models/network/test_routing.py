"""Routing, against networkx's paths, conservation of bytes, exact odds and the collective model."""

import itertools
import math
from collections import Counter
from dataclasses import replace

import networkx as nx
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from aifabric_widgets.models import (
    Cluster,
    Fabric,
    Job,
    collectives,
    collisions,
    flows,
    graphs,
    loads,
    outage,
    routing,
    traffic,
    wiring,
)
from aifabric_widgets.models.communication import _algorithms, _group
from aifabric_widgets.models.fabric import ROUTINGS, WIRINGS
from tests.networks import networks

TIERS = ("nic", "leaf", "spine", "core")
seeds = st.integers(0, 1000)


def leaf_spine(gpus, radix, **choices):
    return wiring.build(Cluster(nodes=gpus, gpus_per_node=1), Fabric("top_of_rack", radix=radix, **choices))


def random_flows(network, seed, size_bytes=1e9):
    source, target = np.random.default_rng(seed).integers(network.cluster.gpus, size=(2, 60))
    return source, target, routing.route(network, source, target, size_bytes, seed=seed, partial=True)


def up_and_down_paths(graph, source, target):
    """Every shortest path that never climbs again once it has started down."""
    upwards = nx.DiGraph([sorted(edge, key=lambda node: TIERS.index(node[0])) for edge in graph.edges])
    upwards.add_nodes_from(graph)
    tops = nx.descendants(upwards, source) & nx.descendants(upwards, target)
    lowest = [top for top in tops if TIERS.index(top[0]) == min(TIERS.index(kind) for kind, _ in tops)]
    return [
        (*up, *down[-2::-1])
        for top in lowest
        for up in nx.all_simple_paths(upwards, source, top)
        for down in nx.all_simple_paths(upwards, target, top)
    ]


@given(networks(any_server=True), seeds)
@settings(max_examples=200)
def test_every_switch_sends_what_it_receives_and_dead_links_carry_nothing(network, seed):
    source, target, routed = random_flows(network, seed)
    links, (up, down) = network.links, routed.link_bytes.T
    assert not routed.link_bytes[links.gbps == 0].any()
    kept = Counter()
    for tier, lower, upper, net in zip(links.tier, links.lower, links.upper, up - down, strict=True):
        kept[tier + 1, upper] += net
        kept[tier, lower] -= net
    assert max(abs(net) for (tier, _), net in kept.items() if tier) < 1

    cluster = network.cluster
    domain = np.arange(cluster.nodes) * cluster.domains // cluster.nodes
    of_gpu, of_link = (
        domain.repeat(cluster.gpus_per_node),
        domain[links.lower[links.tier == 0] // cluster.nics_per_node],
    )
    delivered = (of_gpu[source] != of_gpu[target]) & (routed.rates_gbps > 0)
    for gpu, on_link in ((source, up), (target, down)):
        expected = np.bincount(of_gpu[gpu], delivered * 1e9, cluster.domains)
        assert np.bincount(of_link, on_link[links.tier == 0]) == pytest.approx(expected)
    assert bool(routed.problem) == (routed.rates_gbps == 0).any()


@given(networks(routings=["ecmp", "static", "flowlet"], any_server=True), seeds)
def test_no_link_is_over_capacity_and_every_flow_has_a_bottleneck(network, seed):
    pieces = random_flows(network, seed)[2]._subflows
    if not pieces.flow.size:
        return
    rates = flows.fair_rates_gbps(pieces.link_gbps, pieces.routes)
    crosses = np.zeros((rates.size, 2 * network.link_count + 1), bool)
    crosses[np.arange(rates.size)[:, None], pieces.routes] = True
    on_link = crosses[:, :-1] * rates[:, None]
    capacity = np.repeat(network.links.gbps, 2)
    assert (on_link.sum(axis=0) <= capacity * (1 + 1e-9)).all()
    is_bottleneck = (
        crosses[:, :-1] & np.isclose(on_link.sum(axis=0), capacity) & np.isclose(on_link, on_link.max(axis=0))
    )
    assert is_bottleneck.any(axis=1).all()


def test_loads_added_up_in_batches_are_those_of_all_the_pieces():
    network = replace(leaf_spine(3000, 32, routing="ecmp", queue_pairs=16), dead_spines=(1,))
    routed = loads.route_pattern("random", 1e9, network)
    assert callable(routed._listed)
    pieces = routed._subflows
    piece, hop = np.nonzero(pieces.routes >= 0)
    expected = np.bincount(pieces.routes[piece, hop], pieces.size_bytes[piece], 2 * network.link_count)
    assert routed.link_bytes.ravel() == pytest.approx(expected)


@given(networks(failures=False), seeds)
def test_the_busiest_link_ends_when_the_solver_ends_the_last_flow(network, seed):
    _, _, routed = random_flows(network, seed)
    if routed.network_bytes:
        last_s = 8 / routed.rates_gbps[np.unique(routed._subflows.flow)].min()
        assert routed.time_s == pytest.approx(last_s)


@given(networks(), seeds)
def test_a_path_is_one_that_networkx_finds_and_is_missing_only_if_it_finds_none(network, seed):
    network = replace(network, fabric=replace(network.fabric, pxn=False))
    cluster, rng = network.cluster, np.random.default_rng(seed)
    source, target = rng.choice(cluster.nodes, 2, replace=False) * cluster.gpus_per_node + rng.integers(
        cluster.gpus_per_node, size=2
    )
    nics = [("nic", gpu * cluster.nics_per_node // cluster.gpus_per_node) for gpu in (source, target)]
    path, graph = routing.path(network, source, target, seed=seed), graphs.as_graph(network)
    assert bool(path.problem) == (not up_and_down_paths(graph, *nics))
    if path.stops:
        in_its_part = nx.node_connected_component(graph.subgraph(n for n in graph if n[0] != "nic"), path.stops[1])
        assert path.stops in up_and_down_paths(graph.subgraph([*in_its_part, *nics]), *nics)


@pytest.mark.parametrize(("gpus", "radix"), [(32, 8), (24, 8), (64, 8)])
def test_spraying_is_what_many_queue_pairs_approach(gpus, radix):
    sprayed, hashed = (
        loads.route_pattern("random", 1, leaf_spine(gpus, radix, oversubscription=1, **choices)).link_bytes
        for choices in ({"routing": "spray"}, {"queue_pairs": 1024})
    )
    assert hashed == pytest.approx(sprayed, abs=0.12)


@pytest.mark.parametrize("how", ["static", "adaptive", "spray"])
@pytest.mark.parametrize(("gpus", "radix"), [(128, 16), (64, 16), (128, 8)])
def test_regular_traffic_runs_at_line_rate_unless_it_is_hashed(how, gpus, radix):
    assert loads.route_pattern("next_leaf", 1e9, leaf_spine(gpus, radix, routing=how)).rates_gbps == pytest.approx(400)


@pytest.mark.parametrize("how", ROUTINGS)
def test_no_routing_helps_an_incast(how):
    assert loads.route_pattern("incast", 1e9, leaf_spine(128, 16, routing=how)).rates_gbps == pytest.approx(50)


def test_one_hash_at_both_tiers_leaves_each_spine_one_uplink():
    for polarized, expected in ((True, 1), (False, 4)):
        network = leaf_spine(128, 8, polarized=polarized, queue_pairs=32)
        up = loads.route_pattern("random", 1, network).link_bytes[network.links.tier == 2, 0]
        assert set((up.reshape(network.spines, -1) > 0).sum(axis=1)) == {expected}


def test_a_failure_moves_only_the_flows_that_it_hits():
    whole = leaf_spine(128, 16)
    before, after = (
        loads.route_pattern("random", 1, network)._subflows.routes
        for network in (whole, wiring.build(whole.cluster, whole.fabric, dead_spines=[3]))
    )
    hit = (before[:, 1] >= 0) & (whole.links.upper[before[:, 1] // 2] == 3)
    assert hit.any() and ((before != after).any(axis=1) == hit).all()


@pytest.mark.parametrize(("count", "links"), [(1, 1), (1, 5), (5, 1), (4, 4), (6, 3), (3, 7), (7, 4)])
def test_the_odds_are_those_of_listing_every_outcome(count, links):
    outcomes = [Counter(picks) for picks in itertools.product(range(links), repeat=count)]
    busiest, odds = np.array([max(each.values()) for each in outcomes]), collisions.odds(count, links)
    assert (odds.busiest, odds.slowest_share) == pytest.approx((busiest.mean(), (1 / busiest).mean()))
    assert odds.no_collision == pytest.approx(math.perm(links, count) / links**count)
    assert odds.used_share == pytest.approx(np.mean([len(each) for each in outcomes]) / links)


@pytest.mark.parametrize("how", ROUTINGS)
@pytest.mark.parametrize("failure", [{"dead_spines": 1}, {"dead_spines": 1, "dead_links": 2, "every_leaf": True}])
def test_an_outages_averages_are_those_of_routing_many_hashes(how, failure):
    result = outage.lose(routing=how, network_share=1, **failure)
    pattern, tries = "next_leaf" if failure.get("every_leaf") else "one_leaf", 300 if how in ("ecmp", "static") else 1
    routed = [loads.route_pattern(pattern, 1, result.example.network, seed=seed) for seed in range(tries)]
    busiest = np.array([each.time_s / each.ideal_time_s for each in routed])
    assert result.after[how].step == pytest.approx(busiest.mean(), abs=3 * busiest.std() / tries**0.5 + 1e-9)
    links = result.example.network.links
    assert result.capacity_lost == pytest.approx((links.gbps[links.tier == 1] == 0).mean())


@pytest.mark.parametrize("name", WIRINGS)
@pytest.mark.parametrize("collective", ["all_reduce", "all_gather", "alltoall", "sendrecv"])
def test_a_perfect_fabric_carries_a_collective_as_fast_as_the_collective_model_says(name, collective):
    cluster = Cluster(nodes=16, nic_gbps=100)
    routed = loads.route_collective(collective, 2**30, wiring.build(cluster, Fabric(name, radix=16, routing="spray")))
    algorithm = "ring" if collective.startswith("all_") else "direct"
    wire_s = 2**30 * _algorithms.on_the_wire(collective, algorithm, _group.whole_cluster(cluster)).wire_s_per_byte
    assert routed.time_s / 0.98 == pytest.approx(wire_s)
    assert wire_s <= collectives.predict(collective, 2**30, cluster, algorithm).transfer_s < 1.16 * wire_s
    assert routed.penalty.bandwidth_share == pytest.approx(1)


def test_oversubscription_reaches_a_collectives_time():
    cluster = Cluster(nodes=48, nic_gbps=100)
    network = wiring.build(cluster, Fabric("top_of_rack", radix=32, oversubscription=3, routing="spray"))
    penalty = loads.route_collective("alltoall", 2**30, network).penalty
    # Three servers share eight uplinks, and 45 of a GPU's 47 other servers are beyond them.
    slowdown = 3 * 45 / 47
    healthy, slowed = (collectives.predict("alltoall", 2**30, cluster, **more) for more in ({}, {"penalty": penalty}))
    assert slowed.transfer_s == pytest.approx(slowdown * healthy.transfer_s, rel=1e-4), "all but a GPU's own copy"


def test_on_rails_the_spine_carries_exactly_what_lesson_02_says_crosses_them():
    job, cluster = Job("DeepSeek-V3", data=256, expert=32), Cluster(nodes=32)
    placed = traffic.place(job, cluster)
    crossing = placed.sent_bytes(path="cross_rail")
    direct, relayed = (loads.route_step(job, wiring.build(cluster, Fabric(pxn=pxn))) for pxn in (False, True))
    assert direct.spine_share == pytest.approx(crossing / (crossing + placed.sent_bytes(path="rail")))
    assert relayed.spine_share == 0
    assert sum(routed.relayed_bytes for _, routed in relayed.exchanges) == pytest.approx(crossing * job.gpus)


@pytest.mark.parametrize(("name", "slowdown"), [("rail_optimized", 8 / 7), ("rail_only", 8 / 7), ("multi_plane", 2)])
def test_what_a_dead_leaf_costs_a_ring(name, slowdown):
    network = wiring.build(Cluster(nodes=64), Fabric(name, radix=32, routing="spray"), dead_leaves=[0])
    assert loads.route_collective("all_reduce", 2**30, network).penalty.bandwidth_share == pytest.approx(1 / slowdown)


def test_shuffling_keeps_nvlink_domains_whole():
    network = wiring.build(Cluster("GB200", nodes=72), Fabric())
    ordered, shuffled = (loads.route_collective("all_reduce", 1e9, network, shuffled=each) for each in (False, True))
    assert shuffled.network_bytes == pytest.approx(ordered.network_bytes)


def test_a_dead_leaf_never_speeds_a_flow_up():
    network = wiring.build(Cluster(nodes=64), Fabric(), dead_leaves=[0])
    routed = routing.route(network, [0], [8], 1e9)
    assert routed.rates_gbps == pytest.approx([400]) and routed.time_s == pytest.approx(0.02)


def test_a_rehash_moves_only_its_own_flow_and_can_reach_every_uplink():
    network = leaf_spine(128, 16)
    routed = [loads.route_pattern("one_leaf", 1, network, rehashes=[0, 0, count, 0, 0, 0, 0, 0]) for count in range(80)]
    uplinks = np.array([each._subflows.routes[:, 1] for each in routed])
    assert [np.unique(column).size for column in uplinks.T] == [1, 1, 8, 1, 1, 1, 1, 1]
    assert (routed[0].link_bytes == loads.route_pattern("one_leaf", 1, network).link_bytes).all()
