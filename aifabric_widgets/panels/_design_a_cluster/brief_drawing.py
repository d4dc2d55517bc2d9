"""A design against each limit of a brief, by the same figures as the brief's own check."""

import textwrap

from aifabric_widgets import _checks
from aifabric_widgets.exercises import _briefs
from aifabric_widgets.models.planning.design import Evaluation
from aifabric_widgets.ui import Diagram

_TOP, _BOTTOM = 52, 276
_LEFT, _HAS_X, _RIGHT = 10, 290, 388


def draw(result: Evaluation, brief: str, page: Diagram) -> None:
    try:
        limits = _briefs.limits(brief, result.design)
    except _checks.InputError as refusal:
        words = textwrap.fill(f"This design cannot be checked. {refusal.plain}", 52)
        page.text(_LEFT, 150, words, "bottleneck", align="left")
        return
    page.text(_HAS_X, _TOP - 11, "this design", "muted", size="small", align="right")
    page.text(_RIGHT, _TOP - 11, "the brief", "muted", size="small", align="right")
    pitch = (_BOTTOM - _TOP) / max(len(limits), 6)
    for row, limit in enumerate(limits):
        y, color = _TOP + pitch * (row + 0.5), "compute" if limit.is_met else "bottleneck"
        page.text(_LEFT + 6, y - 2, "✓" if limit.is_met else "✗", color, bold=True)
        page.text(_LEFT + 18, y - 2, limit.name, align="left")
        page.text(_HAS_X, y - 2, limit.has, "ink" if limit.is_met else color, align="right", bold=True)
        page.text(_RIGHT, y - 2, limit.needs if limit.used is None else f"≤ {limit.needs}", "muted", align="right")
        if limit.used is not None:
            page.box(_LEFT, _RIGHT, y + 7, y + 10, "grid", behind=True)
            page.box(_LEFT, _LEFT + (_RIGHT - _LEFT) * min(max(limit.used, 0), 1), y + 7, y + 10, color)
    missed = sum(not each.is_met for each in limits)
    verdict = f"Limits still missed: {missed}." if missed else "Every limit is met. Save the design, under File."
    page.text(_LEFT, _BOTTOM + 13, verdict, "bottleneck" if missed else "compute", align="left", bold=True)
