"""Whether the ranges given with predictions hold real runs, and how wide they must be to do it."""

import statistics
from collections.abc import Iterator, Sequence

from aifabric_widgets import units
from aifabric_widgets._validation.row import Row, Score
from aifabric_widgets.models.evidence import _unseen


def rows(cases: Sequence[_unseen.Case], widest: float) -> Iterator[Row]:
    ranges_s = _unseen.ranges_s(cases)
    yield Score(
        name=f"Ranges set without the publisher: share of {len(cases):,} held",
        value=statistics.mean(
            low <= case.measured_s <= high for case, (low, high) in zip(cases, ranges_s, strict=True)
        ),
        format=units.format_share,
        at_least=0.8,
        calibration=False,
    )
    yield Score(
        name="Ranges as they are given: median width",
        value=statistics.median(high / low for low, high in (case.range_s() for case in cases)),
        format=units.format_ratio,
        at_most=widest,
        calibration=True,
    )
