"""Whether PFC can deadlock on a set of routes.

A packet holds its place in one link's buffer until the next link has room. So each turn that a route makes is a
dependency of one buffer on another. If the dependencies form a cycle, and its buffers all fill, each waits for the
next for ever. With no cycle that cannot happen (Dally and Seitz, 1987).

Routes that go up and then down never form one. A detour that comes down to a leaf and goes up again can (Hu et al.,
Tagger, CoNEXT 2017). Left out: whether traffic really fills the cycle. A cycle is a risk, not a certainty.
"""

import itertools
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass

import networkx as nx

from aifabric_widgets import _checks
from aifabric_widgets.models.penalty import Penalty

__all__ = ["Routing", "dependencies", "find_cycle", "leaf_spine"]

_DETOURS = ("any_leaf", "one_leaf", "second_priority", "none")
_SPINES = ("S1", "S2")
_MOST_FAILURES = 3
_MOST_TURNS = 100_000
_SECOND_PRIORITY = "'"

Route = tuple[str, ...]
Link = tuple[Hashable, Hashable]


@dataclass(frozen=True, kw_only=True)
class Routing:
    """The routes of a small fabric, and any cycle in which their buffers wait for each other."""

    leaves: tuple[str, ...]
    spines: tuple[str, ...]
    failed: tuple[tuple[str, str], ...]
    detours: str
    routes: tuple[Route, ...]
    """A mark after a switch's name means that the packet is in the second priority there."""
    cut_off: tuple[tuple[str, str], ...]
    """The pairs of leaves with no route."""
    cycle: tuple[Link, ...]

    @property
    def penalty(self) -> Penalty:
        """The worst that these routes allow. It leaves out the bandwidth of the failed links."""
        return Penalty(bandwidth_share=0 if self.cycle or self.cut_off else 1)


def dependencies(routes: Iterable[Sequence[Hashable]]) -> nx.DiGraph:
    """A node for each link, as (from, to), and an edge to each link that it waits for. A route lists its switches."""
    graph = nx.DiGraph()
    turns = 0
    for route in routes if isinstance(routes, Iterable) and not isinstance(routes, str) else [None]:
        if not isinstance(route, list | tuple) or not all(isinstance(switch, str | int) for switch in route):
            raise _checks.InputError('routes must be lists of switches, such as [["L1", "S1", "L2"]].')
        turns += len(route) + 1
        if turns > _MOST_TURNS:
            raise _checks.InputError(f"routes must be at most {_MOST_TURNS:,} switches long, all together.")
        nx.add_path(graph, itertools.pairwise(route))
    return graph


def find_cycle(routes: Iterable[Sequence[Hashable]]) -> tuple[Link, ...]:
    """The links of one cycle, or nothing if PFC cannot deadlock.

    >>> find_cycle([("A", "B", "C"), ("B", "C", "A"), ("C", "A", "B")])
    (('A', 'B'), ('B', 'C'), ('C', 'A'))
    """
    graph = dependencies(routes)
    if nx.is_directed_acyclic_graph(graph):
        return ()
    return tuple(edge[0] for edge in nx.find_cycle(graph))


def leaf_spine(
    leaves: int = 4, failed_links: int = 0, detours: str = "any_leaf", *, failing: Sequence[str | None] = ()
) -> Routing:
    """Every shortest route between the leaves of a fabric with two spines.

    >>> bool(leaf_spine(failed_links=1).cycle), bool(leaf_spine(failed_links=2).cycle)
    (False, True)

    Links fail from the two ends inwards, on alternate spines, unless `failing` names the first, second or third to
    fail, as in "L2-S1". Leaves that then share no spine need a detour, through "any_leaf" that has both, or "one_leaf"
    only, or any but in a "second_priority"; or there is "none".
    """
    names = tuple(f"L{index + 1}" for index in range(_checks.count("leaves", leaves, 4, 8)))
    failed = _failed(names, _checks.count("failed_links", failed_links, 0, _MOST_FAILURES), failing)
    detours = _checks.choice("detours", detours, _DETOURS)
    fabric = nx.Graph(link for link in itertools.product(names, _SPINES) if link not in failed)

    routes: list[Route] = []
    cut_off = []
    for source, destination in itertools.permutations(names, 2):
        joined = source in fabric and destination in fabric
        shortest = sorted(map(tuple, nx.all_shortest_paths(fabric, source, destination))) if joined else []
        allowed = shortest if shortest and len(shortest[0]) == 3 else _allowed_detours(shortest, detours)
        routes += allowed
        if not allowed and source < destination:
            cut_off.append((source, destination))
    return Routing(
        leaves=names,
        spines=_SPINES,
        failed=failed,
        detours=detours,
        routes=tuple(routes),
        cut_off=tuple(cut_off),
        cycle=find_cycle(routes),
    )


def _failed(leaves: tuple[str, ...], count: int, failing: Sequence[str | None]) -> tuple[tuple[str, str], ...]:
    if not isinstance(failing, list | tuple) or len(failing) > _MOST_FAILURES:
        raise _checks.refusal("failing", 'a list of up to three links, such as ["L2-S1"]', failing)
    links = {f"{leaf}-{spine}": (leaf, spine) for leaf, spine in itertools.product(leaves, _SPINES)}
    usual = [f"{leaves[-1]}-S1", f"{leaves[0]}-S2", f"{leaves[-2]}-S1"]
    chosen = [own or name for own, name in itertools.zip_longest(failing, usual)][:count]
    failed = tuple(links[_checks.choice("A failed link", name, links)] for name in chosen)
    if len(set(failed)) < count:
        raise _checks.InputError("One link is named to fail twice. Choose another.")
    return failed


def _allowed_detours(shortest: list[Route], detours: str) -> list[Route]:
    if detours == "second_priority":
        return [(*route[:3], *(switch + _SECOND_PRIORITY for switch in route[3:])) for route in shortest]
    return {"any_leaf": shortest, "one_leaf": shortest[:1], "none": []}[detours]
