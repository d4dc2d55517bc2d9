"""The collective model against real clusters."""

import statistics
from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

from aifabric_widgets import _data, units
from aifabric_widgets._validation import ranges
from aifabric_widgets._validation.row import Comparison, Row, Score
from aifabric_widgets.models import Cluster
from aifabric_widgets.models.communication.collectives import predict
from aifabric_widgets.models.evidence import _collective_runs, _unseen

_LARGE_TOLERANCE = 0.15
# The project's target between 64 KiB and 64 MiB, where real curves are bumpy.
_MIDDLE_FACTOR = 2.2
_HUGE_BYTES = 16 * units.GIB
_LARGE_BYTES = 64 * units.MIB
_TARGETS = {
    ("In one node", "under 64 MiB"): 1.4,
    ("In one node", "larger"): 1.1,
    ("Between nodes", "under 64 MiB"): 1.5,
    ("Between nodes", "larger"): 1.2,
}
_KNOWN_MISSES = {("In one node", "larger"): "It is just over. Three quarters of these runs are one publisher's."}


def largest_messages() -> Iterator[Row]:
    for run in _collective_runs.runs():
        point = _collective_runs.compare(run)[-1]
        is_large = point.size_bytes >= units.GIB
        yield Comparison(
            name=f"{run.name}: {run.collective}, {units.format_binary_bytes(point.size_bytes)}",
            published=point.measured_s,
            model=point.model_s,
            band_top=point.ring_s,
            format=units.format_time,
            tolerance=_LARGE_TOLERANCE,
            factor=1 if is_large else _MIDDLE_FACTOR,
            calibration=run.calibration,
            known_miss=run.known_miss,
            known_error=run.missed_by,
        )


def unseen() -> Iterator[Row]:
    cases = _unseen.collectives()
    for (where, sizes), target in _TARGETS.items():
        factors = [
            case.factor
            for case in cases
            if (case.cluster.nodes == 1) == (where == "In one node")
            and (case.size_bytes < _LARGE_BYTES) == (sizes == "under 64 MiB")
        ]
        yield Score(
            name=f"{where}, {sizes}: median factor of {len(factors):,}",
            value=statistics.median(factors),
            format="{:.3f}×".format,
            at_most=target,
            calibration=False,
            known_miss=_KNOWN_MISSES.get((where, sizes), ""),
            known_value=target,
        )
    yield from ranges.rows(cases, widest=2.5)


def reported_figures() -> Iterator[Row]:
    tiny = _data.published("tiny_ring")
    for gpus, time_us, missed_by in zip(tiny["gpus"], tiny["time_us"], tiny["missed_by"], strict=True):
        yield Comparison(
            name=f"8-byte ring all-reduce on {gpus} A100s",
            published=time_us * 1e-6,
            model=predict("all_reduce", 8, Cluster("A100", gpus_per_node=gpus), "ring").time_s,
            format=units.format_time,
            tolerance=0.05,
            calibration=False,
            known_miss=tiny["known_miss"],
            known_error=missed_by,
        )

    node, h100s = _data.published("h100_node"), Cluster("H100")
    model = predict("all_reduce", 256 * units.MIB, h100s).algbw_bytes_per_s
    yield _bandwidth("8 H100s: algbw at 256 MiB", node["algbw_bytes_per_s"], model)
    for algorithm in ("ring", "nvls"):
        model = predict("all_reduce", _HUGE_BYTES, h100s, algorithm).busbw_bytes_per_s
        yield _bandwidth(f"8 H100s: peak {algorithm} busbw", node[f"{algorithm}_busbw_bytes_per_s"], model)

    sweep = _data.published("h200_sweep")
    for size_bytes, published in zip(sweep["size_bytes"], sweep["busbw_bytes_per_s"], strict=True):
        model = predict("all_reduce", size_bytes, Cluster("H200")).busbw_bytes_per_s
        factor = _MIDDLE_FACTOR if size_bytes <= 64 * units.MIB else 1
        yield _bandwidth(f"8 H200s: busbw at {units.format_binary_bytes(size_bytes)}", published, model, factor=factor)

    ring = _data.published("long_ring")
    model = predict("all_gather", ring["size_bytes"], Cluster(**ring["hardware"])).busbw_bytes_per_s
    yield _excused(_bandwidth("256 H100s: all_gather busbw at 2 GiB", ring["busbw_bytes_per_s"], model), ring)

    sharp = _data.published("sharp")
    for nics, published in zip(sharp["nics_per_node"], sharp["algbw_bytes_per_s"], strict=True):
        cluster = Cluster("A100", nodes=16, nics_per_node=nics, sharp=True)
        result = predict("all_reduce", _HUGE_BYTES, cluster, "sharp")
        # SHARP's one constant was set from the case in which the NICs are the limit.
        set_the_constant = result.slower_link == "network"
        name = f"SHARP on A100s with {nics} NICs: algbw"
        row = _bandwidth(name, published, result.algbw_bytes_per_s, calibration=set_the_constant)
        yield row if set_the_constant else _excused(row, sharp)


def _excused(row: Comparison, record: Mapping[str, Any]) -> Row:
    return replace(row, known_miss=record["known_miss"], known_error=record["missed_by"])


def _bandwidth(
    name: str, published: float, model: float, *, factor: float = 1, calibration: bool = False
) -> Comparison:
    return Comparison(
        name=name,
        published=published,
        model=model,
        format=units.format_bytes_per_s,
        tolerance=_LARGE_TOLERANCE,
        factor=factor,
        calibration=calibration,
    )
