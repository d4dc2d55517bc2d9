"""Switch counts, hash collisions, failures and rail-only savings against the published ones."""

import statistics
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import Any

from aifabric_widgets import _data
from aifabric_widgets._validation.row import Comparison, Row, Score
from aifabric_widgets.models import (
    Cluster,
    Fabric,
    collisions,
    dragonfly,
    loads,
    outage,
    rail_cost,
    routing,
    topology,
    wiring,
)

_SEEDS = range(40)


@dataclass(frozen=True, kw_only=True)
class _Counts(Row):
    """Whole numbers, which must all be exact."""

    published: tuple[int, ...]
    model: tuple[int, ...]

    @property
    def holds(self) -> bool:
        return self.model == self.published

    @property
    def no_worse_than_known(self) -> bool:
        return self.holds

    def figures(self) -> tuple[str, str, str, str]:
        published, model = (" / ".join(map(str, counts)) for counts in (self.published, self.model))
        return published, "the same" if self.holds else model, "", "exact"


def superpods() -> Iterator[Row]:
    h100, b300 = _data.figure("fabrics", "superpod_h100"), _data.figure("fabrics", "superpod_b300")
    columns = ("leaves", "spines", "cores", "leaf_spine_links", "spine_core_links")
    for gpus, managers, host_links, *counts in _table("superpod_h100", "gpus", "managers", "host_links", *columns):
        size = topology.clos_size(gpus + managers, h100["radix"])
        yield _Counts(
            name=f"{gpus:,} H100s",
            published=(*counts[:3], host_links + sum(counts[3:])),
            model=(size.leaves, size.spines, size.cores, size.links),
            # The rule for rounding up the spines was read from this table.
            calibration=True,
        )
    for gpus, leaves, spines, uplinks in _table("superpod_b300", "gpus", "leaves", "spines", "leaf_spine_links"):
        size = topology.clos_size(gpus, b300["radix"])
        yield _Counts(
            name=f"{gpus:,} B300s",
            published=(leaves, spines, 0, gpus + uplinks),
            model=(size.leaves, size.spines, size.cores, size.links),
            calibration=False,
        )


