import math
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from aifabric_widgets import catalog
from aifabric_widgets.models import Cluster, Penalty, collectives, schedules
from aifabric_widgets.models._tuning import TUNING
from aifabric_widgets.models.communication._protocols import Way
from aifabric_widgets.models.communication.collectives import predict

HUGE = 2**40

clusters = st.builds(
    Cluster,
    gpu=st.sampled_from(list(catalog.gpus())),
    nodes=st.integers(1, 40) | st.integers(1, 2**17),
    gpus_per_node=st.integers(1, 8),
    nics_per_node=st.integers(1, 32),
    nic_gbps=st.floats(0.001, 50_000),
    sharp=st.booleans(),
).filter(lambda cluster: cluster.gpus > 1)
names = st.sampled_from(collectives.COLLECTIVES)
sizes = st.floats(0, 48).map(lambda power: 2**power)


@given(names, sizes, clusters)
def test_the_default_is_the_fastest_algorithm_and_is_finite(collective, size, cluster):
    times = [predict(collective, size, cluster, each).time_s for each in collectives.algorithms(collective, cluster)]
    assert all(0 < time < math.inf for time in times)
    assert predict(collective, size, cluster).time_s == min(times)


@given(names, sizes, clusters)
def test_more_bytes_take_longer_but_use_the_links_better(collective, size, cluster):
    small, large = predict(collective, size, cluster), predict(collective, 2 * size, cluster)
    assert small.time_s < large.time_s <= 2 * small.time_s


@given(names, sizes, clusters)
def test_better_hardware_never_slows_a_collective(collective, size, cluster):
    now = predict(collective, size, cluster).time_s
    for change in ({"nic_gbps": 2 * cluster.nic_gbps}, {"nics_per_node": cluster.nics_per_node + 1}, {"sharp": True}):
        assert predict(collective, size, replace(cluster, **change)).time_s <= now


@given(names, sizes, clusters)
def test_no_collective_beats_the_bytes_that_must_enter_a_domain(collective, size, cluster):
    assume(cluster.domains > 1)
    nodes = cluster.nodes // cluster.domains
    foreign = 1 - nodes / cluster.nodes
    must_enter = {"alltoall": nodes * cluster.gpus_per_node * foreign, "all_gather": foreign, "reduce_scatter": foreign}
    wire_bytes_per_s = nodes * cluster.nics_per_node * cluster.nic_gbps * 1e9 / 8
    assert predict(collective, size, cluster).time_s > must_enter.get(collective, 1) * size / wire_bytes_per_s


@pytest.mark.parametrize("collective", collectives.COLLECTIVES)
@pytest.mark.parametrize("gpu", catalog.gpus())
def test_every_gpu_and_collective_is_slower_over_the_network(gpu, collective):
    inside = Cluster(gpu, gpus_per_node=max(catalog.gpu(gpu).gpus_per_node, 2))
    across = replace(inside, nodes=64, nic_gbps=25)
    assert predict(collective, 2**30, inside).time_s < predict(collective, 2**30, across).time_s


@pytest.mark.parametrize("collective", ["all_reduce", "all_gather", "reduce_scatter"])
@pytest.mark.parametrize("gpus", [2, 5, 8])
def test_a_ring_costs_what_its_schedule_does(collective, gpus):
    steps = len(schedules.schedule(collective, gpus).steps)
    result = predict(collective, 1e9, Cluster("A100", gpus_per_node=gpus), "ring")
    assert result.latency_s == pytest.approx(TUNING.launch_s + steps * TUNING.nvlink_hop_s)
    slice_s = 1e9 / gpus / (300e9 * TUNING.nvlink_share)
    copy_s = TUNING.own_copy * 1e9 / gpus / catalog.gpu("A100").memory_bytes_per_s
    assert result.transfer_s == pytest.approx(steps * slice_s + copy_s)


