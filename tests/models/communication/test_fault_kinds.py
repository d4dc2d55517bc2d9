"""The faults of transports, fabrics and NVLink."""

import numpy as np
import pytest

from aifabric_widgets.models import Cluster, Fault, collectives, host_path, outage
from aifabric_widgets.models.communication import _fault_costs
from tests.support import assert_refused_by_name

FOUR = Cluster("H100", nodes=4)
WITH_SPINES = Cluster("H100", nodes=256)


def busbw(collective, cluster, *faults):
    return collectives.predict(collective, 2**34, cluster, faults=faults).busbw_bytes_per_s


@pytest.mark.parametrize("kind", _fault_costs.KINDS)
def test_every_fault_but_a_straggler_slows_a_collective(kind):
    cluster = WITH_SPINES if kind == "dead_spine" else FOUR
    slowed = busbw("alltoall", cluster, Fault(kind)) * busbw("all_gather", cluster, Fault(kind))
    assert (slowed < busbw("alltoall", cluster) * busbw("all_gather", cluster)) == (kind != "straggler")
    assert eval(repr(Fault(kind))) == Fault(kind)


@pytest.mark.parametrize("kind", _fault_costs.KINDS)
def test_only_a_fault_in_nvlink_slows_one_server(kind):
    assert (busbw("all_reduce", Cluster(), Fault(kind)) < busbw("all_reduce", Cluster())) == ("nvlink" in kind)


def test_without_nvlink_a_ring_runs_at_the_pace_of_the_path_through_the_cpu():
    assert busbw("all_gather", Cluster(), Fault("no_nvlink")) == pytest.approx(148.55e9 / 8, rel=0.02)


def test_tcp_gives_each_nic_what_its_cores_can_move():
    pair = Cluster(nodes=2, gpus_per_node=1)
    moved = host_path.compare(400, cores=2).tcp.gbps * 1e9 / 8
    assert busbw("sendrecv", pair, Fault("tcp_fallback", cores=2)) == pytest.approx(moved, rel=0.01)


def test_one_slow_port_costs_as_much_as_if_all_were_slow():
    halved = busbw("alltoall", Cluster(nodes=4, nic_gbps=200))
    assert busbw("alltoall", FOUR, Fault("slow_port")) == pytest.approx(halved)


def test_hash_collisions_agree_with_thrown_balls():
    bins = np.random.default_rng(0).integers(8, size=(20_000, 8))
    busiest = (bins[:, :, None] == np.arange(8)).sum(axis=1).max(axis=1)
    assert Fault("hash_collisions").penalty(FOUR).bandwidth_share == pytest.approx(np.mean(1 / busiest), rel=0.01)


def test_a_dead_spine_costs_what_spraying_would_lose():
    sprayed = outage.lose(dead_spines=3, spines=32, routing="spray").after["spray"].slowest_share
    assert Fault("dead_spine", count=3).penalty(WITH_SPINES).bandwidth_share == pytest.approx(sprayed)


def test_selective_repair_loses_less_than_going_back():
    selective, back = (Fault("packet_loss", loss=0.01, scheme=s).penalty(FOUR) for s in ("selective", "go_back_n"))
    assert back.bandwidth_share < 0.5 < selective.bandwidth_share
    assert back.stall_s > 0


@pytest.mark.parametrize(
    ("kind", "name", "good"),
    [
        ("slow_port", "share", 0.5),
        ("tcp_fallback", "cores", 2),
        ("packet_loss", "loss", 0.1),
        ("packet_loss", "scheme", "selective"),
        ("dead_spine", "count", 12),
        ("straggler", "slowdown", 2),
    ],
)
def test_arguments_are_refused_by_name(kind, name, good):
    assert_refused_by_name(Fault, {"kind": kind, name: good}, name, may_be_zero=["loss"])
    with pytest.raises(ValueError, match=f"{name} must be left out for no_gpudirect"):
        Fault("no_gpudirect", **{name: good})
