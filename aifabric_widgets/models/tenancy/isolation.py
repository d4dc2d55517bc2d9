"""Who can reach whom in a small cloud of two tenants, and who stops when one NIC sends pauses for ever.

A connection must pass three things. The firewall lets users open connections to web servers, and nothing else in or
out. VRFs decide whether there is a route, and a route works both ways. Rules at each server decide the rest.

A pause is a frame on one link, below all three. It stops that link's lossless priority, and so, in the end, every link
that feeds it (`deadlock.dependencies`). A connection stalls if its data or its acknowledgements cross such a link.

The hosts, their needs and their wiring are an illustration. Assumed: only the needed connections carry traffic, there
is one spine and no watchdog, and an intruder can take over any host that it can connect to.
"""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from itertools import pairwise, product
from types import MappingProxyType

import networkx as nx

from aifabric_widgets import _checks
from aifabric_widgets.models.transport import deadlock

__all__ = ["HOSTS", "Reach", "reach"]

HOSTS = ("users", "A web", "A GPU 1", "A GPU 2", "B web", "B GPU 1", "B GPU 2", "storage", "management")

_VRFS = ("none", "separate", "shared_services")
_RULES = ("none", "deny_east_west", "only_needed")
_LOSSLESS = ("everything", "rdma", "back_end")
_SERVICES = ("storage", "management")
_STUCK = "A GPU 1"
_LONGEST_ROUTE = 4

Pair = tuple[str, str]


@dataclass(frozen=True, kw_only=True)
class Reach:
    """A pair is (who opens the connection, to whom)."""

    vrfs: str
    rules: str
    lossless: str
    breached: str
    blocked_by: Mapping[Pair, str] = field(repr=False)
    """For every pair: "firewall", "vrf", "rule", or "" if it is open."""
    needed: frozenset[Pair] = field(repr=False)
    intruder_hops: Mapping[str, int] = field(repr=False)
    """The hosts that an intruder on `breached` can get to, and in how many connections."""
    leaf: Mapping[str, str] = field(repr=False)
    """Each host's leaf. With a back end of their own, the GPUs are also on the front end, which never pauses."""
    stuck: str
    paused: frozenset[Pair] = field(repr=False)
    """Links, as (from, to)."""
    still_spreading: bool
    stalled: frozenset[Pair] = field(repr=False)
    """The connections that the storm stops."""

    @property
    def unwanted(self) -> frozenset[Pair]:
        """Open, although nothing needs them."""
        return frozenset(pair for pair, why in self.blocked_by.items() if not why) - self.needed

    @property
    def broken(self) -> frozenset[Pair]:
        """Needed, but blocked."""
        return frozenset(pair for pair in self.needed if self.blocked_by[pair])

    @property
    def stalled_hosts(self) -> tuple[str, ...]:
        """Those, besides the stuck one, with a connection that has stalled."""
        return tuple(host for host in HOSTS if host != self.stuck and any(host in pair for pair in self.stalled))


