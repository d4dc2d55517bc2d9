from typing import Any

from aifabric_widgets import units
from aifabric_widgets.figures.inside_the_server import _board, _layout, _links
from aifabric_widgets.models import server, server_paths
from aifabric_widgets.models.host import _server_data
from aifabric_widgets.ui import Diagram, Panel, Readout, Stat, _sketch, call, controls

_GPUS_AND_NICS = [f"{kind} {number}" for kind in ("GPU", "NIC") for number in range(_server_data.GPUS)]
_ENDS = [*_GPUS_AND_NICS, "storage NIC 0"]
_LOADS = {"Nothing": "alone", "The same, back": "both_ways", "Every GPU": "busy"}
_BOARD_SHARE = 0.78
_PIPE_X, _PIPE_WIDTH, _PIPE_TOP, _PIPE_BOTTOM = 32, 48, 24, 306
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
    return Panel(
        "Which way do the bytes go?",
        controls={
            "pcie_generation": controls.steps("PCIe generation", [3, 4, 5, 6], 5),
            "load": controls.menu("Also moving", _LOADS, "alone"),
            "gpudirect": controls.switch("GPUDirect", True),
            "source": controls.menu("Send from", _ENDS, "GPU 0"),
            "target": controls.menu("Send to", _ENDS, "NIC 0"),
            "slot": controls.menu("NIC 0 is", {shown: slot for slot, shown in _links.SLOTS.items()}, "own_switch"),
            "nic_lanes": controls.steps("NIC's PCIe lanes", [2, 4, 8, 16], 16, "x{}".format),
            "nic_gbps": controls.steps("NIC speed", [100, 200, 400, 800], 400, units.format_gbps),
            "nvlink": controls.switch("NVLink", True),
            "gpu": controls.menu("GPU", ["A100", "H100", "B200", "MI300X"], "H100"),
            "cpu": controls.menu("CPU", list(_server_data.socket_links()), "Sapphire Rapids"),
        },
        more=["source", "target", "slot", "nic_lanes", "nic_gbps", "nvlink", "gpu", "cpu"],
        scenarios={
            "Through the CPU": {"slot": "same_socket"},
            "No GPUDirect": {"gpudirect": False, "load": "both_ways"},
            "An 800G NIC": {"nic_gbps": 800},
            "GPU to GPU": {"target": "GPU 4"},
        },
        model=_model,
        canvases=[
            Diagram("", _layout.WIDTH, _layout.HEIGHT, share=_BOARD_SHARE),
            Diagram("", height=_layout.HEIGHT, share=1 - _BOARD_SHARE),
        ],
        draw=_draw,
        readout=readout,
        start=start,
    )


def _model(source: str, target: str, load: str, slot: str, **hardware: Any) -> object:
    return call(server_paths.trace, call(server.Server, nic_slots=[slot], **hardware), source, target, load=load)


def _color(path: server_paths.Path) -> str:
    return "nvlink" if path.narrowest.kind == "nvlink" else "network"


def _draw(path: server_paths.Path, diagram: Diagram, pipe: Diagram) -> None:
    board, source, target = _board.Board(diagram, path.server), path.parts[0], path.parts[-1]
    _sketch.keep_flowing(diagram)
    board.draw({*board.usual_parts(), *path.parts}, {source: "from", target: "to"})
    for parts in path._beside:
        board.light(parts, "ghost")
    board.light(path.parts, _color(path), path.gbps, pin=True)
    board.mark(path.narrowest)
    for device in _GPUS_AND_NICS:
        if device != target:
            width, height = (_layout.GPU_SIZE + 9,) * 2 if "GPU" in device else (_layout.NIC_SIZE[0] + 7, 33)
            ends = _ends_after_a_click(device, source, target)
            tip = f"Send from {ends['source']} to {device}"
            diagram.touch(device, *board.layout.at[device], ends, width=width, height=height, tip=tip)
    board.offer_slots("slot", list(_links.SLOTS))
    _draw_pipe(path, pipe)


def _ends_after_a_click(device: str, source: str, target: str) -> dict[str, str]:
    """The path joins the last two devices that were clicked, but never two NICs."""
    both_are_nics = "NIC" in device and "NIC" in target
    return {"source": source if both_are_nics else target, "target": device}


def _draw_pipe(path: server_paths.Path, pipe: Diagram) -> None:
    """The path's links from top to bottom, each as wide as it is fast."""
    # A path through the CPU is forwarded on the way in and on the way out. The busier of the two stands for both.
    forwarding = [link for link in path.links if link.kind == "forwarding"]
    kept = max(forwarding, key=lambda link: (link == path.narrowest, link.load_gbps), default=None)
    shown = [link for link in path.links if link.kind != "forwarding" or link == kept]
    px_per_gbps = _PIPE_WIDTH / max(link.gbps for link in shown)
    length = (_PIPE_BOTTOM - _PIPE_TOP) / len(shown)
    pipe.text(8, 11, f"{path.parts[0]} → {path.parts[-1]}", align="left", bold=True)
    for row, link in enumerate(shown):
        is_limit, top = link == path.narrowest, _PIPE_TOP + row * length
        bands = ((link.gbps, "card"), (link.load_gbps, "wait"), (path.gbps, "bottleneck" if is_limit else _color(path)))
        for gbps, color in bands:
            half, tip = gbps * px_per_gbps / 2, _links.describe(link, path.server)
            outline = "ghost" if color == "card" else None
            pipe.box(_PIPE_X - half, _PIPE_X + half, top + 1, top + length - 1, color, outline=outline, tip=tip)
        shared = f" ÷ {link.crossings}" if link.crossings > 1 and is_limit else ""
        words, color = (
            f"{_links.label(link)}\n{units.format_gbps(link.gbps)}{shared}",
            "bottleneck" if is_limit else "ink",
        )
        pipe.text(_PIPE_X + 31, top + length / 2, words, color, size="small", align="left", bold=is_limit)
    if measured := _measured_gbps(path):
        pipe.text(8, _PIPE_BOTTOM + 15, f"Measured at MIT: {measured:.0f} Gb/s", size="small", align="left")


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
    name = _links.name(link) if _links.name(link) == "NVLink" else f"the {_links.name(link)}"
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
