from typing import Any

from aifabric_widgets import units
from aifabric_widgets.models import pcie, server, server_paths
from aifabric_widgets.models.host import _server_data
from aifabric_widgets.panels._inside_the_server import board, links
from aifabric_widgets.ui import Axis, Chart, Diagram, Panel, Readout, Stat, call, controls

_TARGETS = ["NIC 0", "GPU 0", "GPU 1", "GPU 2", "GPU 4", "NIC 2", "NIC 4", "storage NIC 0"]
_SOURCES = ["GPU 0", "GPU 1", "GPU 4", "NIC 0", "storage NIC 0"]
_LOADS = {"Nothing": "alone", "The same, back": "both_ways", "Every GPU": "busy"}
_ROWS = 7
_LABELS = {
    "NV#": "NVLink joins the two GPUs, so PCIe is not used",
    "XGMI": "AMD's mesh gives each pair of GPUs one link of seven",
    "PIX": "The bytes turn round in one PCIe switch, and never reach the CPU",
    "PHB": "The bytes turn round in the CPU's host bridge",
    "NODE": "The bytes cross the CPU from one host bridge to another",
    "SYS": "The bytes cross both CPUs",
}


def server_path(**start: Any) -> Panel:
    """Which way do the bytes go?"""
    rows = Axis("", _ROWS, 0, ticks={}, grid=False)
    return Panel(
        "Which way do the bytes go?",
        controls={
            "target": controls.menu("Send to", _TARGETS, "NIC 0"),
            "slot": controls.menu("NIC 0 is", {shown: slot for slot, shown in links.SLOTS.items()}, "own_switch"),
            "load": controls.menu("Also moving", _LOADS, "alone"),
            "pcie_generation": controls.steps("PCIe generation", [3, 4, 5, 6], 5),
            "nic_lanes": controls.steps("NIC's PCIe lanes", [2, 4, 8, 16], 16, "x{}".format),
            "gpudirect": controls.switch("GPUDirect", True),
            "source": controls.menu("Send from", _SOURCES, "GPU 0"),
            "nic_gbps": controls.steps("NIC speed", [100, 200, 400, 800], 400, units.format_gbps),
            "nvlink": controls.switch("NVLink", True),
            "gpu": controls.menu("GPU", ["A100", "H100", "B200", "MI300X"], "H100"),
            "cpu": controls.menu("CPU", list(_server_data.socket_links()), "Sapphire Rapids"),
        },
        more=["source", "nic_gbps", "nvlink", "gpu", "cpu"],
        scenarios={
            "Through the CPU": {"slot": "same_socket"},
            "No GPUDirect": {"gpudirect": False, "load": "both_ways"},
            "An 800G NIC": {"nic_gbps": 800},
            "GPU to GPU": {"target": "GPU 4"},
        },
        model=_model,
        canvases=[
            Diagram("One server", share=board.SHARE),
            Chart("Each link on the path", Axis("Gb/s for data, one way", 0, 500), rows, share=1 - board.SHARE),
        ],
        draw=_draw,
        readout=readout,
        start=start,
    )


def _model(source: str, target: str, load: str, slot: str, **hardware: Any) -> object:
    return call(server_paths.trace, call(server.Server, nic_slots=[slot], **hardware), source, target, load=load)


def _color(path: server_paths.Path) -> str:
    return "nvlink" if path.narrowest.kind == "nvlink" else "network"


def _draw(path: server_paths.Path, diagram: Diagram, chart: Chart) -> None:
    drawn = board.Board(diagram, path.server)
    drawn.draw(lit=path.parts)
    for parts in path._beside:
        drawn.light(parts, "ghost", width=3, alpha=0.45)
    drawn.light(path.parts, _color(path), pin=True)
    drawn.mark(path.narrowest)
    diagram.key("path", _color(path), "solid")
    diagram.key("narrowest link", "bottleneck", "dot")
    if path._beside:
        diagram.key("other traffic", "wait", "solid")
    _draw_links(path, chart)


def _draw_links(path: server_paths.Path, chart: Chart) -> None:
    # A path through the CPU is forwarded on the way in and on the way out. The busier of the two stands for both.
    forwarding = [link for link in path.links if link.kind == "forwarding"]
    kept = max(forwarding, key=lambda link: (link == path.narrowest, link.load_gbps), default=None)
    shown = [link for link in path.links if link.kind != "forwarding" or link == kept]
    for row, link in enumerate(shown):
        narrowest = link == path.narrowest
        top, bottom, tip = row + 0.56, row + 0.92, links.describe(link, path.server)
        chart.box(0, link.gbps, top, bottom, "card", outline="wait", tip=tip, behind=True)
        chart.box(path.gbps, link.load_gbps, top, bottom, "wait")
        chart.box(0, path.gbps, top, bottom, "bottleneck" if narrowest else _color(path), pin=row == 0)
        shared = f" ÷ {link.crossings}" if link.crossings > 1 and narrowest else ""
        label = f" {links.label(link)}: {units.format_number(link.gbps)}{shared}"
        color = "bottleneck" if narrowest else "ink"
        chart.text(0, row + 0.3, label, color, size="small", align="left", bold=narrowest)
    row = len(shown)
    if path.narrowest.kind == "nvlink":
        unused = pcie.payload_gbps(path.server.pcie_generation)
        chart.box(0, unused, row + 0.56, row + 0.92, "card", outline="ghost")
        chart.text(0, row + 0.3, f" PCIe, not used: {unused:.0f}", "muted", size="small", align="left")
    if measured := _measured_gbps(path):
        chart.text(0, row + 0.3, f" Measured at MIT: {measured:.0f}", size="small", align="left")
        chart.line([0, measured], [row + 0.72] * 2, width=1, dash="dotted")
        chart.dot(measured, row + 0.72, tip="From a B200's memory through a 400G NIC, on a path like this one")


def _measured_gbps(path: server_paths.Path) -> float | None:
    """Only for the two paths that were measured: one transfer out of a GPU, with GPUDirect, PCIe 5 and a 400G NIC."""
    built, field = path.server, {"PIX": "near_gbps", "NODE": "far_gbps"}.get(path.label)
    alike = (built.nic_gbps, built.pcie_generation, built.nic_lanes, built.gpudirect) == (400, 5, 16, True)
    if field and alike and not path._beside and path.parts[-1].startswith("NIC"):
        return _server_data.value("near_and_far_nic", field)
    return None


def readout(path: server_paths.Path) -> Readout:
    link = path.narrowest
    way = "The bytes climb to host memory, and come down again" if path.copies else _LABELS[path.label]
    name = links.name(link) if links.name(link) == "NVLink" else f"the {links.name(link)}"
    shared = f", which carries {link.crossings} transfers in one direction" if link.crossings > 1 else ""
    unmeasured = " No measurement backs this rate across sockets." if path.label == "SYS" else ""
    return Readout(
        [
            Stat("Rate", path.gbps, units.format_gbps),
            Stat("nvidia-smi label", path.label),
            Stat("Copies in host memory", path.copies),
            Stat("Latency (assumed)", path.latency_s, units.format_time),
        ],
        f"{way}. The limit is {name}, at {units.format_gbps(link.gbps)}{shared}.{unmeasured}",
    )
