"""Which way bytes go through a server, and how fast.

Two GPUs use NVLink if they have it. All else follows the PCIe tree, which has just one path between any two parts.
Without GPUDirect the path has two legs: into the host memory beside the GPU, and out again. Transfers that meet on a
link share it fairly (`flows.py`). The labels are those in the legend of `nvidia-smi topo -m`. Assumptions:

- A CPU is quick to and from its memory, but slow to forward from one device to another. Each of its PCIe links forwards
  149 Gb/s each way. That was measured on one server, with one transfer (MIT ORCD, in data/server.toml), and is used for
  every CPU. A path across the sockets is held to it too, as well as to the link between them.
- A GB200 reaches every NIC through its Grace CPU, so its label is never better than NODE. Only the label follows that
  wiring: its rates are those of the PCIe tree, in which a NIC in its own slot gets the port's full rate.
- The two legs of a copy overlap perfectly, so rates without GPUDirect are ceilings.
- Latency is a sum of round figures for the parts on the path. It leaves out software, which costs more.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import pairwise
from typing import TYPE_CHECKING, NamedTuple

from aifabric_widgets import _checks, catalog
from aifabric_widgets.models.fair_share import flows
from aifabric_widgets.models.host import _server_data
from aifabric_widgets.models.host.server import Server, as_graph

if TYPE_CHECKING:
    import networkx as nx

__all__ = ["LOADS", "Link", "Path", "together", "topo_matrix", "trace"]

LOADS = ("alone", "both_ways", "busy")
"""What else is moving: nothing, the same transfer coming back, or that and every other GPU with its NIC, both ways."""

_MOST_TRANSFERS = 1024
_FULL = 1 - 1e-9


@dataclass(frozen=True, kw_only=True)
class Link:
    """One direction of something that limits a path."""

    kind: str
    """ "nvlink", "pcie", "socket_link", a NIC's "port", or a CPU's "forwarding" over one of its PCIe links."""
    start: str
    end: str
    gbps: float
    crossings: int
    """How often it is crossed, by all the transfers together."""
    load_gbps: float


@dataclass(frozen=True, kw_only=True)
class Path:
    """The way that one transfer takes through a server, and the rate that it gets."""

    server: Server
    parts: tuple[str, ...]
    """All that the bytes pass through, in order, by their names in the server's graph."""
    links: tuple[Link, ...]
    narrowest: Link
    """The link that holds it to `gbps`."""
    gbps: float
    latency_s: float
    copies: int
    """Stops in host memory."""
    label: str
    """What `nvidia-smi topo -m` prints for its ends. It describes the wiring, whether or not GPUDirect is on."""
    _beside: tuple[tuple[str, ...], ...] = field(repr=False)


class _Limit(NamedTuple):
    kind: str
    start: str
    end: str
    gbps: float


def trace(server: Server, source: str = "GPU 0", target: str = "NIC 0", *, load: str = "alone") -> Path:
    """One large transfer between two of "GPU 0" to "GPU 7", "NIC 0" to "NIC 7", "storage NIC 0" and "storage NIC 1".

    >>> path = trace(Server(nic_slots=["same_socket"]))
    >>> path.label, round(path.gbps), path.narrowest.kind
    ('NODE', 149, 'forwarding')
    """
    ends = [_checked_ends(server, source, target)]
    load = _checks.choice("load", load, LOADS)
    if load == "busy":
        pairs = ((f"GPU {gpu}", f"NIC {gpu}") for gpu in range(_server_data.GPUS))
        ends += [pair for pair in pairs if not set(pair) & set(ends[0])]
    if load != "alone":
        ends += [(end, start) for start, end in ends]
    return together(server, ends)[0]


def together(server: Server, transfers: Sequence[tuple[str, str]]) -> tuple[Path, ...]:
    """Transfers that run at once, each given as (source, target).

    >>> [round(path.gbps) for path in together(Server(), [("GPU 0", "NIC 0"), ("GPU 1", "NIC 0")])]
    [196, 196]
    """
    is_list = isinstance(transfers, list | tuple) and 1 <= len(transfers) <= _MOST_TRANSFERS
    if not is_list or not all(isinstance(each, list | tuple) and len(each) == 2 for each in transfers):
        raise _checks.refusal("transfers", f"a list of 1 to {_MOST_TRANSFERS:,} (source, target) pairs", transfers)
    ends = [_checked_ends(server, *each) for each in transfers]
    graph = _graph(server)
    routes = tuple(_route(server, *each) for each in ends)
    limits = [list(_limits(graph, route)) for route in routes]

    crossings = Counter(limit for each in limits for limit in each)
    index = {limit: number for number, limit in enumerate(crossings)}
    crossed = [[index[limit] for limit in each] for each in limits]
    rates = flows.fair_rates_gbps([limit.gbps for limit in index], crossed).tolist()
    carried: dict[_Limit, list[float]] = {limit: [] for limit in index}
    for each, gbps in zip(limits, rates, strict=True):
        for limit in each:
            carried[limit].append(gbps)
    links = {
        limit: Link(**limit._asdict(), crossings=crossings[limit], load_gbps=sum(carried[limit])) for limit in index
    }
    delays_s = _server_data.column("delays", "part", "delay_s")

    def path(number: int) -> Path:
        route, gbps = routes[number], rates[number]
        # Under fair sharing, a transfer is held by a full link on which no other is faster.
        holding = (limit for limit in limits[number] if gbps >= _FULL * max(carried[limit]))
        return Path(
            server=server,
            parts=route,
            links=tuple(links[limit] for limit in limits[number]),
            narrowest=next(links[limit] for limit in holding if links[limit].load_gbps >= _FULL * limit.gbps),
            gbps=gbps,
            latency_s=sum(delays_s[kind] for kind in _kinds(graph, route)),
            copies=_kinds(graph, route).count("memory"),
            label=_label(server, *ends[number]),
            _beside=routes[:number] + routes[number + 1 :],
        )

    return tuple(map(path, range(len(ends))))


