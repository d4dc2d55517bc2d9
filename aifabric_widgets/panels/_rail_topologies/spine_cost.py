from collections.abc import Callable
from contextlib import suppress
from typing import Any, Literal

import numpy as np

from aifabric_widgets import _amounts, _checks, _data
from aifabric_widgets._amounts import counted
from aifabric_widgets.models import rail_cost
from aifabric_widgets.models.cabling.rail_cost import Bill, Saving
from aifabric_widgets.panels._fabric_words import percent
from aifabric_widgets.ui import Axis, Chart, Panel, Readout, Stat, call, controls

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
    sizes = Axis("GPUs", 700, 170_000, log=True, ticks={gpus: f"{gpus:,}" for gpus in _GPUS[::2]})
    radixes = Axis("Radix", -0.5, 3.5, ticks=dict(enumerate(map(str, _RADIXES))), grid=False)
    domains = Axis("NVLink domain", -0.5, 5.5, ticks=dict(enumerate(map(str, _DOMAINS))), grid=False)
    return Panel(
        "What do the spines cost?",
        controls={
            "gpus": controls.steps("GPUs", _GPUS, 8192, "{:,}".format),
            "radix": controls.steps("Radix", _RADIXES, 64, "{} ports".format),
            "nvlink_domain": controls.steps("NVLink domain", _DOMAINS, 256, "{} GPUs".format),
            "port_usd": controls.steps(
                "A switch port (assumed)", [200, 400, 1000, 2000], usual["port_usd"], dollars, any_value=True
            ),
            "transceiver_usd": controls.steps(
                "A transceiver (assumed)", [100, 400, 700, 1200], usual["transceiver_usd"], dollars, any_value=True
            ),
            "measure": controls.menu("Plot", list(_MEASURES), "Dollars"),
        },
        display=["measure"],
        scenarios={
            "The paper's least": {"gpus": 32768},
            "The paper's most": {"gpus": 32768, "radix": 128},
            "Ordinary servers": {"gpus": 32768, "nvlink_domain": 8},
            "Racks of 72": {"gpus": 4096, "nvlink_domain": 72},
        },
        model=lambda **choices: call(rail_cost.compare, **choices),
        canvases=[
            Chart("For each GPU", sizes, Axis("", 0, 1), share=0.58),
            Chart("Cost saved, at this many GPUs", radixes, domains, share=0.42),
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
            _draw_cell(table, column, row, _varied(saving, radix=radix, nvlink_domain=domain))
            if (radix, domain) == (saving.radix, saving.nvlink_domain):
                edges = column - 0.48, column + 0.48, row - 0.47, row + 0.47
                table.box(*edges, "paper", alpha=0, outline="ink", width=2.5, pin=True)
    table.key("a tier or two disappear", "second")
    table.key("none does", "grid")


def _draw_curves(saving: Saving, curves: Chart, measure: str) -> None:
    amount, top = _MEASURES[measure]
    curves.y = Axis(measure, 0, top)
    points = [each for gpus in _GPUS if (each := _varied(saving, gpus=gpus))]
    for design, (name, color) in _DESIGNS.items():
        only = design == "rail_only"
        bills = [getattr(each, design) for each in points]
        tips = [
            f"{name}, {each.gpus:,} GPUs: {bill.switches:,} switches, {bill.transceivers:,} transceivers"
            for each, bill in zip(points, bills, strict=True)
        ]
        heights = [amount(bill) / each.gpus for each, bill in zip(points, bills, strict=True)]
        dash: Literal["dashed", "solid"] = "dashed" if only else "solid"
        bill = getattr(saving, design)
        # A tier is added as soon as a size is passed, so each height holds from the size before it.
        edges = np.repeat([curves.x.low, *(each.asked_gpus for each in points)], 2)[1:-1]
        curves.line(edges, np.repeat(heights, 2), color, width=3, dash=dash, pin=True)
        curves.dot([each.asked_gpus for each in points], heights, color, size=4, tip=tips)
        curves.dot(saving.asked_gpus, amount(bill) / saving.gpus, color, size=10 if only else 16)
        curves.key(f"{name}: {counted(bill.tiers, 'tier')}", color, dash)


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
        verdict = f"So {costs[0]} falls to {costs[1]}, and {powers[0]} to {powers[1]}."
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
