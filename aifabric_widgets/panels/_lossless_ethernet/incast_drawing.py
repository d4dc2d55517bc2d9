"""An incast over time: its queue beside the thresholds, and what the senders and the switch do about it."""

import itertools

import numpy as np

from aifabric_widgets import units
from aifabric_widgets.models import lossless
from aifabric_widgets.models.evidence import _packet_runs
from aifabric_widgets.panels import _thinning
from aifabric_widgets.ui import Axis, Chart

_EMPTY_BYTES, _TOP_BYTES = 1e3, 8e8
_LEVEL_STRIP_BYTES = (2.6e8, 6.5e8)
_ROOM_FOR_LABELS, _LABEL_RATIO = 1.11, 1.9
_LEVELS = {"steady": "compute", "ECN": "network", "PFC": "bottleneck", "drops": "ink"}

_STRIP, _STRIP_PITCH = 0.55, 1
_RATE_FLOOR, _RATE_HEIGHT, _RATE_DECADES = 3.15, 2.4, 3


def charts() -> list[Chart]:
    sizes = {_EMPTY_BYTES: "empty"} | {10.0**power: units.format_bytes(10**power) for power in range(4, 9)}
    return [
        Chart("The queue", _time_axis(10), Axis("", _EMPTY_BYTES, _TOP_BYTES, log=True, ticks=sizes), share=0.62),
        Chart("The senders' side", _time_axis(10), _strips_axis(100), share=0.38),
    ]


def draw(trace: lossless.Incast, queue: Chart, senders: Chart) -> None:
    end_ms = trace.time_s[-1] * 1e3
    queue.x, senders.x = _time_axis(end_ms * _ROOM_FOR_LABELS), _time_axis(end_ms)
    senders.y = _strips_axis(trace.link_gbps)
    offered = _thinning.means(trace.offered_gbps[1:])
    shares = {
        "ECN": _thinning.means(trace.marked_share[1:]),
        "PFC": _thinning.means(trace.paused_gbps[1:]) / np.maximum(offered, 1e-9),
        "drops": _thinning.means(trace.dropped_gbps[1:]) / np.maximum(offered, 1e-9),
    }
    edges_ms = np.linspace(0, end_ms, len(offered) + 1)
    _draw_levels(shares, edges_ms, queue)
    _draw_queue(trace, queue)
    _draw_thresholds(trace, queue)
    _draw_rate(trace, offered / trace.senders, edges_ms, senders)
    for row, (level, label) in enumerate((("drops", "dropped"), ("PFC", "paused"), ("ECN", "marked"))):
        floor, share = row * _STRIP_PITCH, shares[level]
        tip = f"{units.format_share(share.mean())} {label} on average, and up to {units.format_share(share.max())}"
        senders.box(0, end_ms, floor, floor + _STRIP, "card", tip=tip, behind=True)
        if share.any():
            senders.area(np.repeat(edges_ms, 2), floor + _STRIP * np.pad(np.repeat(share, 2), 1), _LEVELS[level])
        senders.text(0.01 * end_ms, floor + _STRIP + 0.17, f"Share {label}", size="small", align="left", bold=True)


def _time_axis(end_ms: float) -> Axis:
    return Axis("Time (ms)", 0, end_ms)


def _strips_axis(link_gbps: float) -> Axis:
    rates = {
        _RATE_FLOOR + _RATE_HEIGHT * (1 - decade / _RATE_DECADES): f"{link_gbps / 10**decade:g}G"
        for decade in range(_RATE_DECADES)
    }
    shares = {row * _STRIP_PITCH + _STRIP * share: f"{share:.0%}" for row in range(3) for share in (0, 1)}
    return Axis("", 0, _RATE_FLOOR + _RATE_HEIGHT + 0.45, ticks=shares | rates, grid=False)


