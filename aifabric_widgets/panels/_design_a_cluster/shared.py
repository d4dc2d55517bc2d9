"""What this lesson's panels share: the design that they start from, and a design as a call that Code can show."""

import math
from typing import Any

from aifabric_widgets import _amounts
from aifabric_widgets.formats import design_file
from aifabric_widgets.formats._design import keys, reading, writing
from aifabric_widgets.formats._saving import FilePath
from aifabric_widgets.models import Cluster, Design, Fabric, Fault, Job
from aifabric_widgets.models import design as designs
from aifabric_widgets.models.planning.design import Evaluation
from aifabric_widgets.ui import Stat, call

TRANSPORTS = {"roce": "RoCE", "infiniband": "InfiniBand", "ultra_ethernet": "Ultra Ethernet", "tcp": "TCP"}

FIRST_DRAFT = Design(
    job=Job("Llama 3 70B", tensor=8, pipeline=2, data=64),
    cluster=Cluster("H100", nodes=128),
    fabric=Fabric("top_of_rack", oversubscription=3),
)


def opened(design: Design | FilePath) -> Design:
    return design if isinstance(design, Design) else design_file.load(reading.found(design))


def time_to_train(result: Evaluation) -> Stat:
    return Stat("Time to train", result.training_s if result.step.memory.fits else "Never", _amounts.days)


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
