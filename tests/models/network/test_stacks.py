import pytest

from aifabric_widgets._checks import InputError
from aifabric_widgets.models import Cluster, Fabric, collectives, loads, lossless, pauses, recovery, stacks, wiring
from tests.support import assert_refused_by_name, every_argument

CLUSTER, FABRIC = Cluster(nodes=8), Fabric("top_of_rack", radix=16)


def shares(result, cause):
    return [outcome.penalties[cause].bandwidth_share for outcome in result.outcomes]


@pytest.mark.parametrize("collective", ["all_reduce", "alltoall"])
def test_each_cause_is_what_its_own_lesson_gives(collective):
    result = stacks.compare(collective, 2**26, CLUSTER, FABRIC, shuffled=True, loss=1e-4, incast="neighbour", seed=3)
    networks = [
        wiring.build(CLUSTER, Fabric("top_of_rack", radix=16, routing=r)) for r in ("adaptive", "ecmp", "spray")
    ]
    routed = [loads.route_collective(collective, 2**26, each, shuffled=True, seed=3) for each in networks]
    assert shares(result, "collisions") == pytest.approx([each.penalty.bandwidth_share for each in routed])
    assert shares(result, "incast") == [*(pauses.incast(s).penalty.bandwidth_share for s in ("pfc_only", "dcqcn")), 1]
    lossy = recovery.LossyNetwork(loss=1e-4, gpus=64)
    assert shares(result, "loss") == [lossy.goodput_share(s) for s in ("go_back_n", "go_back_n", "selective")]
    for outcome in result.outcomes:
        whole = collectives.predict(collective, 2**26, CLUSTER, penalty=outcome.penalty)
        assert outcome.time_s == pytest.approx(whole.time_s) and min(outcome.parts_s.values()) >= 0


def test_an_incast_of_its_own_costs_what_the_port_leaves_idle():
    result = stacks.compare("all_reduce", 2**30, CLUSTER, FABRIC, incast="own")
    busy = [lossless.incast(scheme, 8, 400).utilization for scheme in ("pfc_only", "dcqcn", "swift")]
    assert shares(result, "incast") == pytest.approx(busy)
    assert shares(stacks.compare("all_reduce", 2**30, CLUSTER, FABRIC, incast="own", dcqcn=False), "incast")[1] == 1


def test_with_one_path_and_no_trouble_only_the_measured_latency_is_left():
    result = stacks.compare("all_reduce", 2**20, CLUSTER, Fabric())
    assert result.infiniband.time_s == collectives.predict("all_reduce", 2**20, CLUSTER).time_s
    assert result.roce.penalty == result.ultra_ethernet.penalty
    assert result.roce.penalty.latency_s == pytest.approx(3.6e-6 - 2.8e-6)


def test_sharp_helps_only_infiniband_and_queue_pairs_only_roce():
    def changed(cluster, fabric):
        plain, other = (stacks.compare("all_reduce", 2**30, *each) for each in ((CLUSTER, FABRIC), (cluster, fabric)))
        return [new.time_s < old.time_s for old, new in zip(plain.outcomes, other.outcomes, strict=True)]

    assert changed(Cluster(nodes=8, sharp=True), FABRIC) == [True, False, False]
    assert changed(CLUSTER, Fabric("top_of_rack", radix=16, queue_pairs=16)) == [False, True, False]


GOOD = {"collective": "alltoall", "size_bytes": 1e6, "cluster": CLUSTER, "fabric": FABRIC, "shuffled": True}


@every_argument([(stacks.compare, GOOD | {"loss": 1e-6, "incast": "own", "dcqcn": False, "seed": 1})])
def test_a_bad_value_is_refused_by_name(function, good, name):
    assert_refused_by_name(function, good, name, may_be_zero={"loss", "seed"})


@pytest.mark.parametrize("cluster", [Cluster(), Cluster("GB200", nodes=18), Cluster(nodes=2, gpus_per_node=4)])
def test_too_small_a_cluster_is_explained(cluster):
    with pytest.raises(InputError, match="at least 16 GPUs, in two NVLink domains"):
        stacks.compare("all_reduce", 1e6, cluster, FABRIC)
