"""A design's step by cause. Each part's bar starts where the one above it ended."""

import math
from collections.abc import Mapping

from aifabric_widgets import units
from aifabric_widgets.formats._design import part_names
from aifabric_widgets.models import design as designs
from aifabric_widgets.models.planning.design import Evaluation
from aifabric_widgets.panels._design_a_cluster import shared
from aifabric_widgets.ui import Axis, Chart

# The axis doubles from here, so that it holds still for all of the lesson's changes to the first draft.
_USUAL_AXIS_S = 9


def uncongested_s(result: Evaluation) -> Mapping[str, float]:
    """Each part of the step, if the NICs shared one huge switch."""
    return designs.evaluate(result.design, congestion=False).step.parts_s


def congestion_s(result: Evaluation) -> float:
    return result.step.time_s - sum(uncongested_s(result).values())


def draw(result: Evaluation, causes: Chart, chosen: str) -> None:
    step, clear_s = result.step, uncongested_s(result)
    parts = [part for part in part_names.OF_A_STEP if step.parts_s[part] or step.hidden_s[part]]
    axis_s = _USUAL_AXIS_S * 2.0 ** math.ceil(math.log2(step.range_s[1] / _USUAL_AXIS_S))
    names = [*(part_names.OF_A_STEP[part] for part in parts), "The whole step"]
    causes.x = Axis("Seconds", 0, axis_s)
    causes.y = Axis("", len(parts) + 0.95, -1, ticks=dict(enumerate(names)), grid=False)
    links = {"compute": "compute"} | {each.kind: each.link for each in sorted(step.exchanges, key=lambda e: e.time_s)}
    start_s, gap_s, last = 0.0, 0.015 * axis_s, len(parts)
    for row, part in enumerate(parts):
        time_s, color = step.parts_s[part], links.get(part, "wait")
        # Hidden traffic also shortens the bubble, but no part of a bubble goes on behind the computing.
        hidden_s = 0 if part == "bubble" else step.hidden_s[part]
        end_s, jam_s = start_s + time_s, max(time_s - clear_s[part], 0)
        if part == chosen:
            causes.box(0, axis_s, row - 0.48, row + 0.48, "grid", behind=True)
        for place in (row, last):
            edges = place - 0.28, place + 0.28
            causes.box(start_s, end_s, *edges, color, tip=f"{units.format_share(time_s / step.time_s)} of the step")
            causes.box(end_s - jam_s, end_s, *edges, "bottleneck", tip=f"Congestion adds {units.format_time(jam_s)}")
        hidden_from_s = max(start_s - hidden_s, 0)
        causes.box(hidden_from_s, start_s, row - 0.28, row + 0.28, color, alpha=0.25)
        if hidden_s and hidden_from_s > 0.3 * axis_s:
            causes.text(
                hidden_from_s - gap_s, row, f"{_seconds(hidden_s)} hidden", "muted", size="small", align="right"
            )
        is_jammed = jam_s > 0.02 * step.time_s
        causes.text(end_s + gap_s, row - 0.17 * is_jammed, _seconds(time_s), align="left", bold=True)
        if is_jammed:
            causes.text(end_s + gap_s, row + 0.2, "congestion", "bottleneck", size="small", align="left")
        tip = "See what would shorten it"
        causes.touch(names[row], axis_s / 2, row, {"view": part}, width=0.98 * axis_s, height=0.86, tip=tip)
        start_s = end_s
    causes.line([step.time_s] * 2, [last - 0.45, last + 0.45], width=2, pin=True)
    causes.text(gap_s, last, f"{step.time_s:.2f} s", "on_pale", align="left", bold=True)
    steps = result.design.tokens / step.job.batch_tokens
    causes.text(axis_s, -0.74, f"the job has {steps:,.0f} such steps", "muted", size="small", align="right")
    low_s, high_s = step.range_s
    shared.draw_band(causes, low_s, high_s, last, "Four real runs in five would fall in this band")
    causes.text(
        high_s, last + 0.7, f"likely range: {low_s:.1f} to {high_s:.1f} s", "second", size="small", align="right"
    )


def _seconds(time_s: float) -> str:
    if not time_s:
        return "adds nothing"
    return f"{time_s:.2f} s" if time_s >= 0.005 else f"{time_s * 1e3:.1g} ms"
