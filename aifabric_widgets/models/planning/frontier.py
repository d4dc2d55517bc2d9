"""Many designs for one job: which are worth considering, and what to change in the one that you have.

A design is on the *frontier* if no other is both cheaper and quicker. A change is worth its price if it adds more
speed than cost, each as a share of the whole: that is, if it lowers cost x time.

Assumptions: the job keeps its batch and the layout of one copy, so more servers mean more copies. A changed design is
priced as if bought new. Designs that cannot be built, or do not fit in memory, are passed over.
"""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from itertools import product
from typing import Any

from aifabric_widgets import _checks, catalog
from aifabric_widgets.models.cluster import Cluster
from aifabric_widgets.models.communication import _patterns, traffic
from aifabric_widgets.models.fabric import WIRINGS
from aifabric_widgets.models.job import Job
from aifabric_widgets.models.planning import design as designs
from aifabric_widgets.models.planning.design import Design, Evaluation

__all__ = ["Advice", "Point", "Search", "Upgrade", "advise", "search"]

_GPUS = ("A100", "H100", "H200", "B200")
_SCALES = (0.5, 1, 2)
_NICS_GBPS = (100, 200, 400, 800)
_RATIOS = (1, 3, 7)
_ROUTINGS: tuple[dict[str, Any], ...] = (
    {"routing": "ecmp", "queue_pairs": 1},
    {"routing": "ecmp", "queue_pairs": 16},
    {"routing": "adaptive", "queue_pairs": 1},
)
# A gain smaller than this is one lucky hash.
_LEAST_GAIN = 0.001
# A search routes the job about a hundred times.
_MOST_FLOWS = 800_000


@dataclass(frozen=True, kw_only=True)
class Point:
    """One design's cost and time."""

    design: Design = field(repr=False)
    cost_usd: float
    training_s: float


@dataclass(frozen=True, kw_only=True)
class Search:
    """The designs that a search could build, and how many it could not."""

    points: tuple[Point, ...] = field(repr=False)
    passed_over: int

    @property
    def frontier(self) -> tuple[Point, ...]:
        """From the cheapest to the quickest."""
        kept: list[Point] = []
        for point in sorted(self.points, key=lambda each: (each.cost_usd, each.training_s)):
            if not kept or point.training_s < kept[-1].training_s:
                kept.append(point)
        return tuple(kept)


@dataclass(frozen=True, kw_only=True)
class Upgrade:
    """One change to a design: the speed that it gains, and the cost that it adds."""

    name: str
    point: Point
    speed_gained: float
    cost_added: float

    @property
    def worth(self) -> float:
        """Work for each dollar, where the present design has 1."""
        return (1 + self.speed_gained) / (1 + self.cost_added)


@dataclass(frozen=True, kw_only=True)
class Advice:
    """A design, and the single changes that were tried on it."""

    present: Evaluation
    upgrades: tuple[Upgrade, ...]

    @property
    def best(self) -> Upgrade | None:
        """Of those that speed the job up, the one that gives the most work for each dollar."""
        faster = [each for each in self.upgrades if each.speed_gained > _LEAST_GAIN]
        return max(faster, key=lambda each: each.worth, default=None)


def search(design: Design, progress: Callable[[int, int], None] | None = None) -> Search:
    """The job on four GPUs, at three sizes, with four NIC speeds, every wiring, three ratios and three routings.

    `progress` is told how many of how many are done. A job whose search would take minutes is refused.
    """
    gpus = dict.fromkeys([*_GPUS, _checks.instance("design", design, Design).cluster.gpu])
    _check_size(design.job)
    # The choices that move cables come first, so that neighbours in this list share a floor plan.
    grid = list(product(_SCALES, WIRINGS, _RATIOS, _NICS_GBPS, _ROUTINGS, gpus))
    points = []
    for done, (scale, wiring, ratio, nic_gbps, routing, gpu) in enumerate(grid, start=1):
        changes = {"scale": scale, "wiring": wiring, "oversubscription": ratio, "nic_gbps": nic_gbps, "gpu": gpu}
        if point := _tried(design, changes | routing):
            points.append(point)
        if progress:
            progress(done, len(grid))
    return Search(points=tuple(points), passed_over=len(grid) - len(points))