@pytest.mark.parametrize("transfer_s", [5e-5, 1e-3])
def test_the_ramp_is_the_cost_of_the_best_chunking_of_a_chain(transfer_s):
    hops, hop_s, chunks = 30, 1e-6, np.arange(1, 10_000)
    by_trial = ((hops + chunks - 1) * (hop_s + transfer_s / chunks)).min()
    chain = Way("Simple", latency_s=hops * hop_s, s_per_byte=transfer_s, hops_s=hops * hop_s, most_ramp_s=math.inf)
    assert chain.time_s(1) == pytest.approx(by_trial, rel=0.02)


def test_protocols_give_way_to_each_other_as_messages_grow():
    chosen = [predict("all_gather", 2**power, Cluster(nodes=2)).protocol for power in range(10, 35)]
    assert list(dict.fromkeys(chosen)) == ["LL", "LL128", "Simple"]


def test_a_slower_nic_raises_the_floor():
    usual, efa = (predict("all_reduce", 8, Cluster(nodes=4, nic=nic)).time_s for nic in ("ConnectX-7", "EFA"))
    assert efa > 1.5 * usual


@given(names, sizes, clusters)
def test_a_range_holds_its_prediction_and_never_beats_the_wire_by_much(collective, size, cluster):
    result = predict(collective, size, cluster)
    low, high = result.range_s
    assert 0.89 * result.transfer_s < low < result.time_s < high


def test_what_was_never_measured_says_so():
    def is_unchecked(cluster):
        return any("not been checked" in note for note in predict("all_reduce", 2**30, cluster).notes)

    assert not is_unchecked(Cluster(nodes=16))
    assert is_unchecked(Cluster(nodes=4096)) and is_unchecked(Cluster("Rubin"))


def test_two_nodes_with_one_100g_nic():
    pair = Cluster(nodes=2, nics_per_node=1, nic_gbps=100)
    assert predict("all_reduce", HUGE, pair, "ring").busbw_bytes_per_s == pytest.approx(12.5e9, rel=0.025)
    assert predict("all_reduce", HUGE, pair).busbw_bytes_per_s == pytest.approx(23.4e9, rel=0.025)


def test_alltoall_does_not_pool_nics():
    assert predict("alltoall", HUGE, Cluster(nodes=6)).busbw_bytes_per_s == pytest.approx(
        47 / 40 * 49e9 * TUNING.cross_rail_share, rel=0.01
    )


@pytest.mark.parametrize("collective", collectives.COLLECTIVES)
def test_one_gpu_cannot_feed_eight_nics(collective):
    lone_gpus = Cluster("H100", nodes=10, gpus_per_node=1, nics_per_node=8)
    assert 50e9 < predict(collective, HUGE, lone_gpus).busbw_bytes_per_s < 63e9


def test_an_nvl72_rack_never_uses_its_nics():
    rack = Cluster("GB200", nodes=18)
    assert predict("alltoall", 2**30, rack).time_s == predict("alltoall", 2**30, replace(rack, nic_gbps=1)).time_s


def test_two_gpus_of_a_mesh_have_one_link_of_seven():
    pair, whole = (predict("all_gather", HUGE, Cluster("MI300X", gpus_per_node=n)).busbw_bytes_per_s for n in (2, 8))
    assert whole / pair == pytest.approx(7, rel=0.001)


def test_a_slower_network_hop_raises_the_floor():
    usual, slow = (predict("all_reduce", 8, Cluster(nodes=2, network_hop_s=hop), "tree") for hop in (5e-6, 25e-6))
    assert slow.latency_s - usual.latency_s == pytest.approx(2 * 20e-6)


@pytest.mark.parametrize("nodes", [2, 4, 64])
def test_an_all_to_alls_messages_wait_in_a_queue_side_by_side(nodes):
    usual, queued = (
        predict("alltoall", 2**10, Cluster(nodes=nodes), penalty=Penalty(latency_s=each)) for each in (0, 1e-3)
    )
    assert queued.latency_s - usual.latency_s == pytest.approx(1e-3)
