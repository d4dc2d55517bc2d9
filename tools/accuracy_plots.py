"""The plots of predicted against measured times that open docs/accuracy.md."""

from collections.abc import Callable, Mapping, Sequence

from aifabric_widgets import units
from aifabric_widgets.models.evidence import _unseen
from aifabric_widgets.ui import Axis, Chart, Figure

_COLORS = ("first", "second", "third")


def plots() -> dict[str, str]:
    """Each file's name, and its SVG."""
    collectives, steps = _unseen.collectives(), _unseen.steps()
    dense = [case for case in steps if not case.job.shape.experts]
    by_reach = {
        "in one node": [case for case in collectives if case.cluster.nodes == 1],
        "between nodes": [case for case in collectives if case.cluster.nodes > 1],
    }
    by_sort = {
        "dense, BF16": [case for case in dense if case.job.precision == "bf16"],
        "dense, FP8 or FP4": [case for case in dense if case.job.precision != "bf16"],
        "experts": [case for case in steps if case.job.shape.experts],
    }
    return {
        "collectives.svg": _plot("Collectives", by_reach, (1e-6, 10), units.format_time),
        "steps.svg": _plot("Training steps", by_sort, (0.01, 1000), lambda time_s: f"{time_s:g} s"),
    }


def _plot(
    title: str,
    groups: Mapping[str, Sequence[_unseen.Case]],
    ends_s: tuple[float, float],
    named: Callable[[float], str],
) -> str:
    def draw(chart: Chart) -> None:
        for (label, cases), color in zip(groups.items(), _COLORS, strict=False):
            chart.dot([case.measured_s for case in cases], [case.model_s for case in cases], color, size=2.5)
            chart.key(label, color, "dot")
        chart.line(ends_s, ends_s, "muted", width=1, dash="dashed")
        chart.key("no error", "muted", "dashed")

    measured, predicted = (Axis(label, *ends_s, log=True, format=named) for label in ("Measured", "Predicted"))
    chart = Chart(f"{title}, each publisher left out of its own fit", measured, predicted, height=400)
    return Figure(title, draw, alt=title, canvas=chart)._repr_svg_()
