"""Incast, pauses and headroom, against ns-3 and the DCQCN paper."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from statistics import mean

from aifabric_widgets import _data, units
from aifabric_widgets._validation.row import Comparison, Row
from aifabric_widgets.models import headroom, lossless, pauses
from aifabric_widgets.models.evidence import _packet_runs

_QUEUE_TOLERANCE, _PFC_PEAK_TOLERANCE, _UTILIZATION_POINTS = 0.25, 0.05, 0.04
_KNOWN_MISSES = {
    "DCQCN, slow timers, 32 × 100G: mean queue": (
        0.58,
        "A class of four senders speeds up as one, so the rebound is too high.",
    ),
    "DCQCN, 2015 settings, 2 × 100G: utilization": (
        0.09,
        "The simulator's three seeds give 46% to 59%. The model is among them, but over 4 points from their mean.",
    ),
}


def incasts() -> Iterator[Row]:
    for run in _packet_runs.incast_runs():
        model, scheme = lossless.incast(**run["settings"]), run["settings"]["scheme"]
        peak_tolerance = _PFC_PEAK_TOLERANCE if scheme == "pfc_only" else _QUEUE_TOLERANCE
        for field, label, format, tolerance in (
            ("peak_queue_bytes", "peak queue", units.format_bytes, peak_tolerance),
            ("mean_queue_bytes", "mean queue", units.format_bytes, _QUEUE_TOLERANCE),
            ("utilization", "utilization", "{:.1%}".format, _UTILIZATION_POINTS / mean(run["utilization"])),
        ):
            if (scheme, label) == ("hpcc", "mean queue"):
                # It is a few packets, which a fluid does not have.
                continue
            row = _row(f"{run['name']}: {label}", mean(run[field]), getattr(model, field), format, tolerance)
            known_error, reason = _KNOWN_MISSES.get(row.name, (0, ""))
            # The form of DCQCN's model, though none of its constants, was chosen with these runs in view.
            yield replace(row, calibration=scheme == "dcqcn", known_error=known_error, known_miss=reason)


def victims() -> Iterator[Row]:
    for run in _packet_runs.victim_runs():
        spread = pauses.incast(run["scheme"], run["senders"])
        model_s = {"victim_us": ("victim finishes", spread.victim_s or 0)}
        if run["scheme"] == "pfc_only":
            model_s["first_pause_us"] = ("first pause", spread.first_pause_s or 0)
            model_s["trunk_paused_us"] = ("trunk is paused", spread.paused_s[-1])
        for field, (label, time_s) in model_s.items():
            yield _row(f"{run['name']}: {label}", run[field] / 1e6, time_s, units.format_time, 0.1)


def thresholds() -> Iterator[Row]:
    """The model uses the paper's own formulas."""
    paper = _data.published("dcqcn_thresholds")
    plan = headroom.plan(**paper["switch"])
    for field, name in (
        ("static_pause_bytes", "Fixed pause threshold"),
        ("largest_ecn_bytes", "Largest ECN threshold"),
    ):
        row = _row(name, paper[field], getattr(plan, field), lambda size: f"{size / 1e3:.3f} KB", 10 / paper[field])
        yield replace(row, calibration=True)


def _row(name: str, published: float, model: float, format: Callable[[float], str], tolerance: float) -> Comparison:
    return Comparison(
        name=name, published=published, model=model, format=format, tolerance=tolerance, calibration=False
    )


SECTIONS: dict[str, Callable[[], Iterable[Row]]] = {
    "Incast: the first 10 ms, against ns-3 (the mean of its seeds; utilization is allowed 4 points)": incasts,
    "Pauses: a victim beside an incast on two switches, against ns-3": victims,
    "Buffers: the DCQCN paper's worked example": thresholds,
}
