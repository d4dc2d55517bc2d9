"""Each computed figure that a lesson quotes is worked out here, so that the two cannot drift apart."""

import pytest

from aifabric_widgets import _data, catalog, panels
from aifabric_widgets.models import Cluster, bursts, collectives, schedules, slow_link, transfer, transformer
from aifabric_widgets.models._tuning import TUNING
from aifabric_widgets.models.communication.collectives import predict
from aifabric_widgets.models.evidence import _collective_runs
from aifabric_widgets.units import format_bytes, format_share, format_time
from tests.support import assert_quoted
from tools import calibrate


def largest_ms(name):
    (run,) = [run for run in _collective_runs.runs() if run.name == name]
    return run.time_us[-1] / 1e3


def test_start_here():
    step = slow_link.ring_step(slow_gbps=100)
    halved = slow_link.ring_step(slow_gbps=200, gradient_bytes=32e9, compute_s=2)
    times = {link: format_time(transfer.move_model(70e9, link).time_s) for link in catalog.links()}
    assert_quoted(
        "00_start_here",
        f"from {format_time(step.healthy_time_s)} to {format_time(step.time_s)}",
        f"from {step.healthy_time_s - 1:.2f} s to {step.time_s - 1:.2f} s",
        f"only {1 - sum(step.link_gbps) / 3200:.0%} of its total",
        f"{times['1 GbE']} over office Ethernet (1 GbE) and {times['NVLink, H100']} over",
        f"140 ÷ 50 is {times['400G NIC']}",
        f"then {format_time(halved.healthy_time_s - 2)} of sharing",
        f"the step takes {format_time(halved.time_s)}",
        f"at {2**33 / largest_ms('2 × 1 H100, MIT ORCD') / 1e6:.1f} GB/s",
    )


def test_collective_times():
    ring, tree = (predict("all_reduce", 1024, Cluster("A100", 256), each).time_s for each in ("ring", "tree"))
    factor = collectives.bus_factor("all_reduce", 16)
    unseen = [run for run in _collective_runs.runs() if not run.calibration]
    puzzle = predict("all_reduce", 2**34, Cluster("H200", nodes=2, nics_per_node=1))
    assert_quoted(
        "02_traffic_patterns",
        f"{ring * 1e3:.1f} ms round a ring and {format_time(tree)} through a tree",
        f"algbw is {puzzle.algbw_bytes_per_s / 1e9:.0f} GB/s, which fits",
        f"and prints {puzzle.busbw_bytes_per_s / 1e9:.0f}",
        f"{12.5 * factor:.1f} for a tree",
        f"it reports {puzzle.busbw_bytes_per_s / 1e9:.0f} GB/s",
        f"it reports {factor * 2**34 / largest_ms('2 × 8 H200, schmaustech') / 1e6:.0f} GB/s",
        f"delivers about {TUNING.nvlink_share:.0%}",
        f"tuned on {len(calibrate.calibration_runs())} published runs",
        f"From {max(schedules.schedule('all_reduce', 4).buffers_sent())} GB to just under 2 GB",
        f"nodes=8), {largest_ms('8 × 8 H200, Nebius'):.1f})",
        f"nodes=2), {largest_ms('2 × 8 H200, Google A3 Ultra'):.1f})",
        f"nic_gbps=200), {largest_ms('2 × 8 H100, Google A3 High'):.1f})",
        f"Of {len(unseen)} other runs, it predicts {sum(not run.known_miss for run in unseen)}",
        str(list(_data.published("tiny_ring")["time_us"])),
    )


def test_what_the_time_panel_is_said_to_show():
    slow, fast = (predict("all_reduce", 2**12, Cluster("A100", 4, nic_gbps=gbps)) for gbps in (100, 400))
    assert fast.time_s == pytest.approx(slow.time_s, rel=0.05) and slow.transfer_s < 0.1e-6
    assert [predict("all_reduce", size, Cluster("A100", 4)).algorithm for size in (2**29, 2**30)] == ["tree", "ring"]
    assert 2**20 < predict("all_reduce", 2**20, Cluster("A100", 4), "tree").crossover_bytes < 2**23
    panel = panels.collective_time()
    panel.show_scenario("One server")
    assert panel.result.algorithm == "nvls" and panel.result.busbw_bytes_per_s > 450e9
    panel.show_scenario("Faster than the NIC?")
    assert round(panel.result.busbw_bytes_per_s / 1e9) == 92


def test_traffic():
    usual, wide = panels.traffic_matrix().result, panels.traffic_matrix(tensor=16).result
    usual_bytes, wide_bytes = (placed.sent_bytes(path="rail") for placed in (usual, wide))
    plain, sharded = (panels.traffic_matrix(tensor=1, pipeline=1, sharded=each).result for each in (False, True))
    assert sharded.talking_share == plain.talking_share
    assert usual_bytes / usual.sent_bytes() < 0.01
    assert_quoted(
        "02_traffic_patterns",
        f"only {format_share(usual.talking_share)} of pairs",
        f"from {format_bytes(usual_bytes)} to {format_bytes(wide_bytes)}",
        f"sends {sharded.sent_bytes() / plain.sent_bytes():.1f} times the bytes",
        f"about {usual_bytes / 1e9:.0f} GB a GPU",
        f"{transformer.parameters('Llama 3 70B').total / 1e9:.2f}e9",
    )


def test_bursts():
    load = bursts.offered_load(1024)
    fewest_jobs = next(2**n for n in range(9) if bursts.offered_load(1024, jobs=2**n).peak_share("training") <= 1 / 3)
    assert_quoted(
        "02_traffic_patterns",
        f"web traffic peaks at {load.peak_share('web'):.0%}",
        f"inference at {load.peak_share('inference'):.0%}",
        f"It takes {fewest_jobs} unrelated jobs",
        f"still peaks at {load.peak_share('training'):.0%}",
    )
