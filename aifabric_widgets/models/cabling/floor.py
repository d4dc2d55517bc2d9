"""From a floor plan to a bill: every cable's length, hence its medium, hence its cost and power.

    length = up to the tray + along the trays + down again + slack, rounded up to a length that is sold

A cable that stays in its rack needs no tray. `_racks.py` places the racks, `_bundles.py` counts like cables together,
and `media.py` chooses what each length is made of.

Assumptions: the sizes of racks and aisles in `data/cabling.toml`, and all prices. Each link is one cable, and every
port of a switch is paid for, in proportion to its speed. Left out: servers and their NICs, NVLink, the front end,
patch panels, spares, labour, and whether a rack's power or a tray's room suffices.
"""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from aifabric_widgets import _amounts, _checks, _data
from aifabric_widgets.models import _limits
from aifabric_widgets.models._arrays import Floats, Indices, rank_among_equals
from aifabric_widgets.models.cabling import _bundles, _on_sale, _racks, _switch_prices, media
from aifabric_widgets.models.cabling._bundles import Bundles
from aifabric_widgets.models.cabling._racks import KINDS, Hall
from aifabric_widgets.models.cabling.media import Medium
from aifabric_widgets.models.cluster import Cluster
from aifabric_widgets.models.fabric import Fabric
from aifabric_widgets.models.network import wiring

__all__ = ["Cable", "Line", "Plan", "plan"]

_STOCK_M = np.array(_racks.SIZES["stock_m"], np.float64)
_USUAL_SERVERS_PER_RACK = 4


@dataclass(frozen=True, kw_only=True)
class Line:
    """One line of the bill, with its totals. A cable's include the plugs or transceivers at both ends."""

    item: str
    count: int
    cost_usd: float
    power_w: float
    tier: int | None = None
    """0 for cables from servers, 1 from leaves and 2 from spines. The line of switches has none, and no medium."""
    medium: Medium | None = None
    length_m: float = 0
    group: str = "switches"
    """Or "copper" or "optics". A design's bill has "servers" and "nics" too, and "leaves", "spines" and "cores"."""
    quote: str = ""
    """The buyer's own words that gave its price, or empty."""


@dataclass(frozen=True, kw_only=True)
class Cable:
    """What to write on its labels. `start` is the end that is nearer the GPUs."""

    start_rack: str
    start: str
    end_rack: str
    end: str
    run_m: float
    """With slack."""
    length_m: float
    medium: str


