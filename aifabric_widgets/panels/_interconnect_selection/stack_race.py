"""The same collective on three networks at once: how fast each delivers, and where its time goes."""

import numpy as np

from aifabric_widgets import units
from aifabric_widgets.models._arrays import Floats
from aifabric_widgets.models.network.stacks import Comparison, Outcome
from aifabric_widgets.ui import Axis, Chart, Diagram, shapes

CAUSES = {
    "ideal": ("sending", "network"),
    "switches": ("latency", "muted"),
    "collisions": ("collisions", "bottleneck"),
    "incast": ("incast", "fourth"),
    "loss": ("lost packets", "first"),
}
_MECHANISMS = (
    "adaptive routing, credits, go-back-N",
    "ECMP, ECN and PFC, go-back-N",
    "spraying, window, selective repeat",
)
_HEIGHT, _ROW_PX = 330, 96
_USUAL_END = 2.8
_FRAMES = 90


def canvases() -> list[Diagram | Chart]:
    times = Axis("Time taken, where 1 is a faultless network", 0, _USUAL_END)
    rows = Axis("", 2.5, -0.5, ticks={}, grid=False)
    return [Diagram("", height=_HEIGHT, share=0.42), Chart("", times, rows, share=0.58, height=_HEIGHT)]


def draw(result: Comparison, paths: Diagram, bars: Chart) -> None:
    # The ideal is a network with no fault and no SHARP, so that all three have one yardstick.
    ideal_s = result.roce.parts_s["ideal"]
    slowest = max(outcome.time_s for outcome in result.outcomes) / ideal_s
    now = np.linspace(0, 1.2 * slowest, _FRAMES)
    paths.play([units.format_time(each * ideal_s) for each in np.minimum(now, slowest)], seconds=9, still=_FRAMES // 4)
    for row, outcome in enumerate(result.outcomes):
        _draw_path(paths, row, outcome, now, ideal_s)
        _draw_bar(bars, row, outcome, ideal_s, max(slowest, _USUAL_END))
    with bars.moving():
        reached, half = np.minimum(now, slowest), max(slowest, _USUAL_END) / 500
        for row in range(len(result.outcomes)):
            bars.box(reached - half, reached + half, row + 0.24, row + 0.38, "ink")
    _offer_changes(result, paths)


def _draw_path(paths: Diagram, row: int, outcome: Outcome, now: Floats, ideal_s: float) -> None:
    """Packets are as dense as the collective's mean pace."""
    y, taken = 66 + _ROW_PX * row, outcome.time_s / ideal_s
    paths.text(4, y - 52, outcome.name, size="large", align="left", bold=True)
    paths.text(4, y - 34, _MECHANISMS[row], "muted", size="small", align="left")
    shapes.nic(paths, 28, y, width=46)
    shapes.nic(paths, 314, y, width=46)
    shapes.cable(paths, (51, y), (291, y))
    shapes.switch(paths, 171, y, "adds" if outcome.cluster.sharp else "fabric", width=60)
    for start, end in ((56, 136), (206, 286)):
        paths.stream([(start, y), (end, y)], (now < taken) / taken)
    with paths.moving():
        paths.text(336, y - 26, np.where(now < taken, "", "done").tolist(), "compute", align="right", bold=True)


def _draw_bar(bars: Chart, row: int, outcome: Outcome, ideal_s: float, full: float) -> None:
    start, top, bottom = 0.0, row - 0.12, row + 0.3
    for cause, (label, color) in CAUSES.items():
        end, tip = start + outcome.parts_s[cause] / ideal_s, f"{label}: {units.format_time(outcome.parts_s[cause])}"
        bars.box(start, end, top, bottom, color, tip=tip)
        if end - start > full * len(label) / 70:
            bars.text((start + end) / 2, row + 0.06, label, "on_pale" if cause == "ideal" else "paper", size="small")
        start = end
    bars.box(0, start, top, bottom, "paper", alpha=0, pin=True)
    words = f" {units.format_time(outcome.time_s)}"
    worst = max(list(CAUSES)[1:], key=outcome.parts_s.__getitem__)
    if outcome.parts_s[worst] > outcome.time_s / 200:
        words += f", of which {CAUSES[worst][0]}: {units.format_time(outcome.parts_s[worst])}"
    bars.text(0, row - 0.25, words, align="left", bold=True)


def _offer_changes(result: Comparison, paths: Diagram) -> None:
    has_sharp = result.infiniband.cluster.sharp
    tip = f"Turn SHARP {'off' if has_sharp else 'on'}"
    paths.touch("InfiniBand's switches", 171, 66, {"sharp": not has_sharp}, width=72, height=46, tip=tip)
    paths.touch("RoCE's NIC", 28, 66 + _ROW_PX, {"queue_pairs": 16}, width=56, height=38, tip="Use 16 queue pairs")
