"""Which cable or transceiver to buy for one link.

A link is one to eight *lanes* side by side. The rate of a lane, not of the link, sets how far a medium reaches. Of
those that reach and that the ports can take, the winner is the least in cost, power or latency.

Assumptions: a link takes its lanes' share of an eight-lane plug's watts, as in a twin-port transceiver or a breakout.
Prices go in proportion to the link's speed, and all are assumed. Left out: error correction, which delays every
medium alike; patch panels, which shorten reach; failures; and labour.

`data/media.toml` gives the source of each figure.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from types import MappingProxyType
from typing import Any

from aifabric_widgets import _amounts, _checks, _data, units
from aifabric_widgets.models.cabling import _on_sale, _quotes

__all__ = ["Choice", "Medium", "Offer", "choose", "sold_at"]

_LIGHT_M_PER_S = 299_792_458


@dataclass(frozen=True, kw_only=True)
class Medium(_data.Record):
    """A kind of cable or transceiver, at one lane rate."""

    family: str
    """ "passive copper", "active copper", "multimode" or "single-mode"."""
    made_of: str
    form_factor: str
    lane_gbps: int
    reach_m: float
    plug_w: float
    """At one end, for eight lanes."""
    end_s: float
    end_usd: float
    """For one end of a 400G link."""
    usd_per_m: float
    note: str = ""
    coherent: bool = False

    @property
    def copper(self) -> bool:
        return self.family.endswith("copper")

    @property
    def one_piece(self) -> bool:
        """Whether it is sold as a whole cable, and not as two transceivers and a fibre."""
        return self.copper or self.name == "AOC"

    @property
    def s_per_m(self) -> float:
        flight = _data.figure("cabling", "flight")
        return float(flight["copper_s_per_m"] if self.copper else flight["fibre_group_index"] / _LIGHT_M_PER_S)

    @property
    def diameter_m(self) -> float:
        return float(_data.figure("cabling", "bulk")["diameter_m"][0 if self.copper else 1])

    @property
    def kg_per_m(self) -> float:
        return float(_data.figure("cabling", "bulk")["kg_per_m"][0 if self.copper else 1])


@dataclass(frozen=True, kw_only=True)
class Offer:
    """One whole link of one medium: both ends, and what lies between."""

    medium: Medium
    cost_usd: float
    power_w: float
    latency_s: float
    obstacle: str
    """Why it cannot be used, or empty."""
    quote: str = ""
    """The buyer's own words that gave its price, or empty."""


@dataclass(frozen=True, kw_only=True)
class Choice:
    """Every medium on offer for one link, and which of them wins."""

    distance_m: float
    link_gbps: float
    lane_gbps: int
    priority: str
    offers: tuple[Offer, ...]
    """One for each medium that is sold at this lane rate."""

    @property
    def usable(self) -> tuple[Offer, ...]:
        """The best first. Cost, and then power, settle a tie."""
        usable = (offer for offer in self.offers if not offer.obstacle)
        return tuple(sorted(usable, key=lambda offer: (self._measure(offer), offer.cost_usd, offer.power_w)))

    @property
    def winner(self) -> Offer | None:
        """None if nothing reaches."""
        return next(iter(self.usable), None)

    @property
    def reasons(self) -> dict[str, str]:
        """Why each of the other media lost."""
        winner, reasons = self.winner, dict.fromkeys(_on_sale.names(), f"not sold at {self.lane_gbps}G a lane")
        for offer in self.offers:
            if offer is winner:
                del reasons[offer.medium.name]
            else:
                reasons[offer.medium.name] = offer.obstacle or self._margin(offer, winner or offer)
        return reasons

    def _measure(self, offer: Offer) -> float:
        return float(getattr(offer, _on_sale.MEASURES[self.priority]))

    def _margin(self, loser: Offer, winner: Offer) -> str:
        margins = {
            "cost": f"costs {_on_sale.price(loser.cost_usd - winner.cost_usd)} more",
            "power": f"draws {units.format_number(loser.power_w - winner.power_w)} W more",
            "latency": f"takes {units.format_time(loser.latency_s - winner.latency_s)} longer",
        }
        if self._measure(loser) > self._measure(winner):
            return margins[self.priority]
        if loser.cost_usd > winner.cost_usd:
            return f"ties, but {margins['cost']}"
        return f"ties, but {margins['power']}" if loser.power_w > winner.power_w else "ties, and is as good a choice"


def sold_at(lane_gbps: int) -> Mapping[str, Medium]:
    """The catalog for lanes of 25, 50, 100 or 200 Gb/s.

    >>> [sold_at(lane_gbps)["DAC"].reach_m for lane_gbps in (25, 50, 100, 200)]
    [5, 3, 2, 1]
    """
    return _catalog()[_on_sale.lane_rate(lane_gbps)]