@dataclass(frozen=True, kw_only=True)
class Plan:
    """A hall's racks and cables, and their bill."""

    network: wiring.Network = field(repr=False)
    servers_per_rack: int
    racks_per_row: int
    slack_m: float
    lane_gbps: int
    lines: tuple[Line, ...] = field(repr=False)
    """The switches, and then the cables by tier and length."""
    _hall: Hall = field(repr=False, compare=False)
    _bundles: Bundles = field(repr=False, compare=False)
    _line: Indices = field(repr=False, compare=False)
    """Each bundle's line in the bill."""

    @property
    def racks(self) -> int:
        return self._hall.row.size

    @property
    def cable_count(self) -> int:
        return sum(line.count for line in self.lines if line.medium)

    @property
    def cost_usd(self) -> float:
        """Of switches and cables together, as is `power_w`."""
        return sum(line.cost_usd for line in self.lines)

    @property
    def power_w(self) -> float:
        return sum(line.power_w for line in self.lines)

    @property
    def cable_cost_usd(self) -> float:
        return sum(line.cost_usd for line in self.lines if line.medium)

    @property
    def cable_power_w(self) -> float:
        return sum(line.power_w for line in self.lines if line.medium)

    @property
    def cable_weight_kg(self) -> float:
        return sum(line.count * line.length_m * line.medium.kg_per_m for line in self.lines if line.medium)

    def cables(self, rack: str) -> tuple[Cable, ...]:
        """Every cable that has an end in one rack, port by port. A switch's first ports face the GPUs.

        >>> first = plan(Cluster(nodes=32), Fabric("rail_optimized")).cables("A01")[0]
        >>> first.start, first.end_rack, first.end, first.length_m, first.medium
        ('server 0 NIC 0', 'A05', 'leaf 0 port 1', 7.0, 'AEC')
        """
        number, hall, links = self._hall.find(rack), self._hall, self.network.links
        size, nics = self.network.part, self.network.cluster.nics_per_node
        medium_of = {line.length_m: line.medium.name for line in self.lines if line.medium}
        cables = []
        for tier in range(size.tiers):
            lower, upper = links.lower[links.tier == tier], links.upper[links.tier == tier]
            box = lower if tier else lower // nics
            start, end = hall.rack_of[tier][box], hall.rack_of[tier + 1][upper]
            here = np.flatnonzero((start == number) | (end == number))
            if not here.size:
                continue
            height_m = hall.switch_port_m[start[here]] if tier else hall.server_port_m[box[here]]
            run_m = hall.run_m(start[here], height_m, end[here]) + self.slack_m
            lower_port = _port_numbers(lower, here) + (0, size.leaf_down_ports, size.leaves_per_pod)[tier]
            upper_port = _port_numbers(upper, here)
            for link, its_run_m, length_m in zip(here, run_m.tolist(), _sold_m(run_m).tolist(), strict=True):
                nic = "" if tier else f" NIC {lower[link] % nics}"
                port = f" port {lower_port[link]}" if tier or self.network._planes > 1 else ""
                cables.append(
                    Cable(
                        start_rack=hall.name(start[link]),
                        start=f"{KINDS[tier]} {box[link]}{nic}{port}",
                        end_rack=hall.name(end[link]),
                        end=f"{KINDS[tier + 1]} {upper[link]} port {upper_port[link]}",
                        run_m=round(its_run_m, 6),
                        length_m=length_m,
                        medium=medium_of[length_m],
                    )
                )
        return tuple(cables)