def reach(
    *,
    vrfs: str = "none",
    rules: str = "none",
    breached: str = "A web",
    lossless: str = "everything",
    own_leaves: bool = False,
    spread: int = _LONGEST_ROUTE,
) -> Reach:
    """Work out who can connect to whom, and whom a pause storm stops.

    >>> cloud = reach(vrfs="shared_services", rules="only_needed")
    >>> len(cloud.unwanted), len(cloud.broken), "B GPU 1" in cloud.stalled_hosts
    (0, 0, True)

        vrfs      none             one network
                  separate         one for each tenant, and one for storage and management
                  shared_services  the same, with routes between each tenant and those two
        rules     none
                  deny_east_west   no tenant's server may connect to a tenant's server
                  only_needed      micro-segmentation: only what is listed
        lossless  everything       one fabric, and one priority for all traffic
                  rdma             one fabric, on which only the GPUs' traffic to GPUs and storage is lossless
                  back_end         a lossless fabric that joins only the GPUs

    With `own_leaves` each tenant's GPUs are under a leaf of their own. Otherwise the tenants share two. `spread` is
    how many links the pauses have gone back from the stuck NIC. At 4 they have reached the senders.
    """
    vrfs, rules = _checks.choice("vrfs", vrfs, _VRFS), _checks.choice("rules", rules, _RULES)
    breached, lossless = _checks.choice("breached", breached, HOSTS), _checks.choice("lossless", lossless, _LOSSLESS)
    own_leaves, spread = _checks.flag("own_leaves", own_leaves), _checks.count("spread", spread, 1, _LONGEST_ROUTE)
    leaf = {host: _leaf(host, own_leaves) for host in HOSTS[1:]}

    blocked_by = {pair: _blocked_by(*pair, vrfs, rules) for pair in product(HOSTS, HOSTS) if pair[0] != pair[1]}
    needed = frozenset(pair for pair in blocked_by if _is_needed(*pair))
    connections = nx.DiGraph(pair for pair, why in blocked_by.items() if not why)
    hops = nx.shortest_path_length(connections, breached) if breached in connections else {}

    carried = (pair for pair in needed if not blocked_by[pair] and _can_pause(*pair, lossless))
    routes = {pair: _both_ways(*pair, leaf) for pair in carried}
    storm = _storm((way for ways in routes.values() for way in ways), first=(leaf[_STUCK], _STUCK))
    paused = frozenset(link for link, back in storm.items() if back <= spread)
    stalled = (pair for pair, ways in routes.items() if any(paused.intersection(pairwise(way)) for way in ways))
    return Reach(
        vrfs=vrfs,
        rules=rules,
        lossless=lossless,
        breached=breached,
        blocked_by=MappingProxyType(blocked_by),
        needed=needed,
        intruder_hops=MappingProxyType({host: hops[host] for host in HOSTS if hops.get(host)}),
        leaf=MappingProxyType(leaf),
        stuck=_STUCK,
        paused=paused,
        still_spreading=len(paused) < len(storm),
        stalled=frozenset(stalled),
    )


def _owner(host: str) -> str:
    return "provider" if host in _SERVICES else host.split()[0]


def _is_needed(source: str, target: str) -> bool:
    if "users" in (source, target):
        return "web" in target
    if "GPU" in target and _owner(source) == _owner(target):
        return True
    return source == "management" or ("GPU" in source and target == "storage")


def _blocked_by(source: str, target: str, vrfs: str, rules: str) -> str:
    if "users" in (source, target):
        return "" if _is_needed(source, target) else "firewall"
    owners = {_owner(source), _owner(target)}
    if len(owners) > 1 and (vrfs == "separate" or (vrfs == "shared_services" and "provider" not in owners)):
        return "vrf"
    denied = {"none": False, "deny_east_west": "provider" not in owners, "only_needed": not _is_needed(source, target)}
    return "rule" if denied[rules] else ""


def _leaf(host: str, own_leaves: bool) -> str:
    if "GPU" not in host:
        return "leaf 3"
    return "leaf 1" if (host.startswith("A") if own_leaves else host.endswith("1")) else "leaf 2"


def _can_pause(source: str, target: str, lossless: str) -> bool:
    between_gpus = "GPU" in source and "GPU" in target
    to_storage = "GPU" in source and target == "storage"
    return {"everything": source != "users", "rdma": between_gpus or to_storage, "back_end": between_gpus}[lossless]


def _both_ways(one: str, other: str, leaf: Mapping[str, str]) -> list[list[str]]:
    between = [leaf[one]] if leaf[one] == leaf[other] else [leaf[one], "spine", leaf[other]]
    return [[one, *between, other], [other, *between[::-1], one]]


def _storm(routes: Iterable[list[str]], first: Pair) -> dict[Pair, int]:
    """Each link that ends up paused, and how far back it is. The first counts as 1."""
    waits_for = deadlock.dependencies(routes)
    waits_for.add_node(first)
    return {link: back + 1 for link, back in nx.shortest_path_length(waits_for, target=first).items()}