def advise(design: Design) -> Advice:
    """Try one change at a time.

    >>> from aifabric_widgets.models import Fabric, Job
    >>> layout = Job("Llama 3 70B", tensor=8, pipeline=2, data=64)
    >>> advise(Design(job=layout, cluster=Cluster(nodes=128), fabric=Fabric("top_of_rack"))).best.name
    'Adaptive routing'
    """
    present = designs.evaluate(design)
    if not present.cost_usd:
        raise _checks.InputError("This design's prices are all 0, so no change can be weighed against its cost.")
    upgrades = (
        Upgrade(
            name=name,
            point=point,
            speed_gained=present.training_s / point.training_s - 1,
            cost_added=point.cost_usd / present.cost_usd - 1,
        )
        for name, changes in _single_changes(design)
        if (point := _tried(design, changes))
    )
    return Advice(present=present, upgrades=tuple(upgrades))


def _check_size(job: Job) -> None:
    flows = job.gpus * sum(_patterns.peers(each.collective, each.gpus) for each in traffic.exchanges(job))
    if flows > _MOST_FLOWS:
        smaller = "fewer GPUs, or a smaller group of experts" if job.expert > 1 else "fewer GPUs"
        raise _checks.InputError(
            f"A search can route a job of at most {_MOST_FLOWS:,} flows, and this one makes {flows:,}. "
            f"Search with {smaller}, or try one change at a time."
        )


def _single_changes(design: Design) -> Iterator[tuple[str, dict[str, Any]]]:
    cluster, fabric = design.cluster, design.fabric
    if fabric.routing == "ecmp" and fabric.queue_pairs < 16:
        yield "16 queue pairs", {"queue_pairs": 16}
    if fabric.routing in ("ecmp", "static"):
        yield "Adaptive routing", {"routing": "adaptive", "queue_pairs": 1}
    if fabric.wiring == "top_of_rack":
        yield "Rail-optimized", {"wiring": "rail_optimized"}
    if max(fabric.oversubscription, fabric.core_oversubscription) > 1:
        yield "Non-blocking", {"oversubscription": 1, "core_oversubscription": 1}
    if cluster.nic_gbps < _NICS_GBPS[-1]:
        yield f"{2 * cluster.nic_gbps:g}G NICs", {"nic_gbps": 2 * cluster.nic_gbps}
    if newer := catalog.gpu(cluster.gpu).successor:
        yield f"{newer}s", {"gpu": newer}
    yield "Twice the servers", {"scale": 2}


def _tried(design: Design, changes: dict[str, Any]) -> Point | None:
    try:
        result = designs.evaluate(_changed(design, **changes))
    except _checks.InputError:
        return None
    if not result.step.memory.fits:
        return None
    return Point(design=result.design, cost_usd=result.cost_usd, training_s=result.training_s)


def _changed(
    design: Design,
    *,
    scale: float = 1,
    gpu: str | catalog.Gpu | None = None,
    nic_gbps: float | None = None,
    **fabric: Any,
) -> Design:
    cluster, prices = design.cluster, design.prices
    if gpu not in (None, cluster.gpu):
        # A price that was given for one GPU says nothing about another.
        usual, prices = Cluster(gpu or ""), replace(prices, gpu_usd=None)
        nics = math.ceil(usual.gpus_per_node * cluster.nics_per_node / cluster.gpus_per_node)
        cluster = replace(
            cluster,
            gpu=usual.gpu,
            nodes=math.ceil(cluster.gpus / usual.gpus_per_node),
            gpus_per_node=usual.gpus_per_node,
            nics_per_node=nics,
            nvlink_domain=None,
        )
    return replace(
        design,
        job=replace(design.job, data=_checks.count("data", design.job.data * scale, 1, 2**20)),
        cluster=replace(
            cluster,
            nodes=_checks.count("nodes", cluster.nodes * scale, 1, 2**20),
            nic_gbps=nic_gbps or cluster.nic_gbps,
        ),
        fabric=replace(design.fabric, **fabric),
        prices=prices,
    )
