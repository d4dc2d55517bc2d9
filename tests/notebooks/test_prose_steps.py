"""Each computed figure that lesson 01 quotes."""

import math

import pytest

from aifabric_widgets import panels, units
from aifabric_widgets._validation import steps
from aifabric_widgets.exercises import keeping_gpus_busy as lesson
from aifabric_widgets.models import Cluster, Job, recovery, step, stragglers
from aifabric_widgets.models.evidence import _training_runs
from tests.support import assert_quoted

LESSON = "01_keeping_gpus_busy"


def shown(make, scenario=None, **start):
    panel = make(**start)
    if scenario:
        panel.show_scenario(scenario)
    panel.close()
    return panel.result


def timeline(scenario=None, **start):
    return shown(panels.step_timeline, scenario, **start).step


def test_the_opening_and_faster_gpus():
    a100, h100, b200 = (timeline(gpu=gpu) for gpu in ("A100", "H100", "B200"))
    assert round(a100.parts_s["data"] / a100.time_s, 1) == 0.2 and round(4 * (1 - a100.busy_share)) == 1
    assert round(a100.parts_s["compute"] / b200.parts_s["compute"]) == 6 and round(a100.time_s / b200.time_s) == 3
    (sending,) = {units.format_time(each.parts_s["data"]) for each in (a100, h100, b200)}
    assert_quoted(
        LESSON,
        f"takes {units.format_time(a100.time_s)} on A100s",
        f"Sending takes {sending} on all three",
        " to ".join(units.format_share(each.busy_share) for each in (a100, h100, b200)),
        f"job {a100.parts_s['stragglers'] * 1e3:.0f} ms a step",
        f"stops at {units.format_time(timeline(nic_gbps=800).parts_s['data'])}",
    )
    assert timeline(nic_gbps=400).time_s == timeline(nic_gbps=800).time_s


def test_the_batch_below_which_the_network_sets_the_pace():
    def even_tokens(**start):
        parts_s = timeline(**start).parts_s
        return 4096 * parts_s["data"] / parts_s["compute"]

    assert_quoted(LESSON, f"about {round(even_tokens(gpu='B200'), -2):,.0f} tokens")
    assert even_tokens(model="Llama 3 70B") == pytest.approx(even_tokens(), rel=0.1)
    assert even_tokens(model="Mixtral 8x7B") > 3 * even_tokens()
    at_400, at_800 = (timeline(gpu="B200", overlap=True, nic_gbps=gbps).time_s for gbps in (400, 800))
    assert at_400 < 1.02 * at_800
    starved = {"overlap": True, "token_bytes": 588, "storage_gbps": 2.5}
    assert timeline(nic_gbps=800, **starved).time_s == pytest.approx(timeline("Starved by storage").time_s)


def test_the_tail():
    large, steady = (shown(panels.slowest_gpu, name) for name in ("A large job", "Slower but steady"))
    assert_quoted(LESSON, f"P50 is {large.step_s(50) * 1e6:.1f} µs", f"takes {steady.step_s(50) * 1e6:.1f}.")
    assert steady.step_s(50) < large.step_s(50) / 2
    assert stragglers.barrier(70, 5e-6, 0.5).step_s(50) == pytest.approx(large.gpu_s(99), rel=0.005)
    few = [stragglers.barrier(24, each.mean_s, each.jitter).step_s(50) for each in (large, steady)]
    assert math.isclose(*few, rel_tol=0.05)
    assert_quoted(LESSON, f"idle for {units.format_time(shown(panels.slowest_gpu, 'One straggler').idle_s)}")


def test_the_totals():
    names = ("A100 at 200G", None, "B200 as sold, at 400G", "B200 at 800G", "10,000 GPUs")
    *generations, large = (shown(panels.bandwidth_totals, name) for name in names)
    assert_quoted(
        LESSON,
        "had {:.0f} Mb/s, an H100 has {:.0f}, and a B200 has {:.0f}, or {:.0f}".format(
            *(each.bits_per_flop * 1e6 for each in generations)
        ),
        f"make {units.format_gbps(large.node_gbps)}, as much as {large.traditional_servers:.0f} traditional",
        f"{units.format_gbps(generations[0].node_gbps)} was the A100's",
        f"send {units.format_gbps(large.cluster_gbps)}, and {units.format_gbps(large.bisection_gbps)} of it",
    )


def test_rules_of_thumb_and_accuracy():
    *rows, mean = steps.left_out()
    assert_quoted(
        LESSON,
        f"moves only {units.format_bytes(500e-6 * units.bytes_per_s(400))}",
        f"costs {1 - recovery.LossyNetwork(loss=1e-6).goodput_share('go_back_n'):.2%} of the bandwidth",
        f"{mean.value:.1%} on average and {max(abs(row.error) for row in rows):.1%} at worst",
        f"measured {_training_runs.megatron_runs()[6].measured_s:.1f} s",
    )


def test_one_batch_spread_ever_thinner():
    def time_s(gpus):
        batch = {"sequence_tokens": 512, "batch_sequences": 4096, "microbatch_sequences": 4096 // gpus}
        return step.predict(Job("Llama 3 8B", data=gpus, sharded=True, **batch), Cluster(nodes=gpus // 8)).time_s

    assert_quoted(LESSON, f"Past {min((256, 512, 1024, 2048, 4096), key=time_s):,} GPUs")


@pytest.mark.parametrize(
    ("exercise", "answer", "words"),
    [
        (lesson.price_the_waiting, 36_864, "whole step"),
        (lesson.chance_of_a_late_step, 102.4, "do not simply add"),
        (lesson.chance_of_a_late_step, 0.64, "percent"),
        (
            lesson.choose_a_nic,
            100,
            f"only {units.format_share(timeline(gpu='H100', overlap=True, nic_gbps=100).busy_share)}",
        ),
        (lesson.choose_a_nic, 400, "slower NIC is enough"),
        (lesson.smallest_batch, lambda tflops, gbps: tflops * 8e3 / gbps, "one NIC"),
    ],
)
def test_a_likely_slip_is_named(exercise, answer, words):
    feedback = exercise.check(answer)
    assert feedback.right is False and words in feedback.message
