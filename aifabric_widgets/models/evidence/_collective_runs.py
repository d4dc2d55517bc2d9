"""Published runs of collectives, set beside the model."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from typing import Any

from aifabric_widgets import _data, catalog
from aifabric_widgets.models._tuning import TUNING, Tuning
from aifabric_widgets.models.cluster import Cluster
from aifabric_widgets.models.communication import _algorithms, _group, _protocols


@dataclass(frozen=True, kw_only=True)
class Run(_data.Record):
    """Rows of one published run. `name` is the cluster's, and is shared by its runs."""

    publisher: str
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
    """A few rows from each of many clusters' nccl-tests logs."""
    return tuple(Run(**row) for row in _data.rows("collective_runs", "run"))


@cache
def sweeps() -> tuple[Run, ...]:
    """Whole curves, from the few publishers who measured many layouts of one cluster."""
    return tuple(map(_sweep, _data.measured("collectives")))


def _sweep(row: Mapping[str, str]) -> Run:
    numbers = {name: int(row[name]) for name in ("nodes", "gpus_per_node", "nics_per_node", "nic_gbps") if name in row}
    return Run(
        name=f"{row['nodes']} × {row['gpus_per_node']} {row['gpu']}, {row['publisher']}",
        publisher=row["publisher"],
        source="data/measured/sources.csv",
        basis="measured",
        collective=row["collective"],
        hardware={"gpu": row["gpu"], "nic": row.get("nic"), **numbers},
        size_bytes=tuple(map(float, row["size_bytes"].split())),
        time_us=tuple(map(float, row["time_us"].split())),
        calibration=True,
    )


def left_out(publisher: str) -> Tuning:
    """The constants as fitted without that publisher's runs."""
    folds = _data.fitted("collectives")["left_out"]
    return Tuning(**folds[publisher]) if publisher in folds else TUNING


@dataclass(frozen=True)
class Point:
    size_bytes: float
    measured_s: float
    model_s: float
    transfer_s: float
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
    ways = ways_of(run, tuning)
    is_pair = run.collective == "all_reduce" and Cluster(**run.hardware).domains == 2

    def point(size_bytes: float, time_us: float) -> Point:
        parts = {name: _protocols.parts(each, size_bytes) for name, each in ways.items()}
        times_s = {name: each.latency_s + each.transfer_s + each.ramp_s for name, each in parts.items()}
        chosen = run.algorithm or min(times_s, key=times_s.__getitem__)
        ring_s = times_s["ring"] if is_pair else None
        return Point(size_bytes, time_us * 1e-6, times_s[chosen], parts[chosen].transfer_s, ring_s)

    return [point(*each) for each in zip(run.size_bytes, run.time_us, strict=True)]


def ways_of(run: Run, tuning: Tuning) -> dict[str, tuple[_protocols.Way, ...]]:
    group = _group.whole_cluster(Cluster(**run.hardware), tuning)
    costs = _algorithms.costs(run.collective, group, tuning)
    return {name: _algorithms.ways(cost, group, tuning) for name, cost in costs.items()}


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
