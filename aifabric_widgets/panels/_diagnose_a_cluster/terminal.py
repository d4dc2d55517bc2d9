"""A tool's output, laid out in columns. Nothing is highlighted, since finding the odd figure is the exercise."""

import textwrap

from aifabric_widgets import units
from aifabric_widgets.diagnosis import _probes
from aifabric_widgets.diagnosis.mystery import Measurement
from aifabric_widgets.formats.nccl_tests import Run
from aifabric_widgets.panels._diagnose_a_cluster import racks
from aifabric_widgets.ui import Diagram

SHARE = 0.58

_LEFT, _TOP = 12, 44
_LETTERS = 74
_BARS_LEFT = 318


def draw(diagram: Diagram, result: Measurement) -> None:
    diagram.box(0, diagram.width, 0, diagram.height - 2, "card", behind=True)
    diagram.text(_LEFT, 17, f"$ {result.command}", align="left", bold=True)
    if result._run:
        _benchmark(diagram, result._run)
    elif result.test == "info":
        lines = [part for (line,) in result._table for part in textwrap.wrap(line, _LETTERS, subsequent_indent="    ")]
        diagram.text(_LEFT, [_TOP + 18 * number for number in range(len(lines))], lines, size="small", align="left")
    elif result.test == "rails":
        _rails(diagram, result._table)
    else:
        columns, right = len(result._table[0]), diagram.width - 14
        if result.test == "topology":
            edges = [46, 106, *(right - 43 * place for place in range(7, -1, -1))]
        else:
            edges = [70 + (right - 70) * place / (columns - 1) for place in range(columns)]
        if result.test == "counters":
            diagram.line([edges[3] + 14] * 2, [_TOP - 6, diagram.height - 14], "wait", width=1)
        _columns(diagram, result._table, edges, step=28)


def _columns(diagram: Diagram, table: tuple[tuple[str, ...], ...], edges: list[float], step: float) -> None:
    for number, row in enumerate(table):
        color = "ink" if number else "muted"
        diagram.text(edges, _TOP + step * number, row, color, size="small", align="right")


def _rails(diagram: Diagram, table: tuple[tuple[str, ...], ...]) -> None:
    header, *rows = table
    lefts = (84, 278)
    diagram.text([_LEFT, *lefts], _TOP, header, "muted", size="small", align="left")
    for number, (nic, *cells) in enumerate(rows, start=1):
        y = _TOP + 28 * number
        diagram.text([_LEFT, *lefts], y, [nic, *cells], size="small", align="left")
        for left, cell in zip(lefts, cells, strict=True):
            if cell[0].isdigit():
                diagram.box(left + 40, left + 40 + 135 * float(cell) / _probes.RAIL_GBPS, y - 7, y + 7, "network")


def _benchmark(diagram: Diagram, run: Run) -> None:
    step = 19
    table = [("size", "time (us)", "algbw", "busbw", "#wrong")]
    table += [
        (
            units.format_binary_bytes(row.size_bytes),
            f"{row.time_s * 1e6:.1f}",
            f"{row.algbw_bytes_per_s / 1e9:.2f}",
            f"{row.busbw_bytes_per_s / 1e9:.2f}",
            str(row.wrong),
        )
        for row in run.rows
    ]
    _columns(diagram, tuple(table), [58, 136, 194, 252, 304], step)
    scale = (diagram.width - 16 - _BARS_LEFT) / racks.healthy_busbw(run, run.rows[-1])
    color = "bottleneck" if racks.speed(run).slow else "compute"
    for number, row in enumerate(run.rows, start=1):
        y, healthy = _TOP + step * number, racks.healthy_busbw(run, row)
        tip = f"A healthy cluster gives {units.format_bytes_per_s(healthy)}"
        diagram.box(_BARS_LEFT, _BARS_LEFT + scale * healthy, y - 7, y + 7, "wait", tip=tip)
        diagram.box(_BARS_LEFT, _BARS_LEFT + scale * row.busbw_bytes_per_s, y - 4, y + 4, color)
    diagram.key("busbw", color)
    diagram.key("if healthy", "wait")
