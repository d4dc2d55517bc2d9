import pytest

from aifabric_widgets._checks import InputError
from aifabric_widgets.models import Cluster, Fabric, collectives, lossless, stacks
from tests.support import assert_refused_by_name, every_argument

CLUSTER, FABRIC = Cluster(nodes=8), Fabric("top_of_rack", radix=16)


def shares(result, cause):
    return [outcome.penalties[cause].bandwidth_share for outcome in result.outcomes]


def test_only_whole_flows_collide_and_they_keep_a_whole_fraction_of_a_link():
    for seed in range(5):
        result = stacks.compare("all_reduce", 2**26, CLUSTER, FABRIC, shuffled=True, seed=seed)
        infiniband, roce, ultra_ethernet = shares(result, "collisions")
        assert (infiniband, ultra_ethernet) == pytest.approx((1, 1))
        assert round(1 / roce, 6) in range(2, 9)


@pytest.mark.parametrize("collective", ["all_reduce", "alltoall"])
def test_each_mechanism_hurts_only_the_stacks_that_have_it(collective):
    result = stacks.compare(collective, 2**26, CLUSTER, FABRIC, loss=1e-3, incast="neighbour")
    going_back, also_going_back, selective = shares(result, "loss")
    assert going_back == also_going_back < 0.9 and selective == pytest.approx(0.999, abs=1e-4)
    credits, marks, window = shares(result, "incast")
    assert credits < marks <= window == 1
    assert all(min(outcome.parts_s.values()) >= 0 for outcome in result.outcomes)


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
