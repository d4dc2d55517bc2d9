"""The hall from above and to scale, with the way that one rack's cables take."""

import math
from collections import defaultdict
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from aifabric_widgets.models._arrays import Floats
from aifabric_widgets.models.cabling._racks import KINDS, SIZES, Hall, row_name
from aifabric_widgets.models.cabling.floor import Plan
from aifabric_widgets.panels._interconnect_selection.shared import COLORS, metres
from aifabric_widgets.ui import Diagram

_WIDTH_M, _DEPTH_M, _PITCH_M = SIZES["rack_width_m"], SIZES["rack_depth_m"], SIZES["row_pitch_m"]
# A tray is really above its racks. It is drawn just beside them, to leave their names in view.
_TRAY_M = _DEPTH_M / 2 + 0.12
_MOST_RACKS_DRAWN_SINGLY = 320
_PLURALS = ("servers", "leaves", "spines", "cores")
_FAMILIES = list(COLORS)


class _Sheet:
    """Turns metres along and across the rows into pixels. Rows run whichever way draws them larger."""

    def __init__(self, hall: Hall, canvas: Diagram) -> None:
        self.canvas = canvas
        self.first_m, self.last_m = hall.along_m.min() - _WIDTH_M / 2, hall.along_m.max() + _WIDTH_M / 2
        self.rows = int(hall.row[-1]) + 1
        along_m, across_m = self.last_m - self.first_m, self.rows * _PITCH_M
        wide, high = canvas.width - 42, canvas.height - 44
        upright, level = min(wide / across_m, high / along_m), min(wide / along_m, high / across_m)
        self.upright, self.scale = upright >= level, min(max(upright, level), 46)
        used = np.array((across_m, along_m) if self.upright else (along_m, across_m)) * self.scale
        self._corner = np.array([34, 20]) + (np.array([wide, high]) - used) / 2

    def at(self, along_m: ArrayLike, across_m: ArrayLike) -> tuple[Floats, Floats]:
        along, across = np.broadcast_arrays(np.subtract(along_m, self.first_m), np.add(across_m, _DEPTH_M / 2 + 0.2))
        x, y = (across, along) if self.upright else (along, across)
        return self._corner[0] + x * self.scale, self._corner[1] + y * self.scale

    def box(self, along_m: tuple[Any, Any], across_m: tuple[Any, Any], color: Any, **look: Any) -> None:
        (left, top), (right, bottom) = map(self.at, along_m, across_m)
        self.canvas.box(left, right, top, bottom, color, **look)

    def racks(self, first_m: Any, last_m: Any, row: Any, color: Any, **look: Any) -> None:
        across_m = row * _PITCH_M
        along_m = (first_m - _WIDTH_M / 2, last_m + _WIDTH_M / 2)
        self.box(along_m, (across_m - _DEPTH_M / 2, across_m + _DEPTH_M / 2), color, **look)


def draw(plan: Plan, canvas: Diagram, rack: int) -> None:
    sheet, shares = _Sheet(plan._hall, canvas), _shares(plan)
    _draw_trays(plan._hall, sheet)
    (_draw_racks if plan.racks <= _MOST_RACKS_DRAWN_SINGLY else _draw_rows)(plan, sheet, shares)
    _draw_route(plan, sheet, rack)
    _draw_scale(sheet)
    for family, color in COLORS.items():
        if any(line.medium and line.medium.family == family for line in plan.lines):
            canvas.key(family, color)
    canvas.key("switches", "muted")


def _shares(plan: Plan) -> Floats:
    """For each rack, the share of its servers' cables that is in each family."""
    bundles, kinds = plan._bundles, len(_FAMILIES)
    family = np.array([_FAMILIES.index(line.medium.family) if line.medium else 0 for line in plan.lines], np.intp)
    cell = bundles.lower_rack * kinds + family[plan._line]
    counts = np.bincount(cell, bundles.count * (bundles.tier == 0), plan.racks * kinds).reshape(-1, kinds)
    return np.asarray(counts / np.maximum(counts.sum(axis=1, keepdims=True), 1))


def _draw_trays(hall: Hall, sheet: _Sheet) -> None:
    across_m = np.arange(sheet.rows) * _PITCH_M + _TRAY_M
    if sheet.scale > 4:
        sheet.box((sheet.first_m, sheet.last_m), (across_m - 0.07, across_m + 0.07), "wait", behind=True)
    sheet.canvas.line(*sheet.at(0, across_m[[0, -1]]), "wait", width=max(0.12 * sheet.scale, 2))
    named = range(0, sheet.rows, math.ceil(24 / (_PITCH_M * sheet.scale)))
    x, y = sheet.at(sheet.first_m - (12 if sheet.upright else 18) / sheet.scale, np.array(named) * _PITCH_M)
    names = [row_name(row) for row in named]
    if sheet.upright and sheet.scale >= 27:
        held = hall.kind[np.searchsorted(hall.row, named)]
        names = [f"{name}: {_PLURALS[kind]}" for name, kind in zip(names, held, strict=True)]
    sheet.canvas.text(x, y, names, "muted", size="small", bold=True)


