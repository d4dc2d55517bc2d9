import cmath
import math
from functools import partial
from typing import Any

import numpy as np

from aifabric_widgets import units
from aifabric_widgets.models import slow_link
from aifabric_widgets.ui import Axis, Chart, Diagram, Panel, Readout, Stat, call, controls, shapes

_GPUS = 8
_BAR = 0.36
_SLOWED_GBPS, _FULL_GBPS = 100, 400
_FRAMES = 200
_SHORTEST_SHOWN_S = 3.5
_HEIGHT = 310
_LABEL_ROW = -0.85
_LETTERS_ACROSS = 58


def one_slow_link(**start: Any) -> Panel:
    """What does one slow link cost?"""
    gpus = Axis("", _GPUS - 0.5, _LABEL_ROW - 0.4, ticks={gpu: f"GPU {gpu}" for gpu in range(_GPUS)}, grid=False)
    return Panel(
        "What does one slow link cost?",
        controls={
            "slow_gbps": controls.steps("Speed of the slow link", [25, 50, 100, 200, 400], 400, units.format_gbps),
            "slow_links": controls.count("How many links are slow", 1, _GPUS, 1),
            "link_gbps": controls.steps("Speed of the other links", [400, 800], 400, units.format_gbps),
            "gradient_bytes": controls.steps(
                "Data to share each step", [2e9, 4e9, 8e9, 16e9, 32e9, 64e9], 16e9, units.format_bytes
            ),
            "first_slow_link": controls.count("The first slow link leaves GPU", 0, _GPUS - 1, 0),
            "compute_s": controls.steps("Computing each step", [0.25, 0.5, 1, 2, 4], 1, units.format_time),
        },
        more=["link_gbps", "gradient_bytes", "first_slow_link", "compute_s"],
        scenarios={
            "One link at 100G": {"slow_gbps": 100},
            "Every link at 100G": {"slow_gbps": 100, "slow_links": _GPUS},
            "Upgrade the other seven": {"slow_gbps": 100, "link_gbps": 800},
        },
        model=partial(call, slow_link.ring_step),
        canvases=[
            Diagram("Eight GPUs in a ring", height=_HEIGHT, share=0.4),
            Chart("What each GPU is doing", _seconds(_SHORTEST_SHOWN_S), gpus, share=0.6, height=_HEIGHT),
        ],
        draw=_draw,
        readout=readout,
        start=start,
    )


def _seconds(end_s: float) -> Axis:
    return Axis("Time (seconds)", 0, end_s, grid=False)


def _draw(step: slow_link.RingStep, ring: Diagram, timeline: Chart) -> None:
    _draw_ring(step, ring)
    _draw_timeline(step, timeline)
    _play(step, ring, timeline)


def _is_slow(step: slow_link.RingStep, link: int) -> bool:
    return step.slowdown > 1 and step.link_gbps[link] == min(step.link_gbps)


def _at(ring: Diagram, place: float, radius: float = 112) -> tuple[float, float]:
    point = cmath.rect(radius, 2 * cmath.pi * (place - 2.5) / _GPUS)
    return ring.width / 2 - 2 + point.real, ring.height / 2 + point.imag


def _draw_ring(step: slow_link.RingStep, ring: Diagram) -> None:
    for gpu, gbps in enumerate(step.link_gbps):
        slow, following = _is_slow(step, gpu), (gpu + 1) % _GPUS
        color = "bottleneck" if slow else "network"
        ring.arrow(_at(ring, gpu + 0.29), _at(ring, gpu + 0.71), color, width=1 + gbps**0.5 / 4.5)
        ring.text(*_at(ring, gpu + 0.5, 144), f"{gbps:g}G", "bottleneck" if slow else "muted", size="small", bold=slow)
        tip = f"GPU {gpu} sends to GPU {following} at {units.format_gbps(gbps)}"
        shapes.gpu(ring, *_at(ring, gpu), str(gpu), size=28, tip=tip)
        mended = {"slow_gbps": _FULL_GBPS, "link_gbps": _FULL_GBPS, "slow_links": 1, "first_slow_link": 0}
        slowed = {"slow_gbps": min(*step.link_gbps, _SLOWED_GBPS), "slow_links": 1, "first_slow_link": gpu}
        x, y = _at(ring, gpu + 0.5, 109)
        name, tip = f"Link {gpu} to {following}", "Mend the ring" if slow else "Make this the slow link"
        ring.touch(name, x, y, mended if slow else slowed, width=36, height=36, tip=tip)


