from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from aifabric_widgets import units
from aifabric_widgets.models import stragglers
from aifabric_widgets.models.training.stragglers import Barrier
from aifabric_widgets.ui import Axis, Chart, Panel, Readout, Stat, call, controls

_GPUS = [1, 2, 8, 32, 64, 128, 512, 1024, 4096, 16384, 65536, 131072]
_MOST_BARS, _FRAMES = 8, 61
_STRAGGLER_S = 50e-6
_US = 1e6


def slowest_gpu(**start: Any) -> Panel:
    """Why does the slowest GPU set the pace?"""
    sizes = Axis("GPUs", 1, 170_000, log=True, ticks={gpus: f"{gpus:,}" for gpus in (1, 32, 1024, 32768)})
    return Panel(
        "Why does the slowest GPU set the pace?",
        controls={
            "gpus": controls.steps("GPUs", _GPUS, 8, "{:,}".format),
            "jitter": controls.steps("Jitter", [0, 0.05, 0.1, 0.2, 0.3, 0.5, 0.75, 1], 0.5, units.format_share),
            "mean_s": controls.steps("Mean latency", [2e-6, 5e-6, 10e-6, 20e-6], 5e-6, units.format_time),
            "straggler_s": controls.steps(
                "One straggler", [0, 20e-6, 50e-6], 0, lambda s: units.format_time(s) if s else "none"
            ),
            "seed": controls.count("Show exchange number", 1, 20, 1),
            "straggler_row": controls.count("The straggler's row", 0, _MOST_BARS - 1, 0),
        },
        more=["straggler_s", "seed", "straggler_row"],
        display=["seed", "straggler_row"],
        scenarios={
            "A large job": {"gpus": 16384},
            "Slower but steady": {"gpus": 16384, "mean_s": 10e-6, "jitter": 0.05},
            "One straggler": {"gpus": 1024, "jitter": 0, "straggler_s": _STRAGGLER_S},
        },
        model=partial(call, stragglers.barrier),
        canvases=[
            Chart("One exchange", Axis("Microseconds", 0, 10), Axis("", 1, 0), share=0.55),
            Chart("The wait for the last GPU, as the job grows", sizes, Axis("Microseconds", 0, 60), share=0.45),
        ],
        draw=_draw,
        readout=readout,
        start=start,
    )


def _draw(barrier: Barrier, bars: Chart, curves: Chart, seed: int, straggler_row: int) -> None:
    _draw_bars(barrier, bars, seed, min(straggler_row, barrier.gpus - 1))
    _draw_curves(barrier, curves)


def _draw_bars(barrier: Barrier, bars: Chart, seed: int, straggler_row: int) -> None:
    times_us = barrier.sample_s(seed) * _US
    if barrier.straggler_s:
        times_us[[0, straggler_row]] = times_us[[straggler_row, 0]]
    last, shown = int(times_us.argmax()), np.arange(min(barrier.gpus, _MOST_BARS))
    shown[-1] = max(shown[-1], last)
    end_us = times_us[last]
    bars.y = Axis("", shown.size - 0.4, -1.2, ticks={row: f"GPU {gpu:,}" for row, gpu in enumerate(shown)}, grid=False)
    now_us = np.linspace(0, end_us, _FRAMES)
    bars.play([f"{each:.1f} µs" for each in now_us], seconds=5)
    for row, (gpu, own_us) in enumerate(zip(shown, times_us[shown], strict=True)):
        color = "bottleneck" if gpu == last and end_us > times_us.min() else "network"
        bars.box(0, own_us, row - 0.36, row + 0.36, color, alpha=0.25, tip=f"Has its data after {own_us:.1f} µs")
        with bars.moving():
            bars.box(0, np.minimum(now_us, own_us), row - 0.36, row + 0.36, color)
            bars.box(own_us, np.maximum(now_us, own_us), row - 0.36, row + 0.36, "wait")
        is_straggler = bool(barrier.straggler_s) and row == straggler_row
        sets = {"straggler_s": 0 if is_straggler else _STRAGGLER_S, "straggler_row": row}
        tip = "Mend this GPU" if is_straggler else "Delay this GPU"
        bars.touch(f"Row {row}", end_us / 2, row, sets, width=end_us, height=0.8, tip=tip)
    bars.line([end_us, end_us], [-0.5, shown.size - 0.4], "ink", width=1.5, pin=True)
    bars.text(0, -0.85, f" The last of {barrier.gpus:,} has its data after {end_us:.1f} µs", align="left", bold=True)


def _draw_curves(barrier: Barrier, curves: Chart) -> None:
    def step_us(gpus: int, percentile: float = 50) -> float:
        return replace(barrier, gpus=gpus).step_s(percentile) * _US

    for percentile in (50, 99):
        steps_us = [step_us(gpus, percentile) for gpus in _GPUS]
        tips = [f"P{percentile} of {gpus:,} GPUs: {us:.1f} µs" for gpus, us in zip(_GPUS, steps_us, strict=True)]
        dash: Any = "solid" if percentile == 50 else "dashed"
        curves.line(_GPUS, steps_us, "bottleneck", width=3, dash=dash, tips=tips, pin=True)
    curves.text(8000, step_us(8000, 99) + 3, "a bad exchange (P99)", "bottleneck", size="small", align="right")
    curves.text(_GPUS[-1], step_us(1000) - 3, "a usual one (P50)", "bottleneck", size="small", align="right")
    curves.line([1, _GPUS[-1]], [barrier.mean_s * _US] * 2, "network")
    curves.text(2, max(barrier.mean_s * _US - 2.6, 1), "one GPU's mean", size="small", align="left")
    curves.dot(barrier.gpus, step_us(barrier.gpus), size=10)
    curves.handle("The job's size", "gpus", float, step_us)


def readout(barrier: Barrier) -> Readout:
    mean, others = units.format_time(barrier.mean_s), barrier.gpus - 1
    if not others:
        sentence = "A GPU on its own waits for nobody, so an exchange takes just its own delay."
    elif barrier.straggler_s > barrier.mean_s and barrier.step_s(50) == barrier.straggler_s:
        sentence = f"One straggler sets the pace. The other {others:,} average {mean}, and it does them no good."
    elif not barrier.jitter:
        sentence = f"With no jitter every GPU has its data after {mean}, however many there are."
    else:
        sentence = (
            f"The mean is still {mean}, but an exchange ends with the slowest of {barrier.gpus:,}, which "
            "typically takes "
            f"{units.format_number(barrier.step_s(50) / barrier.mean_s)} times as long."
        )
    return Readout(
        [
            Stat("One GPU's P99", barrier.gpu_s(99), units.format_time),
            Stat("The exchange's P50", barrier.step_s(50), units.format_time),
            Stat("The exchange's P99", barrier.step_s(99), units.format_time),
            Stat("Idle, on average", barrier.idle_s, units.format_time),
        ],
        sentence,
    )