def choose(
    distance_m: float,
    link_gbps: float = 400,
    lane_gbps: int | None = None,
    *,
    priority: str = "cost",
    ports: str = "standard",
    to_nic: bool = True,
    prices_usd: Mapping[str, float] | None = None,
    quotes: str = "",
) -> Choice:
    """Pick the cable or transceiver for one link.

    `distance_m` is the length of the cable. Unless `lane_gbps` is given, a link has four lanes if it can.

    >>> choice = choose(4, link_gbps=400)
    >>> choice.winner.medium.name, choice.reasons["DAC"], choice.reasons["AEC"]
    ('ACC', 'reaches only 2 m', 'costs $80 more')

    `priority` is "cost", "power" or "latency". `ports` are "standard"; or "linear", which can also drive LPO; or
    "co_packaged", which take nothing but CPO. A CPO link that goes `to_nic` has a DR transceiver at that end.
    `prices_usd` replaces the price of one end of a 400G link, for each medium that it names.

    `quotes` are prices as a vendor gives them: for a whole DAC, ACC, AEC or AOC, or else for one transceiver. One that
    names a length holds up to that length, and one that names a speed only at that speed. They outrank other prices.

    >>> choose(20, quotes="AOC, $250; SR, $120").winner.cost_usd
    250.0
    """
    distance_m = _checks.number("distance_m", distance_m, 0.01, 1e7)
    link_gbps = _checks.number(
        "link_gbps", link_gbps, _on_sale.LANE_RATES[0], _on_sale.MOST_LANES * _on_sale.LANE_RATES[-1]
    )
    lane_gbps = _on_sale.usual_lane_gbps(link_gbps) if lane_gbps is None else _on_sale.lane_rate(lane_gbps)
    priority, ports = (
        _checks.choice("priority", priority, _on_sale.MEASURES),
        _checks.choice("ports", ports, _on_sale.PORTS),
    )
    to_nic, prices, lanes = _checks.flag("to_nic", to_nic), _prices(prices_usd), _lanes(link_gbps, lane_gbps)
    media, quoted = sold_at(lane_gbps), _quotes.read(quotes)

    def offer(medium: Medium) -> Offer:
        ends = (medium, media["DR"] if to_nic and medium.name == "CPO" else medium)
        found = [_quotes.best(quoted, end.name, distance_m, link_gbps) for end in ends]
        ends_usd = sum(
            quote.usd if quote else prices.get(end.name, end.end_usd) * link_gbps / _on_sale.PRICED_GBPS
            for end, quote in zip(ends, found, strict=True)
        )
        return Offer(
            medium=medium,
            cost_usd=found[0].usd if found[0] and medium.one_piece else ends_usd + distance_m * medium.usd_per_m,
            power_w=sum(_end_w(end, link_gbps, lanes) for end in ends),
            latency_s=sum(end.end_s for end in ends) + distance_m * medium.s_per_m,
            obstacle=_obstacle(medium, distance_m, ports),
            quote="; ".join(dict.fromkeys(quote.words for quote in found if quote)),
        )

    offers = tuple(map(offer, media.values()))
    return Choice(distance_m=distance_m, link_gbps=link_gbps, lane_gbps=lane_gbps, priority=priority, offers=offers)


def _obstacle(medium: Medium, distance_m: float, ports: str) -> str:
    if distance_m > medium.reach_m:
        return f"reaches only {_amounts.length(medium.reach_m)}"
    if ports == "co_packaged":
        return "" if medium.name == "CPO" else "has nowhere to plug in"
    if medium.name == "CPO":
        return "needs a switch built with it"
    return "needs linear ports" if medium.name == "LPO" and ports != "linear" else ""


def _end_w(end: Medium, link_gbps: float, lanes: int) -> float:
    """A coherent plug sends one wavelength, so its watts follow the link's speed, however many lanes feed it."""
    whole_plug = _catalog().get(round(link_gbps / _on_sale.MOST_LANES), {}).get(end.name) if end.coherent else None
    return whole_plug.plug_w if whole_plug else end.plug_w * lanes / _on_sale.MOST_LANES


def _lanes(link_gbps: float, lane_gbps: int) -> int:
    if link_gbps / lane_gbps not in (1, 2, 4, 8):
        advice = (
            f"A link has 1, 2, 4 or 8 lanes, so lanes of {lane_gbps}G cannot make {link_gbps:g}G. "
            "Change the link's speed, or each lane's"
        )
        raise _checks.InputError(f"{advice} (lane_gbps).", plain=f"{advice}.")
    return int(link_gbps / lane_gbps)


def _prices(prices_usd: Mapping[str, float] | None) -> dict[str, float]:
    if prices_usd is None:
        return {}
    if not isinstance(prices_usd, Mapping):
        raise _checks.refusal("prices_usd", 'dollars by medium, such as {"DAC": 80}', prices_usd)
    named = {_checks.choice("Each name in prices_usd", name, _on_sale.names()): usd for name, usd in prices_usd.items()}
    return {name: _checks.number(f"The price of {name}", usd, 0, 1e6) for name, usd in named.items()}


@cache
def _catalog() -> dict[int, Mapping[str, Medium]]:
    by_rate: dict[int, dict[str, Medium]] = {rate: {} for rate in _on_sale.LANE_RATES}
    for row in _data.rows("media", "medium"):
        backed_at, columns = row.pop("backed_at"), ("lane_gbps", "reach_m", "plug_w")
        if "end_usd" not in row:
            row |= {"end_usd": _data.figure("fabrics", "unit_costs")["transceiver_usd"]}
            row["assumed"] += ("end_usd",)
        for cells in zip(*(row[name] for name in columns), strict=True):
            basis = row["basis"] if cells[0] in backed_at else "assumed"
            fields: dict[str, Any] = row | dict(zip(columns, cells, strict=True)) | {"basis": basis}
            by_rate[cells[0]][row["name"]] = Medium(**fields)
    return {rate: MappingProxyType(media) for rate, media in by_rate.items()}
