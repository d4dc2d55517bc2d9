"""A design's bill of materials. `floor.py` prices the switches and cables, and `data/designs.toml` the rest."""

from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache
from typing import TYPE_CHECKING

from aifabric_widgets import _data, catalog
from aifabric_widgets.models.cabling import _on_sale, _switch_prices, floor, media
from aifabric_widgets.models.cluster import Cluster
from aifabric_widgets.models.fabric import Fabric
from aifabric_widgets.models.network import wiring
from aifabric_widgets.models.training import _exchange_times

if TYPE_CHECKING:
    from aifabric_widgets.models.planning.design import Floor, Prices


def plan(cluster: Cluster, fabric: Fabric, choices: "Floor", prices: "Prices") -> floor.Plan:
    """Neither the GPU nor the routing moves a cable, so many designs share one plan."""
    servers = replace(_exchange_times.without_speeds(cluster), nic_gbps=cluster.nic_gbps)
    cabling = replace(fabric, routing="ecmp", queue_pairs=1, transport="roce")
    port_usd = _switch_prices.port_usd(fabric) if prices.port_usd is None else prices.port_usd
    shared = _plan(servers, cabling, choices, replace(prices, port_usd=port_usd, gpu_usd=None))
    return replace(shared, network=wiring.build(cluster, fabric))


def lines(planned: floor.Plan, prices: "Prices") -> tuple[floor.Line, ...]:
    cables = (line for line in planned.lines if line.medium)
    return (*_servers(planned.network.cluster, prices), *_switches(planned), *cables)


@lru_cache(maxsize=16)
def _plan(servers: Cluster, cabling: Fabric, choices: "Floor", prices: "Prices") -> floor.Plan:
    ends_usd = {
        name: medium.end_usd * factor
        for name, medium in media.sold_at(100).items()
        if (factor := prices.copper_factor if medium.copper else prices.optics_factor) is not None
    }
    return floor.plan(servers, cabling, **vars(choices), port_usd=prices.port_usd, prices_usd=ends_usd)


def _servers(cluster: Cluster, prices: "Prices") -> Iterator[floor.Line]:
    servers, nics = _data.figure("designs", "servers"), _data.figure("designs", "nics")
    gpu = catalog.gpu(cluster.gpu)
    gpu_usd = _first_given(prices.gpu_usd, gpu.price_usd, servers["unknown_gpu_usd"])
    gpu_w = gpu.power_w or servers["unknown_gpu_w"]
    yield floor.Line(
        group="servers",
        item=f"Server, {cluster.gpus_per_node} × {cluster.gpu}",
        count=cluster.nodes,
        cost_usd=cluster.gpus * gpu_usd,
        power_w=cluster.gpus * (gpu_w + servers["host_w"]),
    )
    count = cluster.nodes * cluster.nics_per_node
    nic = catalog.nic(cluster.nic) if cluster.nic else None
    of_400g = cluster.nic_gbps / _on_sale.PRICED_GBPS
    quoted_usd = None if prices.nic_usd is None else prices.nic_usd * of_400g
    yield floor.Line(
        group="nics",
        item=f"{nic or 'NIC'}, {cluster.nic_gbps:g}G",
        count=count,
        cost_usd=count * _first_given(quoted_usd, nic.price_usd if nic else None, nics["nic_usd"] * of_400g),
        power_w=count * _first_given(nic.power_w if nic else None, nics["nic_w"] * of_400g),
    )


def _first_given(*amounts: float | None) -> float:
    return next(each for each in amounts if each is not None)


def _switches(planned: floor.Plan) -> Iterator[floor.Line]:
    line = planned.lines[0]
    for group, tier in {"leaves": "Leaf", "spines": "Spine", "cores": "Core"}.items():
        if count := getattr(planned.network, group):
            share, item = count / line.count, line.item.replace("Switch", f"{tier} switch")
            yield floor.Line(
                group=group, item=item, count=count, cost_usd=share * line.cost_usd, power_w=share * line.power_w
            )
