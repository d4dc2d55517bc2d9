import itertools
import random

import networkx as nx
import pytest

from aifabric_widgets import catalog, units
from aifabric_widgets.models import Cluster, Fault, Job, Penalty, Server, collectives, domains, pcie
from aifabric_widgets.models.host.server import SLOTS, as_graph
from aifabric_widgets.models.host.server_paths import together, topo_matrix, trace
from tests.support import assert_refused_by_name, every_argument

GPUS, NICS = [f"GPU {each}" for each in range(8)], [f"NIC {each}" for each in range(8)]
GOOD_CALLS = [
    (pcie.link_gbps, {"generation": 4, "lanes": 8}),
    (pcie.payload_gbps, {"generation": 4, "lanes": 8}),
    (
        Server,
        {"gpu": "A100", "nic_gbps": 200, "nic_lanes": 8, "pcie_generation": 4, "cpu": "Skylake"}
        | {"gpudirect": False, "nvlink": False},
    ),
    (as_graph, {"server": Server()}),
    (topo_matrix, {"server": Server()}),
    (trace, {"server": Server(), "source": "GPU 1", "target": "NIC 2", "load": "busy"}),
    (together, {"server": Server(), "transfers": [("GPU 0", "NIC 0")]}),
    (domains.split, {"job": Job("Llama 3 8B", data=16), "cluster": Cluster(nodes=2)}),
]


def random_server(rng):
    return Server(
        rng.choice(["H100", "MI300X"]),
        nic_gbps=rng.choice([100, 400, 800]),
        nic_slots=rng.choices(SLOTS, k=8),
        nic_lanes=rng.choice([4, 16]),
        pcie_generation=rng.randint(3, 6),
        gpudirect=rng.random() < 0.5,
        nvlink=rng.random() < 0.5,
    )


def random_transfers(rng, count):
    pairs = [(gpu, other) for gpu in GPUS for other in [*GPUS, *NICS, "storage NIC 1"] if other != gpu]
    return [pair[:: rng.choice([1, -1])] for pair in rng.sample(pairs, count)]


@every_argument(GOOD_CALLS)
def test_a_bad_argument_is_refused_by_name(function, good, name):
    assert_refused_by_name(function, good, name)


@pytest.mark.parametrize("slots", ["cpu", ["nowhere"], ["cpu"] * 9, [None], None, 3])
def test_slots_must_be_a_short_list_of_slots(slots):
    with pytest.raises(ValueError, match=r"^nic_slots must be "):
        Server(nic_slots=slots)


@pytest.mark.parametrize(
    ("transfers", "words"),
    [
        ([("GPU 0", "GPU 0")], "must differ"),
        ([("NIC 0", "NIC 1")], "must be a GPU"),
        ([("GPU 0", "switch 0")], "target must be"),
        (("GPU 0", "NIC 0"), "transfers must be"),
        ([("GPU 0", "NIC 0")] * 1025, "1 to 1,024"),
    ],
)
def test_impossible_transfers_are_explained(transfers, words):
    with pytest.raises(ValueError, match=words):
        together(Server(), transfers)


@pytest.mark.parametrize(("generation", "gigabytes"), [(3, 15.75), (4, 31.5), (5, 63.0), (6, 121)])
def test_pcie_rates(generation, gigabytes):
    assert pcie.link_gbps(generation) / 8 == pytest.approx(gigabytes, rel=1e-3)
    assert 4 * pcie.link_gbps(generation, 4) == pcie.link_gbps(generation) > pcie.payload_gbps(generation)


def test_without_nvlink_the_server_is_a_tree():
    for slot in SLOTS:
        assert nx.is_tree(as_graph(Server(nic_slots=[slot] * 8, nvlink=False)))


