"""Every measured run beside a prediction that had not seen it, and the ranges that follow from the errors.

Runs of one publisher share a cluster and its software, so a publisher is always left out whole.
"""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass
from functools import cache
from typing import ClassVar

import numpy as np
from numpy.typing import NDArray

from aifabric_widgets.models import _ranges
from aifabric_widgets.models.cluster import Cluster
from aifabric_widgets.models.evidence import _collective_runs, _training_runs
from aifabric_widgets.models.job import Job
from aifabric_widgets.models.training import _compute

# A publisher with 100 times the runs counts 16 times as much: its runs share one cluster, and so repeat each other.
_CROWDING = 0.4


@dataclass(frozen=True, kw_only=True)
class Case:
    publisher: str
    cluster: Cluster
    measured_s: float
    model_s: float
    held: ClassVar[float] = 0.8
    """The share of such runs that a spread is set to hold."""

    @property
    def error(self) -> float:
        return self.model_s / self.measured_s - 1

    @property
    def factor(self) -> float:
        return max(self.model_s / self.measured_s, self.measured_s / self.model_s)

    @property
    def kind(self) -> str:
        """The runs that it shares a spread with."""
        raise NotImplementedError

    def range_s(self, spreads: _ranges.Spreads | None = None) -> tuple[float, float]:
        raise NotImplementedError


@dataclass(frozen=True, kw_only=True)
class CollectiveCase(Case):
    collective: str
    size_bytes: float
    transfer_s: float

    @property
    def kind(self) -> str:
        return _ranges.collective_kind(self.cluster.domains, self.transfer_s / self.model_s)

    def range_s(self, spreads: _ranges.Spreads | None = None) -> tuple[float, float]:
        return _ranges.of_collective(self.cluster.domains, self.model_s, self.transfer_s, spreads)


@dataclass(frozen=True, kw_only=True)
class StepCase(Case):
    job: Job
    arithmetic_s: float
    # Steps have few publishers, and at 0.8 a new one's runs fell outside a little too often.
    held: ClassVar[float] = 0.83

    @property
    def kind(self) -> str:
        return _ranges.step_kind(self.arithmetic_s / self.model_s)

    def range_s(self, spreads: _ranges.Spreads | None = None) -> tuple[float, float]:
        return _ranges.of_step(self.model_s, self.arithmetic_s, spreads)


@cache
def collectives() -> tuple[CollectiveCase, ...]:
    runs = [(run, Cluster(**run.hardware)) for run in _collective_runs.runs() + _collective_runs.sweeps()]
    return tuple(
        CollectiveCase(
            publisher=run.publisher,
            cluster=cluster,
            measured_s=point.measured_s,
            model_s=point.model_s,
            collective=run.collective,
            size_bytes=point.size_bytes,
            transfer_s=point.transfer_s,
        )
        for run, cluster in runs
        for point in _collective_runs.compare(run, _collective_runs.left_out(run.publisher))
    )


@cache
def steps() -> tuple[StepCase, ...]:
    return tuple(map(step_case, _training_runs.fitted_runs() + _training_runs.unfitted_runs()))


def step_case(run: _training_runs.Run) -> StepCase:
    factors = _training_runs.left_out(run.publisher)
    return StepCase(
        publisher=run.publisher,
        cluster=run.cluster,
        measured_s=run.measured_s,
        model_s=run.model_s(factors),
        job=run.job,
        arithmetic_s=_compute.terms(run.job, run.cluster.gpu, factors).arithmetic_s,
    )


def spreads(cases: Iterable[Case]) -> dict[str, float]:
    by_kind: defaultdict[str, list[Case]] = defaultdict(list)
    for case in cases:
        by_kind[case.kind].append(case)
    return {kind: _spread(alike) for kind, alike in sorted(by_kind.items())}


def ranges_s(cases: Sequence[Case]) -> list[tuple[float, float]]:
    """For each case, its range as the other publishers' errors alone would give it."""
    without = {
        publisher: spreads(case for case in cases if case.publisher != publisher)
        for publisher in {case.publisher for case in cases}
    }
    return [case.range_s(without[case.publisher]) for case in cases]


def weights(groups: Sequence[Hashable]) -> NDArray[np.float64]:
    """How much each run counts, given the group that each belongs to."""
    counts = Counter(groups)
    return np.array([counts[group] ** -_CROWDING for group in groups])


def _spread(cases: Sequence[Case]) -> float:
    """A weighted quantile of the factors by which the model missed."""
    by_factor = sorted(cases, key=lambda case: case.factor)
    weight = weights([case.publisher for case in by_factor])
    shares = (weight.cumsum() - weight / 2) / weight.sum()
    return float(np.interp(cases[0].held, shares, [case.factor for case in by_factor]))
