"""Questions that two lessons both ask, asked both ways."""

from dataclasses import replace

import networkx as nx
import pytest

from aifabric_widgets.models import (
    Cluster,
    Design,
    Fabric,
    Fault,
    Job,
    Server,
    collectives,
    design,
    floor,
    graphs,
    injection,
    loads,
    outage,
    rail_cost,
    server_paths,
    stacks,
    step,
    wiring,
)

GIB = 2**30


@pytest.mark.parametrize(("gpu", "domain", "racks"), [("GB200", 64, 64), ("GB200", 72, 56), ("H100", 8, 512)])
def test_what_rail_only_saves(gpu, domain, racks):
    cluster = Cluster(gpu, nodes=racks * domain // Cluster(gpu).gpus_per_node, nvlink_domain=domain)
    saving = rail_cost.compare(gpus=cluster.gpus, radix=64, nvlink_domain=domain)
    built = [wiring.build(cluster, Fabric(each)).switches for each in ("rail_optimized", "rail_only")]
    assert built == [saving.rail_optimized.switches, saving.rail_only.switches]


def test_a_rail_only_network_has_a_rail_for_each_gpu_of_the_domain():
    network = wiring.build(Cluster("GB200", nodes=18 * 56), Fabric("rail_only"))
    assert nx.number_connected_components(graphs.as_graph(network)) == 72


@pytest.mark.parametrize("collective", ["all_reduce", "alltoall"])
def test_infiniband_routes_each_packet(collective):
    cluster, fabric = Cluster(nodes=32), Fabric("top_of_rack")
    result = stacks.compare(collective, GIB, cluster, fabric, shuffled=True)
    routed = loads.route_collective(
        collective, GIB, wiring.build(cluster, replace(fabric, routing="adaptive")), shuffled=True
    )
    assert routed.penalty.bandwidth_share == pytest.approx(1)
    assert result.infiniband.time_s == pytest.approx(result.ultra_ethernet.time_s, rel=0.03)


@pytest.mark.parametrize("nodes", [2, 32], ids=["one leaf", "across spines"])
@pytest.mark.parametrize("transport", ["infiniband", "roce", "ultra_ethernet"])
def test_the_latency_that_a_transport_adds(transport, nodes):
    cluster, fabric = Cluster(nodes=nodes), Fabric("top_of_rack", routing="adaptive", transport=transport)
    job = Job("Llama 3 8B", data=cluster.gpus)
    penalty = getattr(stacks.compare("all_reduce", GIB, cluster, fabric), transport).penalties["switches"]
    assert (penalty.latency_s > 0) == (transport != "infiniband")
    (on_the_fabric,), (by_penalty,) = (
        step.predict(job, cluster, **how).exchanges for how in ({"fabric": fabric}, {"penalty": penalty})
    )
    assert on_the_fabric.time_s == pytest.approx(by_penalty.time_s, rel=1e-9)


@pytest.mark.parametrize(("sharp", "routing", "word"), [(True, "ecmp", "sharp"), (False, "spray", "Spraying")])
def test_what_a_design_refuses_a_step_accepts_with_a_warning(sharp, routing, word):
    job, cluster, fabric = Job("Llama 3 8B", data=32), Cluster(nodes=4, sharp=sharp), Fabric(routing=routing)
    with pytest.raises(ValueError, match=word):
        Design(job=job, cluster=cluster, fabric=fabric)
    with pytest.warns(UserWarning, match=word):
        assert word in step.predict(job, cluster, fabric).warnings[0]
    assert step.predict(job, cluster, replace(fabric, transport="infiniband")).warnings == ()


@pytest.mark.parametrize("choices", [{}, {"routing": "adaptive"}, {"transport": "infiniband"}])
def test_what_a_network_costs(choices):
    cluster, fabric = Cluster(nodes=128), Fabric(**choices)
    result = design.evaluate(Design(job=Job("Llama 3 70B", tensor=8, data=128), cluster=cluster, fabric=fabric))
    without_nics = sum(line.cost_usd for line in result.bill if line.group not in ("servers", "nics"))
    assert without_nics == pytest.approx(floor.plan(cluster, fabric).cost_usd)


@pytest.mark.parametrize(("nodes", "spines"), [(64, 8), (128, 16), (256, 32)])
def test_what_a_dead_spine_costs(nodes, spines):
    cluster, fabric = Cluster(nodes=nodes), Fabric("top_of_rack", routing="adaptive")
    routed = loads.route_pattern("next_leaf", GIB, wiring.build(cluster, fabric, dead_spines=[0]))
    shares = (
        Fault("dead_spine").penalty(cluster).bandwidth_share,
        Fault("dead_spine").penalty(cluster, fabric).bandwidth_share,
        routed.penalty.bandwidth_share,
        outage.lose(dead_spines=1, spines=spines).after["adaptive"].slowest_share,
    )
    assert shares == pytest.approx([1 - 1 / spines] * 4)


@pytest.mark.parametrize("nodes", [2, 3, 5, 32])
def test_bisection(nodes):
    cluster = Cluster(nodes=nodes)
    assert injection.totals(cluster).bisection_gbps == wiring.build(cluster, Fabric()).bisection_gbps == nodes * 1600


def test_one_peer_of_a_mesh_is_one_link():
    busbw = collectives.predict("sendrecv", 2**36, Cluster("MI300X")).busbw_bytes_per_s
    assert busbw == pytest.approx(server_paths.trace(Server("MI300X"), "GPU 0", "GPU 1").gbps * 1e9 / 8, rel=0.01)
    low_s, high_s = collectives.predict("sendrecv", 2**36, Cluster("MI300X")).range_s
    assert low_s < 2**36 / 48e9 < high_s, "AMD's measured rate"


def test_a_larger_nvlink_domain_never_slows_a_small_all_reduce():
    times_s = [
        collectives.predict("all_reduce", 1024, Cluster(nodes=32, nvlink_domain=2**power)).time_s
        for power in range(3, 9)
    ]
    assert times_s == sorted(times_s, reverse=True)