def other_networks() -> Iterator[Row]:
    def row(name: str, published: Iterable[int], *model: int) -> Row:
        return _Counts(name=name, published=tuple(published), model=model, calibration=False)

    for radix, hosts, *counts in _table("fat_tree", "radix", "hosts", "switches", "links"):
        size = topology.clos_size(hosts, radix)
        yield row(f"Fat-tree of {hosts:,} hosts: switches / links", counts, size.switches, size.links)
    for radix, hosts, groups in _table("dragonfly", "radix", "hosts", "groups"):
        yield row(f"Dragonfly of {hosts:,} hosts: groups", [groups], dragonfly.dragonfly_size(hosts, radix).groups)

    radix = _data.figure("fabrics", "deepseek_networks")["radix"]
    for name, endpoints, *counts in _table("deepseek_networks", "network", "endpoints", "switches", "links"):
        if name == "eight planes":
            network = wiring.build(Cluster(nodes=endpoints // 8), Fabric("rail_only", radix=radix))
            switches, links = network.switches, network.link_count
        else:
            whole = (dragonfly.dragonfly_size if name == "dragonfly" else topology.clos_size)(endpoints, radix)
            switches, links = whole.switches, whole.links
        yield row(f"DeepSeek, {name}: switches / links between them", counts, switches, links - endpoints)

    hpn = _data.figure("fabrics", "hpn_segment")
    planes = Fabric("multi_plane", radix=hpn["radix"], planes=hpn["planes"])
    yield row(
        "Alibaba, one segment: leaves", [hpn["leaves"]], wiring.build(Cluster(nodes=hpn["gpus"] // 8), planes).leaves
    )


def hashing() -> Iterator[Row]:
    meta, other = _data.figure("fabrics", "meta_imbalance"), _data.figure("fabrics", "collisions")
    network = _leaf_spine(2 * meta["links"] ** 2, 2 * meta["links"], queue_pairs=meta["flows"] // 8)
    imbalance = statistics.fmean(_imbalance(network, seed) for seed in _SEEDS)
    yield Score(
        name="1,000 flows on 16 links: busiest over mean, as Meta published",
        value=imbalance,
        format="{:.2f}".format,
        at_least=meta["above"],
        calibration=False,
    )
    yield _near("The same, simulated", other["imbalance_of_1000_on_16"], imbalance, 0.02, "{:.2f}".format)
    for links, used, busiest in _table("collisions", "links", "used_share", "busiest"):
        odds = collisions.odds(links, links)
        yield _near(f"{links} flows on {links} links: links used", used, odds.used_share, 0.0005)
        yield _near(f"{links} flows on {links} links: on the busiest", busiest, odds.busiest, 0.01, "{:.2f}".format)

    network = _leaf_spine(1024, 64)
    shares = [loads.route_pattern("random", 1, network, seed=seed).rates_gbps / network.link_gbps for seed in _SEEDS]
    for name, of_flows in (("mean", statistics.fmean), ("slowest", min)):
        share = statistics.fmean(of_flows(each) for each in shares)
        yield _near(f"1,024 random flows, two tiers: the {name} flow", other[f"{name}_share_of_1024"], share, 0.01)
    network = _leaf_spine(27_648, 48)
    lost = 1 - loads.route_pattern("random", 1, network).rates_gbps.mean() / network.link_gbps
    yield _near("27,648 random flows, three tiers: bandwidth lost", other["lost_share_of_27648"], lost, 0.005)


def dead_spine() -> Iterator[Row]:
    for how, lost in (("spray", 1 / 8), ("static", 1 / 2)):
        example = outage.lose(dead_spines=1, routing=how).example
        slowest = example.rates_gbps.min() / example.network.link_gbps
        yield _near(f"Rate that the slowest flow loses, {how}", lost, 1 - slowest, 0.0005)
    hashed = outage.lose(dead_spines=1, routing="ecmp")
    before, after = _data.figure("fabrics", "collisions")["slowest_share_on_8_and_7"]
    yield _near("The slowest hashed flow, before", before, hashed.before["ecmp"].slowest_share, 0.005)
    yield _near("The slowest hashed flow, after", after, hashed.after["ecmp"].slowest_share, 0.005)


def rail_only() -> Iterator[Row]:
    """The domain size was inferred from these counts, and the prices were checked only against these savings."""
    paper, savings = _data.figure("fabrics", "rail_only"), []
    for gpus, radix, *counts in _table("rail_only", "gpus", "radix", "switches", "transceivers"):
        savings.append(rail_cost.compare(gpus, radix, paper["nvlink_domain"]))
        bill = savings[-1].rail_only
        name = f"{gpus:,} GPUs, radix {radix}: switches / transceivers"
        yield _Counts(name=name, published=tuple(counts), model=(bill.switches, bill.transceivers), calibration=True)
    for kind in ("cost", "power"):
        shares = [getattr(saving, f"{kind}_share") for saving in savings]
        for end, published, model in zip(
            ("least", "most"), paper[f"{kind}_share"], (min(shares), max(shares)), strict=True
        ):
            # The paper prints whole percent.
            yield _near(f"The {end} {kind} saved", published, model, 0.006, calibration=True)


SECTIONS: dict[str, Callable[[], Iterable[Row]]] = {
    "Fabrics: NVIDIA's SuperPODs, as leaves / spines / cores / links": superpods,
    "Fabrics: other published networks": other_networks,
    "Hash collisions (only the first row is published; the rest are from a separate simulation)": hashing,
    "One spine of eight lost (against arithmetic and a separate simulation; none is published)": dead_spine,
    "Rail-only networks": rail_only,
}


def _table(name: str, *columns: str) -> Iterator[tuple[Any, ...]]:
    return zip(*(_data.figure("fabrics", name)[column] for column in columns), strict=True)


def _leaf_spine(gpus: int, radix: int, queue_pairs: int = 1) -> wiring.Network:
    fabric = Fabric("top_of_rack", radix=radix, queue_pairs=queue_pairs)
    return wiring.build(Cluster(nodes=gpus, gpus_per_node=1), fabric)


def _imbalance(network: wiring.Network, seed: int) -> float:
    """Eight GPUs of the first leaf send to the second."""
    size = network.part
    routed = routing.route(network, range(8), range(size.leaf_down_ports, size.leaf_down_ports + 8), 1, seed=seed)
    uplinks = routed.link_bytes[network.links.tier == 1, 0][: size.leaf_uplinks]
    return float(uplinks.max() / uplinks.mean())


def _near(
    name: str,
    published: float,
    model: float,
    within: float,
    format: Callable[[float], str] = "{:.1%}".format,
    calibration: bool = False,
) -> Row:
    return Comparison(
        name=name,
        published=published,
        model=model,
        format=format,
        tolerance=within / published,
        calibration=calibration,
    )
