"""A run's busbw against its message sizes, over the band that a healthy cluster gives."""

import numpy as np

from aifabric_widgets import units
from aifabric_widgets.diagnosis import _band, _causes
from aifabric_widgets.diagnosis._verdict import Finding
from aifabric_widgets.models import collectives
from aifabric_widgets.ui import Axis, Chart

_SMALLEST, _LARGEST = 2**16, 2**34
_MOST_DOTS = 200


def sizes(low: float = _SMALLEST, high: float = _LARGEST) -> Axis:
    stride = 5 if high / low < 2**22 else 10
    ticks = {2**power: units.format_binary_bytes(2**power) for power in range(0, 50, stride)}
    return Axis("Message size", low / 1.5, high * 1.5, log=True, ticks=ticks)


def rates(high: float = 100) -> Axis:
    return Axis("busbw (GB/s)", 0, high)


def draw(chart: Chart, finding: Finding) -> None:
    rows = _band.typical_rows(finding.run)
    # busbw is all but zero below 64 KiB, so those rows are drawn only if there are few others.
    rows = tuple(row for row in rows if row.size_bytes >= _SMALLEST) if rows and rows[-1].size_bytes >= 2**20 else rows
    rows = rows[:: -max(1, len(rows) // _MOST_DOTS)][::-1]
    low, high = min([_SMALLEST, *(row.size_bytes for row in rows)]), max([_LARGEST, *(row.size_bytes for row in rows)])
    x, y = [row.size_bytes for row in rows], [row.busbw_bytes_per_s / 1e9 for row in rows]
    color = "bottleneck" if finding.verdict in ("slow", "wrong_values") else "ink"
    chart.key("measured", color, "dot")
    top = max([_draw_model(chart, finding, np.clip(np.geomspace(low, high, 37), low, high)), *y, 1e-3])
    chart.x, chart.y = sizes(low, high), rates(_room_for(top))
    if rows:
        tips = [
            f"{units.format_binary_bytes(row.size_bytes)} in {units.format_time(row.time_s)}: "
            f"{units.format_bytes_per_s(row.busbw_bytes_per_s)}"
            for row in rows
        ]
        chart.line(x, y, color, width=1.5, pin=True)
        chart.dot(x, y, color, size=7, tip=tips)


def _draw_model(chart: Chart, finding: Finding, x: np.ndarray[tuple[int, ...], np.dtype[np.float64]]) -> float:
    """Returns the highest rate that it drew."""
    cluster = finding.cluster
    if cluster is None or finding.share is None:
        return 0
    collective = finding.facts["collective"].value
    bus_gb = x * collectives.bus_factor(collective, cluster.gpus) / 1e9
    fast, slow = bus_gb / np.array([_band.edges_s(collective, size, cluster) for size in x.tolist()]).T
    upper, lower = fast / _band.CLOSE_FROM, slow * _band.CLOSE_FROM
    chart.area([*x, *x[::-1]], [*upper, *lower[::-1]], "compute", alpha=0.22)
    for edge in (fast, slow):
        chart.line(x, edge, "compute", width=1.5)
    chart.key("healthy", "compute")
    if judged := [each for each in x if each >= 0.99 * units.GIB]:
        chart.line(judged, slow[-len(judged) :] * _band.HEALTHY_FROM, "muted", width=1.5, dash="dotted")
        chart.key("limit", "muted", "dotted")
    for cause in finding.causes[:1]:
        used = _band.in_use(cluster)
        times_s = [_causes.time_s(collective, size, used, cause._algorithm, cause.fault) for size in x.tolist()]
        chart.line(x, bus_gb / times_s, "first", dash="dashed")
        chart.key("cause 1", "first", "dashed")
    return float(upper.max())


def _room_for(top: float) -> float:
    power = 10.0 ** np.floor(np.log10(top))
    return float(next(power * step for step in (1.2, 1.5, 2, 2.5, 3, 4, 5, 6, 8, 10, 12) if power * step >= 1.03 * top))