def test_labels_follow_from_the_numbering():
    for gpu, row in enumerate(topo_matrix(Server()).splitlines()[1:]):
        expected = ["PIX" if gpu // 2 == nic // 2 else "NODE" if gpu // 4 == nic // 4 else "SYS" for nic in range(8)]
        assert row.split() == [f"GPU{gpu}", *expected]


@pytest.mark.parametrize("gpu", range(8))
def test_each_slot_has_its_label_and_a_longer_path_is_later(gpu):
    paths = [trace(Server(nic_slots=[slot] * 8), GPUS[gpu], NICS[gpu]) for slot in SLOTS]
    assert [path.label for path in paths] == ["PIX", "PHB", "NODE", "SYS"]
    assert all(near.latency_s < far.latency_s for near, far in itertools.pairwise(paths))


def test_an_old_socket_link_is_narrower_than_the_cpu():
    path = trace(Server(nic_slots=["other_socket"], cpu="Skylake"))
    assert (path.gbps, path.narrowest.kind) == (pytest.approx(80), "socket_link")


def test_a_copy_stops_in_the_memory_beside_the_gpu():
    server = Server(nic_slots=["other_socket"], gpudirect=False)
    for ends in (("GPU 0", "NIC 0"), ("NIC 0", "GPU 0")):
        path = trace(server, *ends)
        assert path.copies == 1 and "memory 0" in path.parts
    assert trace(server, "GPU 0", "GPU 7").parts == ("GPU 0", "NVSwitch", "GPU 7")


def test_a_mesh_needs_all_seven_peers_to_match_a_switch():
    def fan_out(gpu):
        return sum(path.gbps for path in together(Server(gpu), [("GPU 0", peer) for peer in GPUS[1:]]))

    assert fan_out("MI300X") == pytest.approx(7 * trace(Server("MI300X"), "GPU 0", "GPU 1").gbps)
    assert fan_out("H100") == pytest.approx(trace(Server("H100"), "GPU 0", "GPU 1").gbps)


@pytest.mark.parametrize("seed", range(25))
def test_paths_follow_wires_and_share_them_fairly(seed):
    rng = random.Random(seed)
    server = random_server(rng)
    transfers, graph = random_transfers(rng, rng.randint(1, 20)), as_graph(server)
    paths, loads = together(server, transfers), {}
    for path, ends in zip(paths, transfers, strict=True):
        assert (path.parts[0], path.parts[-1]) == ends and nx.is_path(graph, path.parts)
        assert 0 < path.gbps <= trace(server, *ends).gbps * (1 + 1e-9)
        for hop in itertools.pairwise(path.parts):
            loads[hop] = loads.get(hop, 0) + path.gbps
    assert all(load <= graph.edges[hop].get("gbps", load) * (1 + 1e-9) for hop, load in loads.items())
    for path in paths:
        rivals = [other.gbps for other in paths for link in other.links if link == path.narrowest]
        assert sum(rivals) == pytest.approx(path.narrowest.gbps) and path.gbps == pytest.approx(max(rivals))


def test_a_healthy_server_gives_every_gpu_what_the_collective_model_assumes():
    ceiling = collectives.predict(
        "sendrecv", 2**30, Cluster(nodes=2, gpus_per_node=1, nics_per_node=1)
    ).ceiling_bytes_per_s
    assert trace(Server(), load="busy").gbps == pytest.approx(units.gbps(ceiling))


@pytest.mark.parametrize("sharing", [2, 4, 8])
def test_one_server_that_shares_a_nic_is_as_slow_as_a_cluster_built_that_way(sharing):
    faulty = collectives.predict("all_gather", 2**30, Cluster(nodes=16), faults=Fault("shared_nic", count=sharing))
    built = collectives.predict("all_gather", 2**30, Cluster(nodes=16, nics_per_node=8 // sharing))
    assert faulty.time_s == pytest.approx(built.time_s)


@pytest.mark.parametrize("collective", collectives.COLLECTIVES)
@pytest.mark.parametrize("slot", SLOTS[1:])
def test_more_mispaired_nics_never_help_and_one_server_alone_does_not_mind(collective, slot):
    def times_s(nodes):
        faults = [(), *(Fault("mispaired_nic", slot=slot, count=count) for count in range(1, 9))]
        return [collectives.predict(collective, 2**30, Cluster(nodes=nodes), faults=each).time_s for each in faults]

    several = times_s(4)
    assert several[1] > 1.5 * several[0] and all(a <= b * (1 + 1e-9) for a, b in itertools.pairwise(several))
    assert len(set(times_s(1))) == 1


def test_the_worst_fault_counts_and_a_penalty_comes_on_top():
    def transfer_s(**trouble):
        return collectives.predict("broadcast", 2**30, Cluster(nodes=4, nic_gbps=100), **trouble).transfer_s

    half, quarter = Fault("shared_nic", count=2), Fault("shared_nic", count=4)
    assert transfer_s(faults=[half, quarter]) == pytest.approx(4 * transfer_s())
    assert transfer_s(faults=half, penalty=Penalty(bandwidth_share=0.5)) == pytest.approx(4 * transfer_s())
    with pytest.raises(ValueError, match=r"^faults must be "):
        transfer_s(faults="shared_nic")


@pytest.mark.parametrize("gpu", catalog.gpus())
def test_every_gpu_of_the_catalog_can_have_a_wrong_slot(gpu):
    cluster = Cluster(gpu, nodes=64)
    assert Fault("mispaired_nic", slot="same_socket").penalty(cluster).bandwidth_share == pytest.approx(
        min(1, 148.55 / (0.98 * cluster.nic_gbps))
    )


@pytest.mark.parametrize("domain", [8, 16, 32, 64])
def test_what_leaves_a_domain(domain):
    cluster = Cluster("GB200", nodes=32, nvlink_domain=domain)
    assert domains.split(Job("Llama 3 8B", data=128), cluster).network_share == pytest.approx(1 / domain)

    split = domains.split(Job("DeepSeek-V3", expert=64, data=64, pipeline=2), cluster)
    assert split.nvlink_bytes + split.network_bytes == pytest.approx(split.traffic.sent_bytes())
    stays = split.traffic.sent_bytes("expert", path="nvlink") / split.traffic.sent_bytes("expert")
    assert stays == pytest.approx((domain - 1) / 63)
    assert split.network_s == pytest.approx(split.network_bytes / 49e9)


def test_a_job_in_one_domain_needs_no_network():
    split = domains.split(Job("Llama 3 8B", data=8), Cluster(nics_per_node=0))
    assert (split.network_share, split.network_s) == (0, 0) and split.nvlink_s > 0
    assert domains.split(Job("Llama 3 8B"), Cluster(gpus_per_node=1)).network_share == 0


def test_a_gb200_is_never_pix_to_a_nic_and_still_fills_its_own():
    cells = {label for row in topo_matrix(Server("GB200")).splitlines()[1:] for label in row.split()[1:]}
    assert cells == {"NODE", "SYS"}
    grace, switched = trace(Server("GB200")), trace(Server("B200"))
    assert (grace.label, switched.label) == ("NODE", "PIX")
    assert grace.narrowest.kind == "port" and grace.gbps == switched.gbps
    assert trace(Server("GB200"), "GPU 0", "GPU 1").label == "NV#"
