"""A server of eight GPUs, as a graph.

PCIe is a tree. Each of two CPU sockets has two host bridges, each bridge has a PCIe switch, and each switch has two
GPUs and their two NICs. One link joins the sockets. NVLink is a second network, which joins only the GPUs:
all of them, or bridged pairs, or none.

    memory 0 ── socket 0 ──────────── socket 1 ── memory 1
               ┌───┴────┐            ┌───┴────┐
           bridge 0  bridge 1    bridge 2  bridge 3
           switch 0  switch 1    switch 2  switch 3      each with 2 GPUs and 2 NICs

GPUs and their NICs share PCIe switches in this way in Meta's servers (Gangidi et al., SIGCOMM 2024). Assumptions:

- Every PCIe link is of one generation, and has 16 lanes unless it is a back-end NIC's.
- Each socket also has a NIC for storage, on a bridge of its own, and as fast as the others.
- The link between the sockets carries what NCCL plans for it. Host memory is never the limit.
- NVLink and the NICs deliver the same share of their rates as in the collective model.
- Other layouts are not modelled: some servers have a switch for each GPU, and a GB200 joins GPU and CPU without PCIe.
"""

import itertools
from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass
from typing import TYPE_CHECKING, Any

from aifabric_widgets import _checks, _data, catalog, units
from aifabric_widgets.models import _limits
from aifabric_widgets.models._tuning import TUNING
from aifabric_widgets.models.host import _server_data, pcie

if TYPE_CHECKING:
    import networkx as nx

__all__ = ["SLOTS", "Server", "as_graph"]

SLOTS = ("own_switch", "cpu", "same_socket", "other_socket")
"""Where a GPU's NIC can be: on the GPU's PCIe switch, on its host bridge, or on another switch of either socket."""

_SWITCHES = 4
_SOCKETS = 2


@dataclass(frozen=True)
class Server:
    """A server of eight GPUs, and where its NICs are plugged in.

    >>> Server(nic_slots=["other_socket"]).nic_slots[:2]
    ('other_socket', 'own_switch')

    `nic_slots` gives one of `SLOTS` for NIC 0, NIC 1 and so on. Those left out are on their GPU's own switch.
    `gpudirect` lets one device read and write another's memory over PCIe. `gpu` sets NVLink's rate and shape,
    and a GB200's labels.
    """

    gpu: str | catalog.Gpu = "H100"
    _: KW_ONLY
    nic_gbps: float = 400
    nic_slots: Sequence[str] = ()
    nic_lanes: int = 16
    pcie_generation: int = 5
    cpu: str = "Sapphire Rapids"
    gpudirect: bool = True
    nvlink: bool = True

    def __post_init__(self) -> None:
        if not isinstance(self.nic_slots, list | tuple) or len(self.nic_slots) > _server_data.GPUS:
            raise _checks.refusal(
                "nic_slots", f"a list of at most {_server_data.GPUS} slots, such as ['cpu']", self.nic_slots
            )
        slots = [_checks.choice("nic_slots", slot, SLOTS) for slot in self.nic_slots]
        _checks.settle(
            self,
            gpu=_data.name_or_record(catalog.gpu(self.gpu), catalog.gpus()),
            nic_gbps=_checks.number("nic_gbps", self.nic_gbps, 0.001, 100_000),
            nic_slots=(*slots, *["own_switch"] * (_server_data.GPUS - len(slots))),
            nic_lanes=_checks.one_of("nic_lanes", self.nic_lanes, _limits.PCIE_LANES),
            pcie_generation=_checks.count("pcie_generation", self.pcie_generation, *_limits.PCIE_GENERATIONS),
            cpu=_checks.choice("cpu", self.cpu, _server_data.socket_links()),
            gpudirect=_checks.flag("gpudirect", self.gpudirect),
            nvlink=_checks.flag("nvlink", self.nvlink),
        )


