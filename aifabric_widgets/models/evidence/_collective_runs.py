"""Published runs of collectives, set beside the model."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from typing import Any

from aifabric_widgets import _data, catalog
from aifabric_widgets.models._tuning import TUNING, Tuning
from aifabric_widgets.models.cluster import Cluster
from aifabric_widgets.models.communication import _algorithms, _group


@dataclass(frozen=True, kw_only=True)
class Run(_data.Record):
    """A few rows of one published nccl-tests run. `name` is the cluster's, and is shared by its runs."""

    collective: str
    hardware: Mapping[str, Any]
    """Arguments for `Cluster`."""
    size_bytes: tuple[float, ...]
    time_us: tuple[float, ...]
    calibration: bool
    """Whether the run helped to set the constants of the collective model."""
    algorithm: str | None = None
    """Set where the publisher forced one."""
    known_miss: str = ""
    missed_by: float = 0
    """The error at the largest size when the miss was accepted. Validation fails if it grows."""


@cache
def runs() -> tuple[Run, ...]:
    return tuple(Run(**row) for row in _data.rows("collective_runs", "run"))


@dataclass(frozen=True)
class Point:
    size_bytes: float
    measured_s: float
    model_s: float
    ring_s: float | None
    """Set for an all-reduce on two nodes. Healthy pairs run a ring or a tree, so the answer is a band."""

    @property
    def error(self) -> float:
        return self.model_s / self.measured_s - 1

    @property
    def band_error(self) -> float:
        return band_error(self.measured_s, self.model_s, self.ring_s)

    @property
    def factor(self) -> float:
        """How many times too fast or too slow the model is."""
        return max(self.model_s / self.measured_s, self.measured_s / self.model_s)


def band_error(measured: float, low: float, high: float | None) -> float:
    """The relative error of the nearest value from `low` to `high`, or of `low` where there is no band."""
    return min(max(measured, low), high or low) / measured - 1


def compare(run: Run, tuning: Tuning = TUNING) -> list[Point]:
    cluster = Cluster(**run.hardware)
    costs = _algorithms.costs(run.collective, _group.whole_cluster(cluster, tuning), tuning)
    is_pair = run.collective == "all_reduce" and cluster.domains == 2

    def model_s(size_bytes: float, algorithm: str | None) -> float:
        return min(sum(cost.parts_s(size_bytes, tuning)) for name, cost in costs.items() if algorithm in (name, None))

    return [
        Point(size, time_us * 1e-6, model_s(size, run.algorithm), model_s(size, "ring") if is_pair else None)
        for size, time_us in zip(run.size_bytes, run.time_us, strict=True)
    ]


def nearest(collective: str, cluster: Cluster) -> Run:
    """The run of this collective on the most similar hardware. Ties go to the fuller run, then the unfitted."""
    return min(
        (run for run in runs() if run.collective == collective),
        key=lambda run: (_distance(Cluster(**run.hardware), cluster), -len(run.size_bytes), run.calibration),
    )


def same_hardware(run: Run, cluster: Cluster) -> bool:
    return _distance(Cluster(**run.hardware), cluster) == 0


def _distance(a: Cluster, b: Cluster) -> float:
    def doublings(x: float, y: float) -> float:
        return abs(math.log2(x / y))

    gpu_a, gpu_b = catalog.gpu(a.gpu), catalog.gpu(b.gpu)
    distance = (
        3 * (gpu_a.architecture != gpu_b.architecture)
        + 3 * ((a.domains == 1) != (b.domains == 1))
        + doublings(a.nodes, b.nodes)
        + doublings(a.gpus_per_node, b.gpus_per_node)
        + 0.1 * (a.gpu != b.gpu)
    )
    if a.domains > 1 and b.domains > 1:
        distance += 0.3 * doublings(a.nics_per_node, b.nics_per_node)
        distance += 0.1 * (doublings(a.nic_gbps, b.nic_gbps) + (a.sharp != b.sharp))
    return distance
