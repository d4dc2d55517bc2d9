import pytest

from aifabric_widgets.models import deadlock, headroom, host_path, ladder, lossless, pauses, recovery
from tests.support import assert_refused_by_name, every_argument

CHAIN = {"senders": 2, "switches": 2, "buffer_bytes": 4e6}
GOOD_CALLS = [
    (host_path.compare, {"link_gbps": 400, "mtu_bytes": 9000, "message_bytes": 4096, "cores": 2}),
    (host_path.payload_share, {"transport": "rdma", "mtu_bytes": 1500}),
    (recovery.go_back_n_efficiency, {"loss": 0.1, "packets_in_flight": 9}),
    (recovery.go_back_0_efficiency, {"loss": 0.1, "packets": 4, "packets_in_flight": 9}),
    (recovery.reno_gbps, {"loss": 0.01, "round_trip_s": 1e-5, "packet_bytes": 1460, "link_gbps": 100}),
    (
        recovery.LossyNetwork,
        {
            "loss": 0.1,
            "link_gbps": 1,
            "round_trip_s": 1,
            "mtu_bytes": 600,
            "message_bytes": 9,
            "gpus": 16,
            "timeout_s": 1,
        },
    ),
    (recovery.LossyNetwork().penalty, {"scheme": "tcp", "collective": "alltoall"}),
    (
        ladder.send,
        {"scheme": "tcp", "packets": 4, "round_trip_slots": 2, "loss": 0.1, "timeout_s": 1, "slot_s": 1, "seed": 1},
    ),
    (ladder.compare, {"packets": 4, "round_trip_slots": 2, "rdma_timeout_s": 1}),
    (
        lossless.incast,
        {"scheme": "dcqcn", "senders": 2, "link_gbps": 100, "buffer_bytes": 1e7, "duration_s": 1e-5, "timers": "slow"}
        | {"kmin_bytes": 0, "kmax_bytes": 1, "pmax": 1, "headroom_bytes": 1, "seed": 1},
    ),
    (pauses.incast, {"scheme": "pfc_only", **CHAIN}),
    (pauses.storm, {"watchdog_s": 0.1, **CHAIN}),
    (
        headroom.plan,
        {"link_gbps": 100, "cable_m": 1, "mtu_bytes": 1500, "ports": 8, "priorities": 1, "buffer_bytes": 1e7}
        | {"headroom_bytes": 1e5, "pool_share": 1},
    ),
    (deadlock.leaf_spine, {"leaves": 4, "failed_links": 1, "detours": "none"}),
]
MAY_BE_ZERO = ("loss", "seed", "kmin_bytes", "kmax_bytes", "pmax", "headroom_bytes", "cable_m", "failed_links")


@every_argument(GOOD_CALLS)
def test_a_bad_argument_is_refused_by_name(function, good, name):
    assert_refused_by_name(function, good, name, MAY_BE_ZERO)


@pytest.mark.parametrize("lost", [3, "3", [0], [13], [1.5], None, range(10**12)])
def test_lost_must_list_packets_of_the_message(lost):
    with pytest.raises(ValueError, match=r"^lost must be "):
        ladder.send("selective", 12, lost=lost)


@pytest.mark.parametrize("routes", [None, "ABC", ["ABC"], [[["A"], "B"]], [("A", "B")] * 50_000])
def test_routes_must_be_lists_of_switches(routes):
    with pytest.raises(ValueError, match=r"^routes must be "):
        deadlock.find_cycle(routes)
