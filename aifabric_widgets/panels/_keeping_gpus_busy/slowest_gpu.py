from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from aifabric_widgets import units
from aifabric_widgets.models import stragglers
from aifabric_widgets.models.training.stragglers import Barrier
from aifabric_widgets.ui import Axis, Chart, Panel, Readout, Stat, call, controls

_GPUS = [1, 2, 8, 32, 64, 128, 512, 1024, 4096, 16384, 65536, 131072]
_MOST_BARS = 32
_US = 1e6


def slowest_gpu(**start: Any) -> Panel:
    """Why does the slowest GPU set the pace?"""
    sizes = Axis("GPUs", 1, 170_000, log=True, ticks={gpus: f"{gpus:,}" for gpus in (1, 32, 1024, 32768)})
    return Panel(
        "Why does the slowest GPU set the pace?",
        controls={
            "gpus": controls.steps("GPUs", _GPUS, 32, "{:,}".format),
            "jitter": controls.steps("Jitter", [0, 0.05, 0.1, 0.2, 0.3, 0.5, 0.75, 1], 0.5, units.format_share),
            "mean_s": controls.steps("Mean latency", [2e-6, 5e-6, 10e-6, 20e-6], 5e-6, units.format_time),
            "straggler_s": controls.steps(
                "One straggler", [0, 20e-6, 50e-6], 0, lambda s: units.format_time(s) if s else "none"
            ),
            "seed": controls.count("Show step number", 1, 20, 1),
        },
        display=["seed"],
        scenarios={
            "A large job": {"gpus": 16384},
            "Slower but steady": {"gpus": 16384, "mean_s": 10e-6, "jitter": 0.05},
            "One straggler": {"gpus": 1024, "jitter": 0, "straggler_s": 50e-6},
        },
        model=partial(call, stragglers.barrier),
        canvases=[
            Chart("One step", Axis("Microseconds", 0, 60), Axis("", 1, 0, ticks={}, grid=False), share=0.5),
            Chart("Many steps", sizes, Axis("Microseconds", 0, 60), share=0.5),
        ],
        draw=_draw,
        readout=readout,
        start=start,
    )


def _draw(barrier: Barrier, bars: Chart, curves: Chart, seed: int) -> None:
    _draw_bars(barrier, bars, seed)
    _draw_curves(barrier, curves)


def _draw_bars(barrier: Barrier, bars: Chart, seed: int) -> None:
    times_us = barrier.sample_s(seed) * _US
    last, shown = int(times_us.argmax()), np.arange(min(barrier.gpus, _MOST_BARS))
    if last >= shown.size:
        shown[shown.size // 2] = last
    own_us, end_us = times_us[shown], times_us[last]
    rows = (np.arange(shown.size) + 0.5) / shown.size
    half = min(0.4 / shown.size, 0.05)
    tips = [
        f"GPU {gpu:,} has its data after {us:.1f} µs, and waits {end_us - us:.1f}"
        for gpu, us in zip(shown, own_us, strict=True)
    ]
    colors = ["bottleneck" if gpu == last and end_us > times_us.min() else "network" for gpu in shown]
    bars.y = replace(
        bars.y, label="GPUs" if shown.size == barrier.gpus else f"{shown.size} of the {barrier.gpus:,} GPUs"
    )
    bars.box(0, own_us, rows - half, rows + half, colors, tip=tips)
    bars.box(own_us, end_us, rows - half, rows + half, "wait", tip=tips)
    bars.line([end_us, end_us], [0, 1], "ink", width=1.5, pin=True)
    bars.key("on its way", "network")
    bars.key("slowest", "bottleneck")
    bars.key("waiting: the bubble", "wait")


def _draw_curves(barrier: Barrier, curves: Chart) -> None:
    for percentile in (50, 99):
        dash: Any = "solid" if percentile == 50 else "dashed"
        steps_us = [replace(barrier, gpus=gpus).step_s(percentile) * _US for gpus in _GPUS]
        tips = [f"P{percentile} of {gpus:,} GPUs: {us:.1f} µs" for gpus, us in zip(_GPUS, steps_us, strict=True)]
        curves.line([1, _GPUS[-1]], [barrier.gpu_s(percentile) * _US] * 2, "network", dash=dash)
        curves.line(_GPUS, steps_us, "bottleneck", width=3, dash=dash, tips=tips, pin=True)
        curves.dot(barrier.gpus, barrier.step_s(percentile) * _US, size=10)
    curves.key("the step", "bottleneck")
    curves.key("one GPU", "network")
    curves.key("P50", "ink", "solid")
    curves.key("P99", "ink", "dashed")


def readout(barrier: Barrier) -> Readout:
    mean, others = units.format_time(barrier.mean_s), barrier.gpus - 1
    if not others:
        sentence = "A GPU on its own waits for nobody, so the step's latency is simply its own."
    elif barrier.straggler_s > barrier.mean_s and barrier.step_s(50) == barrier.straggler_s:
        sentence = f"One straggler sets the pace. The other {others:,} average {mean}, and it does them no good."
    elif not barrier.jitter:
        sentence = f"With no jitter every GPU has its data after {mean}, however many there are."
    else:
        sentence = (
            f"The mean is still {mean}, but a step ends with the slowest of {barrier.gpus:,}, which typically takes "
            f"{units.format_number(barrier.step_s(50) / barrier.mean_s)} times as long."
        )
    return Readout(
        [
            Stat("One GPU's P99", barrier.gpu_s(99), units.format_time),
            Stat("The step's P50", barrier.step_s(50), units.format_time),
            Stat("The step's P99", barrier.step_s(99), units.format_time),
            Stat("Idle, on average", barrier.idle_s, units.format_time),
        ],
        sentence,
    )