def _play(step: slow_link.RingStep, ring: Diagram, timeline: Chart) -> None:
    """Each piece of the data crosses its link while the timeline shows that GPU sending."""
    times_s = np.linspace(0, step.time_s, _FRAMES)
    ring.play([f"{each:.2f} s" for each in times_s], seconds=min(5 + 2.5 * step.time_s, 25), still=_FRAMES * 4 // 5)
    computing, senders = times_s < step.compute_s, np.zeros(_FRAMES, np.intp)
    for gpu, sends in enumerate(step.sends_s):
        starts_s, ends_s = np.transpose(sends)
        latest = np.maximum(np.searchsorted(starts_s, times_s, side="right") - 1, 0)
        way = (times_s - starts_s[latest]) / (ends_s - starts_s)[latest]
        sending = (way >= 0) & (way < 1)
        x, y = np.transpose([_at(ring, gpu + 0.25 + 0.5 * each, 84) for each in np.clip(way, 0, 1)])
        color = "bottleneck" if _is_slow(step, gpu) else "network"
        senders += sending
        chip_x, chip_y = _at(ring, gpu)
        with ring.moving():
            ring.box(x - 6, x + 6, y - 5, y + 5, color, alpha=sending * 1)
            ring.box(chip_x - 14, chip_x + 14, chip_y - 14, chip_y + 14, "compute", alpha=0.35 * computing)
    doing = [f"{count} sending\n{_GPUS - count} waiting" if count else "done" for count in senders]
    with ring.moving():
        ring.text(*_at(ring, 0, 0), np.where(computing, "all computing", doing).tolist(), bold=True)
    with timeline.moving():
        timeline.box(times_s, times_s, -0.5, _GPUS - 0.5, "ink", outline="ink", width=1)


def _draw_timeline(step: slow_link.RingStep, timeline: Chart) -> None:
    """The axis holds still, so that a slower step is a longer one. The steps after it fill the rest, in pale."""
    end_s = _SHORTEST_SHOWN_S * 2 ** max(math.ceil(math.log2(step.time_s / _SHORTEST_SHOWN_S)), 0)
    timeline.x = _seconds(end_s)
    later_s = np.arange(step.time_s, end_s, step.time_s)
    turns_s, ends_s = (np.minimum(later_s + each, end_s) for each in (step.compute_s, step.time_s))
    for gpu, sends in enumerate(step.sends_s):
        starts, ends = zip(*sends, strict=True)
        sending_s = sum(ends) - sum(starts)
        waiting_s = round(step.time_s - step.compute_s - sending_s, 9)
        tip = f"GPU {gpu} sends for {units.format_time(sending_s)} and waits for {units.format_time(waiting_s)}"
        low, high = gpu - _BAR, gpu + _BAR
        timeline.box(0, step.time_s, low, high, "wait", tip=tip, behind=True)
        timeline.box(0, step.compute_s, low, high, "compute")
        color = "bottleneck" if _is_slow(step, gpu) else "network"
        timeline.box(starts, ends, low, high, color, outline="paper", width=0.6)
        timeline.box(later_s, turns_s, low, high, "compute", alpha=0.2)
        timeline.box(turns_s, ends_s, low, high, "network", alpha=0.2)
    timeline.line([step.time_s] * 2, [-0.5, _GPUS - 0.5], "ink", width=1.5, pin=True)
    sharing = "share (grey is waiting)" if step.slowdown > 1 and len(set(step.link_gbps)) > 1 else "share"
    parts = [
        (0, step.compute_s, "compute", "compute"),
        (step.compute_s, step.time_s, sharing, "network"),
        (step.time_s, end_s, "the next steps", "muted"),
    ]
    for start_s, stop_s, words, color in parts:
        letters_that_fit = _LETTERS_ACROSS * (stop_s - start_s) / end_s
        fitting = [each for each in (words, words.partition(" (")[0]) if len(each) <= letters_that_fit]
        if fitting:
            timeline.text((start_s + stop_s) / 2, _LABEL_ROW, fitting[0], color, bold=True)


def readout(step: slow_link.RingStep) -> Readout:
    slowest = units.format_gbps(min(step.link_gbps))
    slow = sum(_is_slow(step, link) for link in range(_GPUS))
    if not slow:
        sentence = f"Every link runs at {slowest}, so no GPU waits for another. Now click a link, to slow it."
    elif slow == _GPUS:
        sentence = f"Every link runs at {slowest}, and the step takes no longer than with just one that slow."
    else:
        sentence = (
            f"Every piece of the data must cross a link of {slowest}. The other GPUs run out of pieces to "
            "pass on, so the whole ring moves at the pace of its slowest link."
        )
    return Readout(
        [
            Stat("Time for a step", step.time_s, units.format_time),
            Stat("Of which sharing", step.time_s - step.compute_s, units.format_time),
            Stat("GPUs are computing for", step.computing_share, units.format_share),
        ],
        sentence,
    )
