"""What the lesson calls the slots and links of a server."""

from aifabric_widgets import units
from aifabric_widgets.models import Server
from aifabric_widgets.models.host.server_paths import Link

SLOTS = {
    "own_switch": "On its GPU's switch",
    "cpu": "On the CPU",
    "same_socket": "On the next switch",
    "other_socket": "On the other socket",
}


def name(link: Link) -> str:
    """As it stands in the middle of a sentence."""
    if link.kind == "nvlink":
        return "NVLink" if "NVSwitch" in (link.start, link.end) else "mesh link"
    if link.kind != "pcie":
        return {"port": "NIC's port", "forwarding": "CPU's forwarding", "socket_link": "socket link"}[link.kind]
    ends = link.start + link.end
    return "GPU's PCIe link" if "GPU" in ends else "NIC's PCIe link" if "NIC" in ends else "PCIe uplink"


def label(link: Link) -> str:
    return name(link)[0].upper() + name(link)[1:]


def describe(link: Link, server: Server) -> str:
    crossed = f", crossed {link.crossings} times" if link.crossings > 1 else ""
    basis = {
        "socket_link": f" (NCCL's planning figure for {server.cpu})",
        "forwarding": " (measured on one server, on a NODE path)",
    }.get(link.kind, "")
    return f"{label(link)}: {units.format_gbps(link.gbps)}{basis}{crossed}"