def _draw_levels(shares: dict[str, _thinning.Trace], edges_ms: _thinning.Trace, queue: Chart) -> None:
    """The strongest measure that is acting at each moment."""
    strongest_first = list(reversed(shares))
    acting = np.select([shares[level] > 0 for level in strongest_first], strongest_first, "steady").tolist()
    start = 0
    for level, run in itertools.groupby(acting):
        end = start + len(list(run))
        tip = f"{edges_ms[start]:.3g} to {edges_ms[end]:.3g} ms: {level}"
        queue.box(edges_ms[start], edges_ms[end], *_LEVEL_STRIP_BYTES, _LEVELS[level], tip=tip)
        start = end
    for level, color in _LEVELS.items():
        queue.key(level, color)


def _draw_queue(trace: lossless.Incast, queue: Chart) -> None:
    if simulated := _packet_runs.queue_trace(trace):
        time_s, size_bytes = (column[simulated[0] <= trace.time_s[-1] * (1 + 1e-9)] for column in simulated)
        time_s, size_bytes = _thinning.extremes(time_s, size_bytes)
        queue.line(time_s * 1e3, np.maximum(size_bytes, _EMPTY_BYTES), "second", width=4, alpha=0.45)
        queue.key("model", "first", "solid")
        queue.key("ns-3", "second", "solid")
    time_s, size_bytes = _thinning.extremes(trace.time_s, trace.queue_bytes)
    time_ms, heights = time_s * 1e3, np.maximum(size_bytes, _EMPTY_BYTES)
    queue.line(time_ms, heights, "first", width=1.6, pin=True)
    hovered = sorted({*range(0, len(time_ms), 4), int(size_bytes.argmax())})
    for_hover = [f"{time_ms[index]:.3g} ms: {units.format_bytes(size_bytes[index])}" for index in hovered]
    queue.line(time_ms[hovered], heights[hovered], alpha=0, tips=for_hover)


def _draw_thresholds(trace: lossless.Incast, queue: Chart) -> None:
    end_ms = trace.time_s[-1] * 1e3
    name, color = ("full", "ink") if trace.scheme == "lossy" else ("pause", "bottleneck")
    queue.line([0, end_ms], [trace.pause_bytes] * 2, color, width=1.2, dash="dashed")
    labels = [(trace.pause_bytes, name, color)]
    if trace.scheme == "dcqcn":
        tip = f"Kmin {units.format_bytes(trace.kmin_bytes)} to Kmax {units.format_bytes(trace.kmax_bytes)}"
        queue.box(0, end_ms, trace.kmin_bytes, trace.kmax_bytes, "network", alpha=0.2, tip=tip, behind=True)
        labels += [(trace.kmin_bytes, "Kmin", "network"), (trace.kmax_bytes * 1.001, "Kmax", "network")]
    height = 0.0
    for size_bytes, name, color in sorted(labels):
        height = max(size_bytes, _LABEL_RATIO * height)
        queue.text(1.01 * end_ms, height, name, color, size="small", align="left", bold=True)


def _draw_rate(trace: lossless.Incast, gbps: _thinning.Trace, edges_ms: _thinning.Trace, senders: Chart) -> None:
    def height(rate_gbps: _thinning.Trace) -> _thinning.Trace:
        decades = np.log10(np.clip(rate_gbps / trace.link_gbps, 10.0**-_RATE_DECADES, 1))
        return np.asarray(_RATE_FLOOR + _RATE_HEIGHT * (1 + decades / _RATE_DECADES))

    end_ms, top, fair_gbps = edges_ms[-1], _RATE_FLOOR + _RATE_HEIGHT, trace.link_gbps / trace.senders
    tip = f"Mean {units.format_gbps(gbps.mean())}. A fair share is {units.format_gbps(fair_gbps)}."
    senders.box(0, end_ms, _RATE_FLOOR, top, "card", tip=tip, behind=True)
    senders.line([0, end_ms], height(np.full(2, fair_gbps)), "ink", width=1, dash="dotted")
    senders.line(edges_ms, height(np.append(gbps, gbps[-1])), "first", width=1.6, pin=True)
    senders.text(0.01 * end_ms, top + 0.22, "Each one's rate, while not paused", size="small", align="left", bold=True)
    senders.key("a fair share", "ink", "dotted")
