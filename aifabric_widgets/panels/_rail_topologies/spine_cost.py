from collections.abc import Callable
from contextlib import suppress
from typing import Any, Literal

import numpy as np

from aifabric_widgets import _amounts, _checks, _data
from aifabric_widgets._amounts import counted
from aifabric_widgets.models import rail_cost
from aifabric_widgets.models._arrays import Floats
from aifabric_widgets.models.cabling.rail_cost import Bill, Saving
from aifabric_widgets.panels._fabric_words import percent
from aifabric_widgets.ui import Axis, Chart, Panel, Readout, Stat, call, controls

_HEIGHT = 350
_GPUS = [2**power for power in range(10, 18)]
_RADIXES = [64, 128, 256, 512]
_DOMAINS = [8, 32, 72, 128, 256, 512]
_DESIGNS = {"rail_optimized": ("Rail-optimized", "first"), "rail_only": ("Rail-only", "second")}
_MEASURES: dict[str, tuple[Callable[[Bill], float], float]] = {
    "Dollars": (lambda bill: bill.cost_usd, 6000),
    "Watts": (lambda bill: bill.power_w, 180),
    "Switches": (lambda bill: bill.switches, 0.1),
    "Transceivers": (lambda bill: bill.transceivers, 7.5),
}


def spine_cost(**start: Any) -> Panel:
    """What do the spines cost?"""
    usual, dollars = _data.figure("fabrics", "unit_costs"), "${:,}".format
    sizes = Axis("GPUs in the cluster", 700, 170_000, log=True, ticks={gpus: f"{gpus:,}" for gpus in _GPUS[::2]})
    radixes = Axis("Radix: the ports of a switch", -0.5, 3.5, ticks=dict(enumerate(map(str, _RADIXES))), grid=False)
    domains = Axis("GPUs in an NVLink domain", -0.5, 5.5, ticks=dict(enumerate(map(str, _DOMAINS))), grid=False)
    return Panel(
        "What do the spines cost?",
        controls={
            "gpus": controls.steps("GPUs", _GPUS, 8192, "{:,}".format),
            "radix": controls.steps("Radix", _RADIXES, 64, "{} ports".format),
            "nvlink_domain": controls.steps("NVLink domain", _DOMAINS, 8, "{} GPUs".format),
            "port_usd": controls.steps(
                "A switch port (assumed)", [200, 400, 1000, 2000], usual["port_usd"], dollars, any_value=True
            ),
            "transceiver_usd": controls.steps(
                "A transceiver (assumed)", [100, 400, 700, 1200], usual["transceiver_usd"], dollars, any_value=True
            ),
            "measure": controls.menu("Plot", list(_MEASURES), "Dollars"),
        },
        more=["port_usd", "transceiver_usd", "measure"],
        display=["measure"],
        scenarios={
            "The paper's least": {"gpus": 32768, "nvlink_domain": 256},
            "The paper's most": {"gpus": 32768, "radix": 128, "nvlink_domain": 256},
            "Ordinary servers": {"gpus": 32768},
            "Racks of 72": {"gpus": 4096, "nvlink_domain": 72},
        },
        model=lambda **choices: call(rail_cost.compare, **choices),
        canvases=[
            Chart("One GPU's share of the fabric", sizes, Axis("", 0, 1), share=0.58, height=_HEIGHT),
            Chart("Cost saved at this size. Click a square.", radixes, domains, share=0.42, height=_HEIGHT),
        ],
        draw=_draw,
        readout=readout,
        start=start,
    )


def _varied(saving: Saving, **changes: int) -> Saving | None:
    """The same comparison with some sizes changed, if it can be built."""
    sizes = {"gpus": saving.asked_gpus, "radix": saving.radix, "nvlink_domain": saving.nvlink_domain} | changes
    with suppress(_checks.InputError):
        return rail_cost.compare(**sizes, port_usd=saving.port_usd, transceiver_usd=saving.transceiver_usd)
    return None


def _draw(saving: Saving, curves: Chart, table: Chart, measure: str) -> None:
    _draw_curves(saving, curves, measure)
    for column, radix in enumerate(_RADIXES):
        for row, domain in enumerate(_DOMAINS):
            sizes = {"radix": radix, "nvlink_domain": domain}
            varied = _varied(saving, **sizes)
            _draw_cell(table, column, row, varied)
            if varied:
                table.touch(f"{radix} ports, domains of {domain}", column, row, sizes, width=0.84, height=0.8)
            if (radix, domain) == (saving.radix, saving.nvlink_domain):
                edges = column - 0.48, column + 0.48, row - 0.47, row + 0.47
                table.box(*edges, "paper", alpha=0, outline="ink", width=2.5, pin=True)