def plan(
    cluster: Cluster,
    fabric: Fabric,
    *,
    servers_per_rack: int | None = None,
    racks_per_row: int | None = None,
    slack_m: float = 0.5,
    lane_gbps: int | None = None,
    priority: str = "cost",
    ports: str = "standard",
    prices_usd: Mapping[str, float] | None = None,
    port_usd: float | None = None,
    quotes: str = "",
) -> Plan:
    """Stand a cluster in a hall, cable it, and price the switches and cables.

    >>> floor = plan(Cluster(nodes=128), Fabric("top_of_rack"))
    >>> floor.racks, floor.cable_count, floor.lines[1].item
    (33, 2048, 'DAC, 1.5 m, server to leaf')

    A rack holds four servers, or one NVLink domain if that is more, unless `servers_per_rack` says otherwise.
    `racks_per_row` counts racks of servers, and by default makes the hall roughly square. `port_usd` is for 400G of a
    switch, and by default is a quarter more for InfiniBand, Ultra Ethernet or any routing that watches the load.
    `lane_gbps`, `priority`, `ports`, `prices_usd` and `quotes` are those of `media.choose`.
    """
    network = wiring.build(cluster, fabric)
    if servers_per_rack is None:
        in_a_domain = math.ceil(cluster.nodes / cluster.domains)
        servers_per_rack = min(max(_USUAL_SERVERS_PER_RACK, in_a_domain), _limits.SERVERS_PER_RACK)
    servers_per_rack = _checks.count("servers_per_rack", servers_per_rack, 1, _limits.SERVERS_PER_RACK)
    if racks_per_row is None:
        racks_per_row = _racks.squarish_row(cluster.nodes / servers_per_rack)
    racks_per_row = _checks.count("racks_per_row", racks_per_row, 1, 1024)
    slack_m = _checks.number("slack_m", slack_m, 0, 100)
    link_gbps = _link_gbps(network)
    if lane_gbps is None:
        # A port that is split among planes keeps its lanes, for as long as each part can have one.
        lane_gbps = _on_sale.usual_lane_gbps(min(cluster.nic_gbps, 4 * link_gbps))
    lane_gbps, lines = _on_sale.lane_rate(lane_gbps), [_switches(network, port_usd)]

    hall = _racks.lay_out(network, servers_per_rack, racks_per_row)
    bundles = _bundles.gather(network, hall)
    kind = bundles.tier * _STOCK_M.size + _stock(bundles.run_m + slack_m)
    counts = np.bincount(kind, bundles.count)
    buying: dict[str, Any] = {"priority": priority, "ports": ports, "prices_usd": prices_usd, "quotes": quotes}
    for each in np.flatnonzero(counts):
        tier, length_m, count = int(each // _STOCK_M.size), float(_STOCK_M[each % _STOCK_M.size]), int(counts[each])
        choice = media.choose(length_m, link_gbps, lane_gbps, to_nic=not tier, **buying)
        lines.append(_cables(choice, tier, count))
    return Plan(
        network=network,
        servers_per_rack=servers_per_rack,
        racks_per_row=racks_per_row,
        slack_m=slack_m,
        lane_gbps=lane_gbps,
        lines=tuple(lines),
        _hall=hall,
        _bundles=bundles,
        _line=np.cumsum(counts > 0)[kind],
    )


def _link_gbps(network: wiring.Network) -> float:
    if network.link_gbps in _on_sale.LINK_RATES:
        return network.link_gbps
    *slower, fastest = _on_sale.LINK_RATES
    name = "nic_gbps" if network._planes == 1 else "nic_gbps / planes"
    speeds = f"{', '.join(map(str, slower))} or {fastest}"
    raise _checks.InputError(
        f"{name} must be a speed at which cables are sold ({speeds}), not {network.link_gbps:g}.",
        plain=f"No cable is sold at {network.link_gbps:g}G. Links run at {speeds} Gb/s.",
    )


def _switches(network: wiring.Network, port_usd: float | None) -> Line:
    usual, radix, gbps = _data.figure("fabrics", "unit_costs"), network.fabric.radix, network.cluster.nic_gbps
    port_usd = _checks.number(
        "port_usd", _switch_prices.port_usd(network.fabric) if port_usd is None else port_usd, 0, 1e6
    )
    ports = network.switches * radix * gbps / _on_sale.PRICED_GBPS
    item = f"Switch, {radix} × {gbps:g}G"
    return Line(item=item, count=network.switches, cost_usd=ports * port_usd, power_w=ports * usual["port_w"])


def _cables(choice: media.Choice, tier: int, count: int) -> Line:
    length, ends = _amounts.length(choice.distance_m), f"{KINDS[tier]} to {KINDS[tier + 1]}"
    if not (offer := choice.winner):
        # Every length that is sold is within FR's reach, so only co-packaged ports can be left with nothing.
        raise _checks.InputError(
            f"Nothing can make the {length} cables from {ends}. These ports take only CPO: {choice.reasons['CPO']}."
        )
    return Line(
        item=f"{offer.medium.name}, {length}, {ends}",
        count=count,
        cost_usd=count * offer.cost_usd,
        power_w=count * offer.power_w,
        group="copper" if offer.medium.copper else "optics",
        tier=tier,
        medium=offer.medium,
        length_m=choice.distance_m,
        quote=offer.quote,
    )


def _stock(run_m: Floats) -> Indices:
    """The shortest length sold that is long enough, as an index."""
    if run_m.max() > _STOCK_M[-1]:
        fault = (
            f"This floor needs a cable of {_amounts.length(run_m.max())}, and one hall may need at most "
            f"{_amounts.length(_STOCK_M[-1])}."
        )
        raise _checks.InputError(
            f"{fault} Make it squarer with racks_per_row, or raise servers_per_rack.",
            plain=f"{fault} Change the number of racks in a row, or put more servers in a rack.",
        )
    return np.searchsorted(_STOCK_M, run_m - 1e-9)


def _sold_m(run_m: Floats) -> Floats:
    return _STOCK_M[_stock(run_m)]


def _port_numbers(box: Indices, wanted: Indices) -> Indices:
    """For each wanted link, 1 if it is its box's first, 2 if its second, and so on. Others may be left at 0."""
    links, ports = np.flatnonzero(np.isin(box, box[wanted])), np.zeros(box.size, np.intp)
    ports[links] = rank_among_equals(box[links]) + 1
    return ports
