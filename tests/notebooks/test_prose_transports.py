"""The computed figures that lessons 04 and 05 quote."""

import pytest

from aifabric_widgets import _data
from aifabric_widgets._validation import transports
from aifabric_widgets.exercises import rdma_vs_tcp
from aifabric_widgets.models import host_path, ladder, recovery
from aifabric_widgets.models.transport.recovery import LossyNetwork
from aifabric_widgets.units import format_time
from tests.support import assert_quoted


def test_the_kernel():
    jumbo, plain = (host_path.compare(mtu_bytes=mtu).tcp.cores_needed for mtu in (9000, 1500))
    small, (_, large) = host_path.compare(40, 1500, 2048), transports.fallback()
    socket = host_path.compare(100)
    assert_quoted(
        "04_rdma_vs_tcp",
        f"needs {jumbo:.0f}, or {plain:.0f} without",
        f"takes {small.tcp.time_s * 1e6:.0f} µs, mostly",
        f"RDMA takes {format_time(small.rdma.time_s)}",
        f"| {_data.published('tcp_cores')['cores']:.1f} | {host_path.compare(40, 1500).tcp.cores_needed:.1f} |",
        f"| {socket.message_bytes / socket.tcp.transfer_s / 1e9:.1f} GB/s |",
        f"| {format_time(large.published)} | {round(large.model * 1e3, -1):.0f} ms to {large.band_top:.1f} s |",
        f"so {host_path.payload_share('rdma', 1500):.1%} of the link",
        f"and {host_path.payload_share('rdma', 4200):.1%} once",
    )
    assert host_path.compare().tcp.penalty.latency_s > 20e-6
    assert (
        host_path.compare(message_bytes=1024).tcp.cores_needed
        < 200
        < host_path.compare(400, 9000, 512).tcp.cores_needed
    )
    assert 0.8 < host_path.compare(25).tcp.cores_needed < 1.2


def test_loss():
    usual, small = LossyNetwork(), LossyNetwork(mtu_bytes=1500)
    curves = _data.published("goodput_under_loss")
    runs = [ladder.send("tcp", 200_000, 342, loss=0.001, timeout_s=1e-9, seed=seed) for seed in range(4)]
    reno = sum(run.efficiency for run in runs) / len(runs) * 342 / 1500**0.5
    assert_quoted(
        "04_rdma_vs_tcp",
        f"keeps {usual.goodput_share('go_back_n'):.0%}, or {small.goodput_share('go_back_n'):.0%} with",
        f"keeps just {small.goodput_share('tcp'):.0%}",
        f"wastes the {usual.packets_in_flight:.0f} in flight",
        f"{LossyNetwork(loss=1e-6).timeout_chance('alltoall'):.0%} of such all-to-alls meet",
        f"default is {usual.timeout_s:.1f} seconds",
        f"about {transports._FITTED_PACKETS_IN_FLIGHT} packets in flight",
        f"keeps {curves['selective_gbps'][4] / curves['selective_gbps'][0]:.0%} at 1% loss",
        f"{1500**0.5:.0f} of them at 0.1%",
        f"about {round(100 * (reno - 1) / 5) * 5}% better",
    )
    assert recovery.go_back_n_efficiency(0.001, 9000) == pytest.approx(0.1, abs=0.001)
    times = [ladder.send("go_back_n", 10, lost=[number]).time_s for number in range(1, 11)]
    assert len(set(times[:9])) == 1 and times[9] > 4


@pytest.mark.parametrize(
    ("exercise", "answer", "words"),
    [
        (rdma_vs_tcp.count_the_cores, 76, "receiving alone"),
        (rdma_vs_tcp.halve_the_goodput, 0.00204, "percent"),
        (rdma_vs_tcp.mean_stall, 0.04, "chance"),
        (rdma_vs_tcp.roce_goodput, lambda gbps, mtu: gbps * (mtu - 44) / (mtu + 38), "does not fill"),
        (rdma_vs_tcp.roce_goodput, lambda gbps, mtu: gbps / (1 + 82 / min(2 ** (mtu.bit_length() - 1), 4096)), "fit"),
    ],
)
def test_a_likely_slip_is_named(exercise, answer, words):
    feedback = exercise.check(answer)
    assert feedback.right is False and words in feedback.message