def _draw_racks(plan: Plan, sheet: _Sheet, shares: Floats) -> None:
    hall, canvas = plan._hall, sheet.canvas
    rack, family = np.nonzero(shares)
    ends_m = hall.row[rack] * _PITCH_M + (np.cumsum(shares, axis=1)[rack, family] - 0.5) * _DEPTH_M
    along_m = (hall.along_m[rack] - _WIDTH_M / 2, hall.along_m[rack] + _WIDTH_M / 2)
    colors = [COLORS[_FAMILIES[each]] for each in family]
    sheet.box(along_m, (ends_m - shares[rack, family] * _DEPTH_M, ends_m), colors, alpha=0.45, behind=True)
    switches = np.flatnonzero(hall.kind)
    if switches.size:
        sheet.racks(hall.along_m[switches], hall.along_m[switches], hall.row[switches], "muted", behind=True)
    if (with_leaves := np.unique(hall.rack_of[1][hall.kind[hall.rack_of[1]] == 0])).size:
        edge_m, middle_m = hall.row[with_leaves] * _PITCH_M - _DEPTH_M / 2, hall.along_m[with_leaves]
        sheet.box((middle_m - 0.22, middle_m + 0.22), (edge_m, edge_m + 0.16), "muted")
    tips = [f"{hall.name(each)}: {contents(hall, each)}" for each in range(plan.racks)]
    sheet.racks(hall.along_m, hall.along_m, hall.row, "paper", alpha=0, outline="paper", width=1, tip=tips, behind=True)

    if _WIDTH_M * sheet.scale >= 11.5:
        names = [hall.name(each) for each in range(plan.racks)]
        if not sheet.upright or sheet.scale < 27:
            every = 1 if sheet.upright or _WIDTH_M * sheet.scale >= 17 else 2
            names = ["" if slot % every else str(slot + 1) for slot in hall.slot]
        inks = ["paper" if kind else "ink" for kind in hall.kind]
        canvas.text(*sheet.at(hall.along_m, hall.row * _PITCH_M), names, inks, size="small")


def _draw_rows(plan: Plan, sheet: _Sheet, shares: Floats) -> None:
    """Racks too small to tell apart are drawn as runs, each in the colour of most of its cables."""
    hall, looks = plan._hall, [*COLORS.values(), "muted"]
    look = np.where(hall.kind, len(COLORS), shares.argmax(axis=1))
    first = np.flatnonzero(np.diff(hall.row * len(looks) + look, prepend=-1))
    last = np.append(first[1:], plan.racks) - 1
    colors, alpha = [looks[each] for each in look[first]], np.where(hall.kind[first], 1, 0.55)
    sheet.racks(hall.along_m[first], hall.along_m[last], hall.row[first], colors, alpha=alpha, behind=True)


def _draw_route(plan: Plan, sheet: _Sheet, rack: int) -> None:
    hall, bundles, canvas = plan._hall, plan._bundles, sheet.canvas
    lengths_m: dict[int, set[float]] = defaultdict(set)
    for each in np.flatnonzero((bundles.lower_rack == rack) != (bundles.upper_rack == rack)):
        far = int(bundles.lower_rack[each] + bundles.upper_rack[each]) - rack
        lengths_m[far].add(plan.lines[plan._line[each]].length_m)

    here_m, home, far_racks = hall.along_m[rack], hall.row[rack], np.array(list(lengths_m), np.intp)
    rows = np.unique([home, *hall.row[far_racks]])
    half_m = 1.1 / sheet.scale
    for row in rows:
        stops_m = [*hall.along_m[far_racks[hall.row[far_racks] == row]], *[here_m][: int(row == home)]]
        stops_m += [0] * (rows.size > 1)
        across_m = row * _PITCH_M + _TRAY_M
        sheet.box((min(stops_m) - half_m, max(stops_m) + half_m), (across_m - half_m, across_m + half_m), "ink")
    if rows.size > 1:
        sheet.box((-half_m, half_m), tuple(rows[[0, -1]] * _PITCH_M + _TRAY_M), "ink")
    ends = np.append(far_racks, rack)
    canvas.dot(*sheet.at(hall.along_m[ends], hall.row[ends] * _PITCH_M + _TRAY_M), size=min(2 + sheet.scale / 6, 7))
    sheet.racks(here_m, here_m, home, "paper", alpha=0, outline="ink", width=2)
    if sheet.scale < 8:
        canvas.dot(*sheet.at(here_m, home * _PITCH_M), size=11, hollow=True)
    if lengths_m and sheet.upright and sheet.scale >= 30:
        x, y = sheet.at(hall.along_m[far_racks], hall.row[far_racks] * _PITCH_M + _TRAY_M)
        spans = ["–".join(f"{m:g}" for m in sorted({min(each), max(each)})) for each in lengths_m.values()]
        canvas.text(x + 6, y, [span if "–" in span else f"{span} m" for span in spans], size="small", align="left")


def _draw_scale(sheet: _Sheet) -> None:
    canvas, y = sheet.canvas, sheet.canvas.height - 9
    length_m = max(m for m in (1, 2, 5, 10, 20, 50, 100, 200, 500, 1000, 2000) if m * sheet.scale <= 100 or m == 1)
    end = 26 + length_m * sheet.scale
    canvas.line([26, 26, end, end], [y - 4, y, y, y - 4], "muted", width=1.5)
    canvas.text(end + 6, y - 1, metres(length_m), "muted", size="small", align="left")
    note = "Racks take the colours of their servers' cables."
    canvas.text(canvas.width - 14, y - 1, note, "muted", size="small", align="right")


def contents(hall: Hall, rack: int) -> str:
    held = [np.flatnonzero(racks == rack).tolist() for racks in hall.rack_of]
    return ", ".join(numbered(kind, numbers) for kind, numbers in enumerate(held) if numbers)


def numbered(kind: int, numbers: Any) -> str:
    """
    >>> numbered(0, [3]), numbered(1, [0, 1, 2]), numbered(1, [0, 1, 8, 9])
    ('server 3', 'leaves 0–2', '4 leaves')
    """
    if len(numbers) == 1:
        return f"{KINDS[kind]} {numbers[0]}"
    in_a_run = numbers[-1] - numbers[0] == len(numbers) - 1
    return f"{_PLURALS[kind]} {numbers[0]}–{numbers[-1]}" if in_a_run else f"{len(numbers)} {_PLURALS[kind]}"
