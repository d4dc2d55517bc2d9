"""Runs that were not read from a log: those that the models give, and published figures."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np

from aifabric_widgets import _data
from aifabric_widgets.diagnosis import _band
from aifabric_widgets.formats._nccl.records import Device, Row, Run, Timing
from aifabric_widgets.models import Cluster, Penalty, collectives
from aifabric_widgets.models.evidence import _collective_runs

SIZES_BYTES = tuple(4**power for power in range(6, 18))
# Assumed: how much one run differs from the next.
_JITTER = 0.01
_FLOAT_BYTES = 4


@dataclass(frozen=True, kw_only=True)
class SickRun(_data.Record):
    collective: str
    hardware: Mapping[str, Any]
    size_bytes: tuple[float, ...]
    time_us: tuple[float, ...]
    cause: str
    note: str
    hidden: bool = False
    """Whether the run's speed conceals its fault."""


@cache
def sick_runs() -> tuple[SickRun, ...]:
    return tuple(SickRun(**row) for row in _data.rows("sick_runs", "run"))


def published(record: SickRun | _collective_runs.Run) -> Run:
    times_s = {int(size): time_us / 1e6 for size, time_us in zip(record.size_bytes, record.time_us, strict=True)}
    return run(record.collective, Cluster(**record.hardware), times_s, wrong=None)


def modelled_times_s(collective: str, cluster: Cluster, penalty: Penalty, rng: np.random.Generator) -> dict[int, float]:
    """Noise only slows a run, so that none beats the wire."""
    return {
        size: _band.time_s(collective, size, cluster, None, penalty) * (1 + abs(rng.normal(0, _JITTER)))
        for size in SIZES_BYTES
    }


def run(
    collective: str, cluster: Cluster, times_s: Mapping[int, float], hosts: Sequence[str] = (), wrong: int | None = 0
) -> Run:
    """With the columns that nccl-tests would print."""
    hosts = hosts or [f"node{number + 1}" for number in range(cluster.nodes)]
    gpus = cluster.gpus
    shares = gpus if collective in ("all_gather", "reduce_scatter", "alltoall") else 1

    def row(size: int, time_s: float) -> Row:
        algbw = size / time_s
        busbw = algbw * collectives.bus_factor(collective, gpus)
        return Row(
            size_bytes=size,
            time_s=time_s,
            algbw_bytes_per_s=algbw,
            busbw_bytes_per_s=busbw,
            wrong=wrong,
            _count=size // (shares * _FLOAT_BYTES),
            _type="float",
            _redop="sum" if collective in ("all_reduce", "reduce_scatter", "sendrecv") else "none",
            _root=0 if collective == "broadcast" else -1,
            _in_place=Timing(time_s, algbw, busbw, None if collective in ("alltoall", "sendrecv") else wrong),
        )

    unit = shares * _FLOAT_BYTES
    return Run(
        rows=tuple(row(size // unit * unit, time_s) for size, time_s in times_s.items() if size >= unit),
        collective=collective,
        _devices=tuple(Device(rank, 0, hosts[rank // cluster.gpus_per_node], str(cluster.gpu)) for rank in range(gpus)),
    )
