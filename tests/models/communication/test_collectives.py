import math
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from aifabric_widgets import catalog
from aifabric_widgets.models import Cluster, collectives, schedules
from aifabric_widgets.models._tuning import TUNING
from aifabric_widgets.models.communication.collectives import predict
from tools import calibrate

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
    assert result.transfer_s == pytest.approx(steps * 1e9 / gpus / (300e9 * TUNING.nvlink_share))


def test_the_ramp_is_the_cost_of_the_best_chunking_of_a_chain():
    result = predict("broadcast", 4e6, Cluster("A100"))
    hops, chunks = 7, np.arange(1, 1000)
    by_trial = ((hops + chunks - 1) * (TUNING.nvlink_hop_s + result.transfer_s / chunks)).min()
    assert result.time_s - TUNING.launch_s == pytest.approx(by_trial, rel=0.1)


def test_two_nodes_with_one_100g_nic():
    pair = Cluster(nodes=2, nics_per_node=1, nic_gbps=100)
    assert predict("all_reduce", HUGE, pair, "ring").busbw_bytes_per_s == pytest.approx(12.5e9, rel=0.025)
    assert predict("all_reduce", HUGE, pair).busbw_bytes_per_s == pytest.approx(23.4e9, rel=0.025)


def test_alltoall_does_not_pool_nics():
    assert predict("alltoall", HUGE, Cluster(nodes=6)).busbw_bytes_per_s == pytest.approx(58e9, rel=0.01)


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


def test_the_constants_in_use_are_the_ones_that_the_fit_gives():
    assert calibrate.fit(calibrate.calibration_runs()) == TUNING