def _draw_curves(saving: Saving, curves: Chart, measure: str) -> None:
    amount, top = _MEASURES[measure]
    curves.y = Axis(measure, 0, top)
    points = [each for gpus in _GPUS if (each := _varied(saving, gpus=gpus))]
    # A tier is added as soon as a size is passed, so each height holds from the size before it.
    edges = np.array([curves.x.low, *(each.asked_gpus for each in points)])
    heights = {design: [amount(getattr(each, design)) / each.gpus for each in points] for design in _DESIGNS}
    _shade_saving(curves, points, edges, heights["rail_only"], heights["rail_optimized"])
    for design, (name, color) in _DESIGNS.items():
        only = design == "rail_only"
        bills = [getattr(each, design) for each in points]
        tips = [
            f"{name}, {each.gpus:,} GPUs: {bill.switches:,} switches, {bill.transceivers:,} transceivers"
            for each, bill in zip(points, bills, strict=True)
        ]
        dash: Literal["dashed", "solid"] = "dashed" if only else "solid"
        bill = getattr(saving, design)
        curves.line(np.repeat(edges, 2)[1:-1], np.repeat(heights[design], 2), color, width=3, dash=dash, pin=True)
        curves.dot(edges[1:], heights[design], color, size=4, tip=tips)
        curves.dot(saving.asked_gpus, amount(bill) / saving.gpus, color, size=10 if only else 16)
        label_y = amount(bill) / saving.gpus + top * (-0.055 if only else 0.055)
        on_the_right = saving.asked_gpus > _GPUS[2]
        words = f"{name}: {counted(bill.tiers, 'tier')}"
        curves.text(saving.asked_gpus, label_y, words, color, align="right" if on_the_right else "left", bold=True)
    curves.line([saving.asked_gpus] * 2, [0, top], "muted", width=1, dash="dotted")
    curves.handle("GPUs", "gpus", lambda gpus: gpus, 0.95 * top, within=(0, points[-1].asked_gpus))


def _shade_saving(curves: Chart, points: list[Saving], edges: Floats, lower: list[float], upper: list[float]) -> None:
    curves.box(edges[:-1], edges[1:], 0, np.minimum(lower, upper), "wait", alpha=0.25, behind=True)
    curves.text(np.sqrt(edges[0] * edges[-1]), min(lower) / 4, "needed by both designs", "muted")
    saves = np.flatnonzero([each.rail_only.tiers < each.rail_optimized.tiers for each in points])
    if saves.size:
        low, high = np.take(lower, saves), np.take(upper, saves)
        curves.box(edges[saves], edges[saves + 1], low, high, "second", alpha=0.3, behind=True)
        curves.text(1.1 * edges[saves[0]], (low[0] + high[0]) / 2, "saved", align="left", bold=True)


def _draw_cell(table: Chart, column: int, row: int, saving: Saving | None) -> None:
    edges = column - 0.48, column + 0.48, row - 0.47, row + 0.47
    if saving is None:
        table.text(column, row, "too big", "muted", size="small")
        return
    before, after = saving.rail_optimized.tiers, saving.rail_only.tiers
    tip = f"{counted(before, 'tier')} against {after}"
    strength = 0.1 + 0.65 * saving.cost_share if after < before else 0.6
    table.box(*edges, "second" if after < before else "grid", alpha=max(strength, 0.1), tip=tip)
    table.text(column, row, percent(round(saving.cost_share, 2)))


def readout(saving: Saving) -> Readout:
    whole, rails = saving.rail_optimized, saving.rail_only
    sizes = (
        f"Joining all {saving.gpus:,} GPUs takes {counted(whole.tiers, 'tier')}, and a rail of "
        f"{saving.gpus // saving.nvlink_domain:,} takes {rails.tiers}."
    )
    if rails.tiers < whole.tiers:
        costs = [_amounts.dollars(bill.cost_usd) for bill in (whole, rails)]
        powers = [_amounts.watts(bill.power_w) for bill in (whole, rails)]
        verdict = f"So the cost falls from {costs[0]} to {costs[1]}, and the power from {powers[0]} to {powers[1]}."
    elif rails.switches == whole.switches:
        verdict = f"No tier disappears, so both need {whole.switches:,} switches, and nothing is saved."
    else:
        verdict = "No tier disappears, and the difference is only rounding up to whole switches."
    return Readout(
        [
            Stat("Switches saved", whole.switches - rails.switches, "{:,}".format),
            Stat("Transceivers saved", whole.transceivers - rails.transceivers, "{:,}".format),
            Stat("Cost saved", saving.cost_share, percent),
            Stat("Power saved", saving.power_share, percent),
        ],
        f"{sizes} {verdict}",
    )
