"""The collective model against real clusters."""

import statistics
from collections.abc import Iterator

from aifabric_widgets import _data, units
from aifabric_widgets._validation.row import Comparison, Row, Score
from aifabric_widgets.models import Cluster
from aifabric_widgets.models.communication.collectives import predict
from aifabric_widgets.models.evidence import _collective_runs

_LARGE_TOLERANCE = 0.15
_SMALL_FACTOR = 2
# The project's target between 64 KiB and 64 MiB, where real curves are bumpy.
_MIDDLE_FACTOR = 2.2
_KNOWN_VALIDATION_SHARE = 0.82
_HUGE_BYTES = 16 * units.GIB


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


def summaries() -> Iterator[Row]:
    """Over every stored point, those of the known misses included."""
    for calibration in (True, False):
        runs = [run for run in _collective_runs.runs() if run.calibration == calibration]
        points = [(run, point) for run in runs for point in _collective_runs.compare(run)]
        tiny = [p.factor for run, p in points if p.size_bytes <= 2048 and run.collective == "all_reduce"]
        middle = [p.factor for _, p in points if 64 * units.KIB <= p.size_bytes <= 64 * units.MIB]
        large = [abs(p.band_error) for _, p in points if p.size_bytes >= 0.99 * units.GIB]
        yield Score(
            name=f"All-reduces up to 2 KiB: share of {len(tiny)} within {_SMALL_FACTOR}×",
            value=statistics.mean(factor <= _SMALL_FACTOR for factor in tiny),
            format=units.format_share,
            at_least=0.5,
            calibration=calibration,
        )
        yield Score(
            name=f"64 KiB to 64 MiB: median factor of {len(middle)}",
            value=statistics.median(middle),
            format=units.format_ratio,
            at_most=_MIDDLE_FACTOR,
            calibration=calibration,
        )
        yield Score(
            name=f"1 GiB and more: share of {len(large)} within 15%",
            value=statistics.mean(error <= _LARGE_TOLERANCE for error in large),
            format=units.format_share,
            at_least=0.9,
            calibration=calibration,
            known_miss="" if calibration else "The share falls short because of the runs named above.",
            known_value=_KNOWN_VALIDATION_SHARE,
        )


def reported_figures() -> Iterator[Row]:
    tiny = _data.published("tiny_ring")
    for gpus, time_us in zip(tiny["gpus"], tiny["time_us"], strict=True):
        yield Comparison(
            name=f"8-byte ring all-reduce on {gpus} A100s",
            published=time_us * 1e-6,
            model=predict("all_reduce", 8, Cluster("A100", gpus_per_node=gpus), "ring").time_s,
            format=units.format_time,
            tolerance=0.05,
            calibration=True,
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
    yield _bandwidth("256 H100s: all_gather busbw at 2 GiB", ring["busbw_bytes_per_s"], model)

    sharp = _data.published("sharp")
    for nics, published in zip(sharp["nics_per_node"], sharp["algbw_bytes_per_s"], strict=True):
        cluster = Cluster("A100", nodes=16, nics_per_node=nics, sharp=True)
        result = predict("all_reduce", _HUGE_BYTES, cluster, "sharp")
        # SHARP's one constant was set from the case in which the NICs are the limit.
        set_the_constant = result.slower_link == "network"
        name = f"SHARP on A100s with {nics} NICs: algbw"
        yield _bandwidth(name, published, result.algbw_bytes_per_s, calibration=set_the_constant)


def _bandwidth(name: str, published: float, model: float, *, factor: float = 1, calibration: bool = False) -> Row:
    return Comparison(
        name=name,
        published=published,
        model=model,
        format=units.format_bytes_per_s,
        tolerance=_LARGE_TOLERANCE,
        factor=factor,
        calibration=calibration,
    )