def topo_matrix(server: Server) -> str:
    """The GPU-to-NIC part of what `nvidia-smi topo -m` prints.

    >>> print(topo_matrix(Server()).splitlines()[1])
    GPU0  PIX   PIX   NODE  NODE  SYS   SYS   SYS   SYS
    """
    _checks.instance("server", server, Server)
    numbers = range(_server_data.GPUS)
    rows = [["", *(f"NIC{nic}" for nic in numbers)]]
    rows += [[f"GPU{gpu}", *(_label(server, f"GPU {gpu}", f"NIC {nic}") for nic in numbers)] for gpu in numbers]
    return "\n".join("".join(f"{cell:6}" for cell in row).rstrip() for row in rows)


@lru_cache(maxsize=64)
def _graph(server: Server) -> "nx.Graph[str]":
    return as_graph(server)


def _kinds(graph: "nx.Graph[str]", parts: Sequence[str]) -> list[str]:
    return [graph.nodes[part]["kind"] for part in parts]


def _checked_ends(server: Server, source: str, target: str) -> tuple[str, str]:
    graph = _graph(_checks.instance("server", server, Server))
    devices = sorted(part for part in graph if graph.nodes[part]["kind"] in ("gpu", "nic"))
    source, target = _checks.choice("source", source, devices), _checks.choice("target", target, devices)
    if source == target:
        raise _checks.InputError(
            f"source and target must differ, and both are {source}.", plain=f"Both ends are {source}. Change one."
        )
    if "gpu" not in _kinds(graph, (source, target)):
        rule = f"must be a GPU, and {source} and {target} are both NICs."
        raise _checks.InputError(f"One end, source or target, {rule}", plain=f"One end {rule}")
    return source, target


@lru_cache(maxsize=1024)
def _wired(server: Server, source: str, target: str) -> tuple[str, ...]:
    """The shortest way between two parts. Only a pair of GPUs that NVLink joins may use it."""
    import networkx as nx  # Slow to load, and most users of a Fault never need it.

    graph = _graph(server)
    by_nvswitch = graph.has_edge(source, "NVSwitch") and graph.has_edge(target, "NVSwitch")
    on_nvlink = by_nvswitch or graph.get_edge_data(source, target, {}).get("kind") == "nvlink"
    usable = nx.subgraph_view(graph, filter_edge=lambda a, b: (graph[a][b]["kind"] == "nvlink") == on_nvlink)
    return tuple(nx.shortest_path(usable, source, target))


def _route(server: Server, source: str, target: str) -> tuple[str, ...]:
    graph, direct = _graph(server), _wired(server, source, target)
    if server.gpudirect or graph[source][direct[1]]["kind"] == "nvlink":
        return direct
    gpu = source if graph.nodes[source]["kind"] == "gpu" else target
    memories = (part for part in graph if graph.nodes[part]["kind"] == "memory")
    memory = min(memories, key=lambda each: len(_wired(server, gpu, each)))
    return _wired(server, source, memory) + _wired(server, memory, target)[1:]


def _limits(graph: "nx.Graph[str]", route: Sequence[str]) -> Iterator[_Limit]:
    kinds = _kinds(graph, route)
    if kinds[0] == "nic":
        yield _Limit("port", "network", route[0], graph.nodes[route[0]]["gbps"])
    for start, end in pairwise(route):
        link = graph[start][end]
        if link["kind"] != "internal":
            yield _Limit(link["kind"], start, end, link["gbps"])
        if link["kind"] == "pcie" and "bridge" in _kinds(graph, (start, end)) and "memory" not in kinds:
            yield _Limit("forwarding", start, end, _server_data.value("near_and_far_nic", "far_gbps"))
    if kinds[-1] == "nic":
        yield _Limit("port", route[-1], "network", graph.nodes[route[-1]]["gbps"])


def _label(server: Server, source: str, target: str) -> str:
    """Named for the highest point that the wiring climbs to."""
    graph, parts = _graph(server), _wired(server, source, target)
    passed = Counter(_kinds(graph, parts))
    if graph[source][parts[1]]["kind"] == "nvlink":
        # AMD's tools call a link of their mesh XGMI.
        return "XGMI" if catalog.gpu(server.gpu).mesh else "NV#"
    if passed["socket"] or _server_data.labels_behind_cpu(catalog.gpu(server.gpu).name):
        return "SYS" if passed["socket"] > 1 else "NODE"
    return "PHB" if passed["bridge"] else "PIX"
