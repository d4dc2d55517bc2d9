from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from aifabric_widgets import units
from aifabric_widgets.models import checkpoints
from aifabric_widgets.ui import Axis, Chart, Panel, Readout, Stat, call, controls

_HOUR_S = 3600
_YEAR_S = 365.25 * 24 * _HOUR_S
_ROWS, _ROW_HOURS = 6, 4
_INTERVALS_S = [60 * minutes for minutes in (2, 3, 5, 7, 10, 15, 20, 30, 45, 60, 120, 240)]
_TICKS = {60: "1 min", 300: "5 min", 900: "15 min", 3600: "1 h", 14400: "4 h"}
_PARTS = {"useful": "compute", "saving": "network", "lost": "bottleneck", "restarting": "wait"}


def failure_cost(**start: Any) -> Panel:
    """How often does it break?"""
    llama_s = checkpoints.run(gpus=1).mtbf_s
    hours = Axis("Hours", 0, _ROW_HOURS, grid=False)
    starts = {row: f"{row * _ROW_HOURS:02}:00" for row in range(_ROWS)}
    return Panel(
        "How often does it break?",
        controls={
            "gpus": controls.steps("GPUs", [2**n for n in range(8, 18)], 1024, "{:,}".format),
            "interval_s": controls.steps("Checkpoint every", _INTERVALS_S, 3600, units.format_time),
            "save_s": controls.steps("Saving takes", [1, 3, 10, 30, 60, 120, 300], 30, units.format_time),
            "restart_s": controls.steps("Restarting takes", [30, 60, 120, 300, 600, 1800], 300, units.format_time),
            "gpu_mtbf_s": controls.steps(
                "One GPU's MTBF", [llama_s, *(years * _YEAR_S for years in (1, 2, 3, 10, 20))], llama_s, _years
            ),
            "seed": controls.count("Which day", 1, 10, 3),
        },
        more=["gpu_mtbf_s", "seed"],
        display=["seed"],
        scenarios={
            "16,384 GPUs": {"gpus": 16384},
            "131,072 GPUs": {"gpus": 131072},
            "Save more often": {"gpus": 131072, "interval_s": 300},
            "And recover faster": {"gpus": 131072, "interval_s": 120, "save_s": 3, "restart_s": 60},
        },
        model=lambda gpus, **choices: call(checkpoints.run, gpus, **choices),
        canvases=[
            Chart(
                "One day, in six rows of four hours",
                hours,
                Axis("", _ROWS - 0.5, -0.7, ticks=starts, grid=False),
                share=0.58,
            ),
            Chart(
                "In the long run",
                Axis("Checkpoint every", 40, 20_000, log=True, ticks=_TICKS),
                Axis("Useful time", 0, 1.05, ticks={share: f"{share:.0%}" for share in (0, 0.25, 0.5, 0.75, 1)}),
                share=0.42,
            ),
        ],
        draw=_draw,
        readout=readout,
        start=start,
    )


def _years(time_s: float) -> str:
    return f"{time_s / _YEAR_S:.2g} y"


def _draw(run: checkpoints.Run, day: Chart, curve: Chart, seed: int) -> None:
    _draw_day(run, day, seed)
    intervals_s = np.geomspace(40, 20_000, 60).tolist()
    shares = [replace(run, interval_s=each).useful_share for each in intervals_s]
    tips = [f"{units.format_time(at)}: {each:.1%} useful" for at, each in zip(intervals_s, shares, strict=True)]
    curve.line(intervals_s, shares, "compute", width=2.5, tips=tips, pin=True)
    best = replace(run, interval_s=run.best_interval_s)
    if intervals_s[0] <= best.interval_s <= intervals_s[-1]:
        curve.dot(best.interval_s, best.useful_share, hollow=True, size=15, tip=f"At best: {best.useful_share:.1%}")
        curve.text(best.interval_s, best.useful_share - 0.08, "best", size="small")
    curve.dot(run.interval_s, run.useful_share, "compute", size=10, tip=f"Now: {run.useful_share:.1%}", pin=True)
    curve.handle("The interval", "interval_s", float, lambda each: replace(run, interval_s=each).useful_share)


def _draw_day(run: checkpoints.Run, day: Chart, seed: int) -> None:
    stretches = checkpoints.sample(run, _ROWS * _ROW_HOURS * _HOUR_S, seed=seed)
    start, resumed, saved, end = np.array([(s.start_s, s.resumed_s, s.saved_s, s.end_s) for s in stretches]).T
    # No failure has undone the day's last work.
    saved[-1] = end[-1]
    saves = np.concatenate(
        [s.resumed_s + np.arange(1, s.checkpoints + 1) * (run.interval_s + run.save_s) for s in stretches]
    )
    _draw_spans(day, resumed, saved, "useful")
    _draw_spans(day, saves - run.save_s, saves, "saving")
    _draw_spans(day, saved, end, "lost")
    _draw_spans(day, start, resumed, "restarting")
    row, hour = np.divmod(start[1:] / _HOUR_S, _ROW_HOURS)
    day.dot(hour, row - 0.44, size=5, tip="A failure")
    for name, color in _PARTS.items():
        day.key(name, color)
    day.key("a failure", "ink", "dot")


def _draw_spans(day: Chart, from_s: ArrayLike, to_s: ArrayLike, name: str) -> None:
    """Each is cut where it runs on into the next row."""
    row_starts = np.arange(_ROWS)[:, None] * _ROW_HOURS
    left, right = (np.clip(np.divide(at_s, _HOUR_S) - row_starts, 0, _ROW_HOURS) for at_s in (from_s, to_s))
    row = np.nonzero(seen := right > left)[0]
    day.box(left[seen], right[seen], row - 0.32, row + 0.32, _PARTS[name], tip=name.capitalize())
    if name == "saving":
        # A save can be thinner than a pixel, so it also gets a tick.
        day.box(left[seen], right[seen], row + 0.32, row + 0.44, _PARTS[name], outline=_PARTS[name], width=1.5)


def readout(run: checkpoints.Run) -> Readout:
    best = replace(run, interval_s=run.best_interval_s)
    losses = {"lost work": run.lost_share, "saving": run.saving_share, "restarting": run.restarting_share}
    worst = max(losses, key=losses.__getitem__)
    advice = "No other interval would gain even 1%."
    if best.useful_share - run.useful_share >= 0.01:
        change = "more" if best.interval_s < run.interval_s else "less"
        advice = f"Saving {change} often would raise useful time to {units.format_share(best.useful_share)}."
    return Readout(
        [
            Stat("The job fails every", run.mtbf_s, units.format_time),
            Stat("Useful time", run.useful_share, units.format_share),
            Stat("Best interval", best.interval_s, units.format_time),
            Stat("GPUs' worth wasted", run.gpus * (1 - run.useful_share)),
        ],
        f"The largest waste is {worst}, at {units.format_share(losses[worst])} of the time. {advice}",
    )
