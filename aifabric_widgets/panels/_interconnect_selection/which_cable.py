import math
from typing import Any

from aifabric_widgets import units
from aifabric_widgets._amounts import dollars, watts
from aifabric_widgets.models import media
from aifabric_widgets.models.cabling import _on_sale
from aifabric_widgets.models.cabling.media import Choice, Offer
from aifabric_widgets.panels._interconnect_selection.shared import COLORS, buyer_controls, metres, prices
from aifabric_widgets.ui import Diagram, Panel, Readout, Stat, call, controls

_DISTANCES_M = [0.5, 1, 1.5, 2, 2.5, 3, 5, 7, 10, 30, 50, 100, 300, 500, 1000, 2000, 1e4, 4e4, 8e4, 1.5e5]
_SHORTEST_M, _LONGEST_M = 0.3, 2e5
_LEFT, _RIGHT, _TOP, _ROW = 46, 400, 22, 21.5
_COLUMNS = {"cost": 470, "power": 535, "latency": 608}
_VERDICT = 628
_COST, _POWER = "Cost (assumed)", "Power, both ends"


def which_cable(**start: Any) -> Panel:
    """Which cable?"""
    return Panel(
        "Which cable?",
        controls={
            "distance_m": controls.steps("Length", _DISTANCES_M, 1.5, metres, any_value=True),
            "link_gbps": controls.steps("Link", [100, 200, 400, 800, 1600], 400, units.format_gbps),
            "lane_gbps": controls.steps("Each lane", _on_sale.LANE_RATES, 100, units.format_gbps),
            **buyer_controls(),
        },
        more=["copper_prices", "optics_prices"],
        scenarios={
            "Across the hall": {"distance_m": 100},
            "1.6T in a rack": {"distance_m": 1, "link_gbps": 1600, "lane_gbps": 200},
            "Short of power": {"distance_m": 30, "link_gbps": 800, "priority": "power", "ports": "linear"},
            "To another city": {"distance_m": 1.5e5},
        },
        model=lambda copper_prices, optics_prices, **choices: call(
            media.choose, **choices, **prices(copper_prices, optics_prices)
        ),
        canvases=[Diagram("")],
        draw=_draw,
        readout=readout,
        start=start,
    )


def _x(length_m: float) -> float:
    return _LEFT + (_RIGHT - _LEFT) * math.log(length_m / _SHORTEST_M) / math.log(_LONGEST_M / _SHORTEST_M)


def _draw(choice: Choice, chart: Diagram) -> None:
    bottom, offers = _TOP + _ROW * len(_on_sale.names()), {offer.medium.name: offer for offer in choice.offers}
    winner, reasons = choice.winner, choice.reasons
    for length_m in (10.0**power for power in range(6)):
        chart.box(_x(length_m) - 0.5, _x(length_m) + 0.5, _TOP, bottom, "grid", behind=True)
        chart.text(_x(length_m), bottom + 10, metres(length_m), "muted", size="small")
    for measure, right in _COLUMNS.items():
        deciding = measure == choice.priority
        chart.text(right, 10, measure.title(), "ink" if deciding else "muted", align="right", bold=deciding)
    chart.text(_VERDICT, 10, "Verdict", "muted", align="left")

    for row, name in enumerate(_on_sale.names()):
        y, offer = _TOP + _ROW * (row + 0.5), offers.get(name)
        won, ink = name not in reasons, "ink" if offer and not offer.obstacle else "muted"
        if won:
            edges = 3, chart.width - 3, y - _ROW / 2, y + _ROW / 2
            chart.box(*edges, "paper", alpha=0, outline="ink", width=1.5, pin=True)
        chart.text(8, y, name, ink, align="left", bold=ink == "ink")
        chart.text(_VERDICT, y, reasons.get(name, f"wins on {choice.priority}"), ink, align="left", bold=won)
        if offer:
            _draw_offer(chart, y, offer, ink, bold=offer is winner, reaches=offer.medium.reach_m >= choice.distance_m)

    x = _x(choice.distance_m)
    chart.line([x, x], [_TOP - 3, bottom], "bottleneck", width=2, pin=True)
    chart.text(x, 10, metres(choice.distance_m), "bottleneck", bold=True)
    for family, color in COLORS.items():
        chart.key(family, color)


def _draw_offer(chart: Diagram, y: float, offer: Offer, ink: str, *, bold: bool, reaches: bool) -> None:
    medium, end = offer.medium, _x(offer.medium.reach_m)
    tip = f"{medium.made_of}: up to {metres(medium.reach_m)}. Plug: {medium.form_factor}. Basis: {medium.basis}."
    strength = 0.3 if offer.obstacle else 0.9
    chart.box(_LEFT, end, y - 6, y + 6, COLORS[medium.family], alpha=strength, tip=tip, behind=True)
    chart.dot(end, y, COLORS[medium.family], size=9, hollow=not reaches, tip=tip)
    if reaches:
        figures = [dollars(offer.cost_usd), watts(offer.power_w), units.format_time(offer.latency_s)]
        chart.text(list(_COLUMNS.values()), y, figures, ink, align="right", bold=bold)


def readout(choice: Choice) -> Readout:
    lanes = round(choice.link_gbps / choice.lane_gbps)
    link = f"{metres(choice.distance_m)} with {lanes} × {choice.lane_gbps}G"
    if not (winner := choice.winner):
        furthest = max((offer.medium for offer in choice.offers), key=lambda medium: medium.reach_m)
        why = f"The furthest is {furthest.name}, at {metres(furthest.reach_m)}, so the link needs equipment on the way"
        if furthest.reach_m >= choice.distance_m:
            why = f"These ports take only CPO: {choice.reasons['CPO']}"
        stats = [Stat("Buy", "Nothing"), *(Stat(label, "–") for label in (_COST, _POWER, "Latency"))]
        return Readout(stats, f"Nothing reaches {link}. {why}.")

    sentence = f"{winner.medium.name} wins on {choice.priority} for {link}."
    if better := [offer for offer in choice.offers if choice._measure(offer) < choice._measure(winner)]:
        nearest = max(better, key=lambda offer: (offer.medium.reach_m, -choice._measure(offer)))
        sentence += f" {nearest.medium.name} would beat it, but {nearest.obstacle}."
    if len(choice.usable) > 1:
        second = choice.usable[1].medium.name
        sentence += f" Next comes {second}, which {choice.reasons[second]}."
    return Readout(
        [
            Stat("Buy", winner.medium.name),
            Stat(_COST, winner.cost_usd, dollars),
            Stat(_POWER, winner.power_w, watts),
            Stat("Latency", winner.latency_s, units.format_time),
        ],
        sentence,
    )
