"""What this lesson's panels share: the design that they start from, its figures, and a call that Code can show."""

import math
from typing import Any

from aifabric_widgets import _amounts
from aifabric_widgets.figures.design_a_cluster import _designs
from aifabric_widgets.formats import design_file
from aifabric_widgets.formats._design import keys, reading, writing
from aifabric_widgets.formats._saving import FilePath
from aifabric_widgets.models import Design, Fault
from aifabric_widgets.models import design as designs
from aifabric_widgets.models.planning.design import Evaluation
from aifabric_widgets.ui import Chart, Stat, call

TRANSPORTS = {"roce": "RoCE", "infiniband": "InfiniBand", "ultra_ethernet": "Ultra Ethernet", "tcp": "TCP"}

FIRST_DRAFT = _designs.FIRST_DRAFT


def opened(design: Design | FilePath) -> Design:
    return design if isinstance(design, Design) else design_file.load(reading.found(design))


def time_to_train(result: Evaluation) -> Stat:
    return Stat("Time to train", result.training_s if result.step.memory.fits else "Never", _amounts.days)


def likely_days(result: Evaluation) -> Stat:
    return Stat("Likely range, in days", _designs.range_words(result) if result.step.memory.fits else "–")


def with_caution(sentence: str, result: Evaluation) -> str:
    """Adds the ways in which the step is unlike every measured one. A sentence that they share is said once, last."""
    said = [part.rstrip(".") + "." for each in result.step.unchecked for part in each.split(". ")]
    return " ".join([sentence, *reversed(dict.fromkeys(reversed(said)))])


def draw_band(chart: Chart, low: float, high: float, row: float, tip: str) -> None:
    """A prediction's range, behind the bar in that row."""
    chart.box(low, high, row - 0.45, row + 0.45, "second", alpha=0.25, tip=tip, behind=True)


def as_call(design: Design) -> Any:
    parts: dict[str, Any] = {
        table: call(kind, **chosen)
        for table, kind in keys.PARTS.items()
        if (chosen := writing.chosen(getattr(design, table)))
    }
    if design.faults:
        parts["faults"] = [call(Fault, each.kind, **each._given) for each in design.faults]
    return call(Design, name=design.name, tokens=design.tokens, **parts)


def round_up(value: float) -> float:
    """The end of an axis, in steps that are fine enough to leave little of it empty.

    >>> round_up(5.5), round_up(26)
    (6.0, 30.0)
    """
    power = 10.0 ** math.floor(math.log10(value))
    return next(power * factor for factor in (1, 1.5, 2, 3, 4, 6, 8, 10) if power * factor >= value)


def checked(design: Design) -> Design:
    """Before any control moves, so that a design that cannot be built changes nothing."""
    return designs.evaluate(design).design
