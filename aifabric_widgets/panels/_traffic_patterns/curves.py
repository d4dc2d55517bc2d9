"""Time and busbw against message size: the model's curves, their range and limits, and a real cluster's points."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from aifabric_widgets import catalog, units
from aifabric_widgets.models import Cluster, collectives
from aifabric_widgets.models.communication import _group
from aifabric_widgets.models.evidence import _collective_runs
from aifabric_widgets.ui import Chart
from aifabric_widgets.ui._canvas import Dash


class _Look(NamedTuple):
    name: str
    color: str
    dash: Dash


ALGORITHMS = {
    "ring": _Look("Ring", "first", "solid"),
    "tree": _Look("Tree", "second", "dashed"),
    "nvls": _Look("NVLS", "fourth", "dashdot"),
    "sharp": _Look("SHARP", "third", "dotted"),
    "direct": _Look("Direct", "first", "solid"),
}
SIZES = [2**power for power in range(3, 35)]


def draw(chosen: collectives.Prediction, time: Chart, busbw: Chart, measured: str, busbw_axis: float) -> None:
    busbw.title, busbw.y = "Bus bandwidth", replace(busbw.y, high=busbw_axis)
    _draw_floor(chosen, time)
    _draw_ceiling(chosen, busbw)
    curves = {
        algorithm: [collectives.predict(chosen.collective, size, chosen.cluster, algorithm) for size in SIZES]
        for algorithm in collectives.algorithms(chosen.collective, chosen.cluster)
    }
    for algorithm, curve in curves.items():
        _draw_curve(curve, algorithm == chosen.algorithm, time, busbw)
    _name_curves(list(curves.values()), time)
    _draw_range(curves[chosen.algorithm], time, busbw)
    color = ALGORITHMS[chosen.algorithm].color
    time.dot(chosen.size_bytes, chosen.time_s, color, size=14, pin=True)
    busbw.dot(chosen.size_bytes, chosen.busbw_bytes_per_s / 1e9, color, size=14, pin=True)
    times_s = [each.time_s for each in curves[chosen.algorithm]]
    time.handle(
        "Size on the curve", "size_bytes", x=lambda size: size, y=lambda size: float(np.interp(size, SIZES, times_s))
    )
    _draw_measured(chosen, measured, time, busbw)


def _draw_floor(chosen: collectives.Prediction, time: Chart) -> None:
    floor_s, crossover, largest = chosen.latency_s, chosen.crossover_bytes, SIZES[-1]
    time.line([SIZES[0], largest], [floor_s] * 2, "muted", width=1, dash="dotted")
    if crossover < largest / 200:
        time.text(largest, floor_s * 1.6, "latency floor", "muted", size="small", align="right")
    if crossover < largest / 8:
        time.line([crossover, largest], [floor_s, floor_s * largest / crossover], "muted", width=1, dash="dotted")
        time.line([crossover] * 2, [floor_s, floor_s * 0.7], "muted", width=1)
        time.text(crossover, floor_s * 0.55, "crossover", "muted", size="small")


def _draw_ceiling(chosen: collectives.Prediction, busbw: Chart) -> None:
    ceiling, cluster = chosen.ceiling_bytes_per_s / 1e9, chosen.cluster
    top = max(busbw.y.high, ceiling)
    levels = [(ceiling, f"{ALGORITHMS[chosen.algorithm].name} ceiling, set by {slower_link(chosen)}", "muted")]
    nics = units.bytes_per_s(cluster.nics_per_node * cluster.nic_gbps) / 1e9
    if cluster.domains == cluster.nodes > 1 and 0.08 * top < nics < 0.9 * top:
        levels.append((nics, "a node's NICs, added up", "network"))
    # The higher line is labelled above and the lower one below, so the labels never meet.
    for (level, label, color), side in zip(sorted(levels, reverse=True), (1, -1), strict=False):
        busbw.line([SIZES[0], SIZES[-1]], [level] * 2, color, width=1.2, dash="dotted")
        busbw.text(SIZES[0], max(0, level + side * 0.04 * top), label, "muted", size="small", align="left")


def _draw_curve(curve: list[collectives.Prediction], in_use: bool, time: Chart, busbw: Chart) -> None:
    look = ALGORITHMS[curve[0].algorithm]
    times_s, rates = [each.time_s for each in curve], [each.busbw_bytes_per_s for each in curve]
    tips = [_tip(look.name, *point) for point in zip(SIZES, times_s, rates, strict=True)]
    for chart, values in ((time, times_s), (busbw, [rate / 1e9 for rate in rates])):
        chart.line(SIZES, values, look.color, width=3 if in_use else 2, dash=look.dash, tips=tips, pin=in_use)


def _name_curves(curves: list[list[collectives.Prediction]], time: Chart) -> None:
    """Curves may share a floor, so the names stand in a row above them all, each with a line down to its own."""
    above_s = 5 * max(curve[0].time_s for curve in curves)
    for place, curve in enumerate(curves):
        point = curve[2 + 4 * place]
        look = ALGORITHMS[point.algorithm]
        time.line([point.size_bytes] * 2, [point.time_s, above_s], look.color, width=1)
        time.text(point.size_bytes, 1.5 * above_s, look.name, look.color, size="small", bold=True)


def _draw_range(curve: list[collectives.Prediction], time: Chart, busbw: Chart) -> None:
    look = ALGORITHMS[curve[0].algorithm]
    quickest_s, slowest_s = np.transpose([each.range_s for each in curve])
    credited_gb = np.array([each.busbw_bytes_per_s * each.time_s / 1e9 for each in curve])
    top = max(busbw.y.high, curve[0].ceiling_bytes_per_s / 1e9)
    there_and_back = [*SIZES, *SIZES[::-1]]
    time.area(there_and_back, [*quickest_s, *slowest_s[::-1]], look.color, alpha=0.18)
    rates = np.concatenate([credited_gb / quickest_s, (credited_gb / slowest_s)[::-1]])
    busbw.area(there_and_back, np.minimum(rates, top), look.color, alpha=0.18)
    time.key(f"Shaded: where four real runs in five fall ({look.name})", look.color)


def _draw_measured(chosen: collectives.Prediction, name: str, time: Chart, busbw: Chart) -> None:
    runs = [run for run in _collective_runs.runs() if (run.name, run.collective) == (name, chosen.collective)]
    if name != "nearest" and not runs:
        busbw.key("that cluster has no run of this collective", "ink", "hollow")
        return
    run = runs[0] if runs else _collective_runs.nearest(chosen.collective, chosen.cluster)
    same = _collective_runs.same_hardware(run, chosen.cluster)
    cluster = Cluster(**run.hardware)
    factor = collectives.bus_factor(run.collective, cluster.gpus)
    times_s = [time_us * 1e-6 for time_us in run.time_us]
    rates = [factor * size / time_s for size, time_s in zip(run.size_bytes, times_s, strict=True)]
    nics = f", {cluster.nics_per_node} × {cluster.nic_gbps:g}G" if cluster.domains > 1 else ""
    tips = [_tip(f"Measured on {run.name}{nics}", *point) for point in zip(run.size_bytes, times_s, rates, strict=True)]
    if run.known_miss:
        busbw.title += ": a known miss (hover on a dot)"
        tips = [f"{tip}. {run.known_miss}" for tip in tips]
    time.dot(run.size_bytes, times_s, size=7, hollow=not same, tip=tips)
    for size, rate, tip in zip(run.size_bytes, rates, tips, strict=True):
        # Other hardware is only there for comparison, so it does not get to widen the axis.
        if same or rate / 1e9 <= max(busbw.y.high, chosen.ceiling_bytes_per_s / 1e9):
            busbw.dot(size, rate / 1e9, size=7, hollow=not same, tip=tip)
    busbw.key(f"{'Measured' if same else 'Other hardware'}: {run.name}{nics}", "ink", "dot" if same else "hollow")


def _tip(name: str, size_bytes: float, time_s: float, busbw: float) -> str:
    size = units.format_binary_bytes(size_bytes)
    return f"{name}: {size} in {units.format_time(time_s)}, busbw {units.format_bytes_per_s(busbw)}"


def slower_link(result: collectives.Prediction) -> str:
    if result.slower_link == "network":
        return "PCIe" if _group.held_by_pcie(result.cluster) else "the NICs"
    if _group.over_pcie(result.cluster):
        return "PCIe"
    return "Infinity Fabric" if catalog.gpu(result.cluster.gpu).mesh else "NVLink"