def as_graph(server: Server) -> "nx.Graph[str]":
    """The server's parts and links, as a networkx graph.

    Each part has a `kind`, and a NIC also has its port's `gbps`. Each link has a `kind`, and its `gbps` for data.

    Links inside a CPU are of the kind "internal", and have no rate.

    >>> graph = as_graph(Server())
    >>> sorted(graph["switch 0"])
    ['GPU 0', 'GPU 1', 'NIC 0', 'NIC 1', 'bridge 0']
    """
    _checks.instance("server", server, Server)
    import networkx as nx  # Slow to load, and most users of a Fault never need it.

    graph: nx.Graph[str] = nx.Graph()
    inside_cpu = {"kind": "internal"}
    x16 = {"kind": "pcie", "gbps": pcie.payload_gbps(server.pcie_generation)}
    nic_link = {"kind": "pcie", "gbps": pcie.payload_gbps(server.pcie_generation, server.nic_lanes)}
    port_gbps = server.nic_gbps * TUNING.nic_share

    def plug(part: str, kind: str, into: str, link: dict[str, Any], **details: float) -> None:
        graph.add_node(part, kind=kind, **details)
        graph.add_edge(part, into, **link)

    graph.add_node("socket 0", kind="socket")
    plug(
        "socket 1",
        "socket",
        "socket 0",
        {"kind": "socket_link", "gbps": units.gbps(_server_data.socket_links()[server.cpu])},
    )
    for socket in range(_SOCKETS):
        plug(f"memory {socket}", "memory", f"socket {socket}", inside_cpu)
        plug(f"storage bridge {socket}", "bridge", f"socket {socket}", inside_cpu)
        plug(f"storage NIC {socket}", "nic", f"storage bridge {socket}", x16, gbps=port_gbps)
    for switch in range(_SWITCHES):
        plug(f"bridge {switch}", "bridge", f"socket {switch // 2}", inside_cpu)
        plug(f"switch {switch}", "switch", f"bridge {switch}", x16)
    for gpu, slot in enumerate(server.nic_slots):
        plug(f"GPU {gpu}", "gpu", f"switch {gpu // 2}", x16)
        plug(f"NIC {gpu}", "nic", _holder(slot, gpu // 2), nic_link, gbps=port_gbps)
    if server.nvlink and catalog.gpu(server.gpu).nvlink_bytes_per_s:
        _add_nvlink(graph, catalog.gpu(server.gpu))
    return graph


def _holder(slot: str, own_switch: int) -> str:
    """The part that a NIC in this slot plugs into. Switches 0 and 1 are on one socket, and 2 and 3 on the other."""
    return {
        "own_switch": f"switch {own_switch}",
        "cpu": f"bridge {own_switch}",
        "same_socket": f"switch {own_switch ^ 1}",
        "other_socket": f"switch {own_switch ^ 2}",
    }[slot]


def _add_nvlink(graph: "nx.Graph[str]", gpu: catalog.Gpu) -> None:
    gpus = [f"GPU {index}" for index in range(_server_data.GPUS)]
    gbps = units.gbps(gpu.nvlink_bytes_per_s) * TUNING.nvlink_share
    # A server that is usually sold with fewer GPUs than this one has is taken to join them all.
    joined = _server_data.GPUS if gpu.nvlink_domain >= max(gpu.gpus_per_node, 3) else gpu.nvlink_domain
    if joined < _server_data.GPUS:
        for first in range(0, _server_data.GPUS, joined):
            bridged = itertools.combinations(gpus[first : first + joined], 2)
            graph.add_edges_from(bridged, kind="nvlink", gbps=gbps / max(joined - 1, 1))
    elif gpu.mesh:
        graph.add_edges_from(itertools.combinations(gpus, 2), kind="nvlink", gbps=gbps / (_server_data.GPUS - 1))
    else:
        graph.add_node("NVSwitch", kind="nvswitch")
        graph.add_edges_from(((each, "NVSwitch") for each in gpus), kind="nvlink", gbps=gbps)
