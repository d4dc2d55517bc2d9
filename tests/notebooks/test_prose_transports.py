"""The computed figures that lessons 04 and 05 quote."""

import statistics

import pytest

from aifabric_widgets import _data, panels
from aifabric_widgets._validation import transports
from aifabric_widgets.exercises import lossless_ethernet, rdma_vs_tcp
from aifabric_widgets.models import headroom, host_path, ladder, lossless, pauses, recovery
from aifabric_widgets.models.evidence import _packet_runs
from aifabric_widgets.models.transport.recovery import LossyNetwork
from aifabric_widgets.units import format_bytes, format_time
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


def test_incast():
    pfc, dcqcn, many = lossless.incast("pfc_only"), lossless.incast(), lossless.incast(senders=32)
    slow, many_slow = lossless.incast(timers="slow"), lossless.incast(senders=32, timers="slow")
    too_low = panels.incast()
    too_low.show_scenario("Thresholds too low")
    runs = {run["name"]: run for run in _packet_runs.incast_runs()}

    def row(name, model, field="mean_queue_bytes"):
        return f"| {format_bytes(statistics.mean(runs[name][field]))} | {format_bytes(getattr(model, field))} |"

    peaks = runs["DCQCN, 32 × 100G"]["peak_queue_bytes"]
    assert_quoted(
        "05_lossless_ethernet",
        f"waits {pfc.penalty.latency_s * 1e3:.1f} ms",
        f"to {dcqcn.penalty.latency_s * 1e6:.0f} µs, and pays with a port that is idle {1 - dcqcn.utilization:.0%}",
        f"{too_low.result.utilization:.0%} busy, against {slow.utilization:.0%}",
        row("PFC alone, 8 × 100G", pfc, "peak_queue_bytes"),
        row("DCQCN, 8 × 100G", dcqcn),
        row("DCQCN, 32 × 100G", many),
        row("DCQCN, slow timers, 32 × 100G", many_slow),
        f"from {min(peaks) / 1e6:.1f} to {format_bytes(max(peaks))}",
        f"PFC acts at {format_bytes(lossless.incast(senders=4, buffer_bytes=2**21).pause_bytes)} here",
    )
    assert lossless.incast("lossy", duration_s=5e-4).loss > 0
    assert many.peak_queue_bytes < many.pause_bytes
    assert lossless.incast(senders=64).peak_queue_bytes >= lossless.incast(senders=64).pause_bytes
    assert lossless.incast(senders=128).paused_gbps[1000:].all()


def test_pauses_and_headroom():
    pfc, dcqcn, storm = pauses.incast("pfc_only"), pauses.incast("dcqcn"), pauses.storm(switches=4)
    paper = panels.buffer_headroom()
    paper.show_scenario("The DCQCN paper's switch")
    assert "24.47 KB" in paper.readout and "21.75 KB" in paper.readout
    assert_quoted(
        "05_lossless_ethernet",
        f"takes {format_time(pfc.victim_s)} in place of {pfc.alone_s * 1e3:.1f}",
        f"done in {dcqcn.victim_s * 1e3:.1f} ms",
        f"takes {format_time(_packet_runs.victim_s(pfc))} in ns-3, against the model's {pfc.victim_s * 1e3:.1f}",
        f"holds {headroom.plan(400, 500).cable_bytes:,.0f} bytes",
        f"asks for {headroom.plan(400, 500).needed_bytes:,.0f}",
        f"{headroom.plan(100).reaction_bytes:,.0f} and {headroom.plan(400).reaction_bytes:,.0f} bytes",
        f"needs {headroom.plan(400, 0).needed_bytes:,.0f} bytes besides",
    )
    assert storm.victim_gbps[storm.time_s > 1e-3].max() < 1e-6


@pytest.mark.parametrize(
    ("exercise", "answer", "words"),
    [
        (rdma_vs_tcp.count_the_cores, 76, "receiving alone"),
        (rdma_vs_tcp.halve_the_goodput, 0.00204, "percent"),
        (rdma_vs_tcp.mean_stall, 0.04, "chance"),
        (rdma_vs_tcp.roce_goodput, lambda gbps, mtu: gbps * (mtu - 44) / (mtu + 38), "does not fill"),
        (rdma_vs_tcp.roce_goodput, lambda gbps, mtu: gbps / (1 + 82 / min(2 ** (mtu.bit_length() - 1), 4096)), "fit"),
        (lossless_ethernet.fill_the_buffer, 75, "port sends"),
        (lossless_ethernet.tune_ecn, (400, 1600), "where PFC acts"),
        (lossless_ethernet.tune_ecn, (100, 100), "busy"),
        (lossless_ethernet.tune_ecn, (400, 100), "cannot be above"),
        (lossless_ethernet.tune_ecn, (100e3, 400e3), "not in bytes"),
        (lossless_ethernet.longest_cable, 735, "comes down"),
        (lossless_ethernet.pause_level, lambda pool, n, alpha: pool / (1 / alpha + n), "one port"),
    ],
)
def test_a_likely_slip_is_named(exercise, answer, words):
    feedback = exercise.check(answer)
    assert feedback.right is False and words in feedback.message


def test_other_good_thresholds_pass():
    assert lossless_ethernet.tune_ecn.check([50, 200])
