from collections.abc import Mapping
from typing import Any

import numpy as np

from aifabric_widgets import units
from aifabric_widgets.figures.inside_the_server import _board, _layout, _links
from aifabric_widgets.models import Cluster, Fault, Penalty, collectives, server_paths
from aifabric_widgets.models.communication import _fault_costs
from aifabric_widgets.panels import _names
from aifabric_widgets.ui import Diagram, Panel, Readout, Stat, call, controls
from aifabric_widgets.ui._control import AnyControl

_GPUS = 8
_BOARD_SHARE = 0.78
_FRAMES, _SECONDS = 100, 10
_FAULTS = {
    "None": "none",
    "NIC on the CPU": "cpu",
    "NIC on the next switch": "same_socket",
    "NIC on the other socket": "other_socket",
    "GPUs share a NIC": "shared_nic",
    "GPUDirect is off": "no_gpudirect",
}
# In sendrecv only one GPU of a server uses its NIC, so the cost depends on which has the fault.
_COLLECTIVES = {shown: name for shown, name in _names.COLLECTIVE_MENU.items() if name != "sendrecv"}


def wrong_slot(**start: Any) -> Panel:
    """What does one wrong slot cost?"""
    sizes = [2**power for power in range(12, 35, 2)]
    return Panel(
        "What does one wrong slot cost?",
        controls={
            "wrong": controls.menu("Fault", _FAULTS, "none"),
            "nodes": controls.steps("Servers in the job", [2, 4, 8, 32, 128, 512], 32),
            "size_bytes": controls.steps("Message size", sizes, 2**30, units.format_binary_bytes),
            "count": controls.count("GPUs with the fault", 1, _GPUS, 1),
            "collective": controls.menu("Collective", _COLLECTIVES, "all_reduce"),
            "nic_gbps": controls.steps("NIC speed", [100, 200, 400], 400, units.format_gbps),
        },
        more=["count", "collective", "nic_gbps"],
        scenarios={
            "One wrong slot": {"wrong": "same_socket"},
            "Two across sockets": {"wrong": "other_socket", "count": 2},
            "Two GPUs, one NIC": {"wrong": "shared_nic", "count": 2},
            "No GPUDirect": {"wrong": "no_gpudirect"},
        },
        adapt=_adapt,
        model=_model,
        canvases=[
            Diagram("", _layout.WIDTH, _layout.HEIGHT, share=_BOARD_SHARE),
            Diagram("", height=_layout.HEIGHT, share=1 - _BOARD_SHARE),
        ],
        draw=_draw,
        readout=readout,
        start=start,
    )


def _adapt(named: Mapping[str, AnyControl]) -> None:
    named["count"].disabled = named["wrong"].value in ("none", "no_gpudirect")
    named["count"].min = 2 if named["wrong"].value == "shared_nic" else 1


def _model(wrong: str, count: int, collective: str, size_bytes: float, **hardware: Any) -> object:
    faults: dict[str, object] = {}
    if wrong in _links.SLOTS:
        faults["faults"] = call(Fault, "mispaired_nic", slot=wrong, count=count)
    elif wrong != "none":
        faults["faults"] = call(Fault, wrong, **({"count": count} if wrong == "shared_nic" else {}))
    return call(collectives.predict, collective, size_bytes, call(Cluster, gpu="H100", **hardware), **faults)


def _paths(result: collectives.Prediction) -> Mapping[int, server_paths.Path]:
    return _fault_costs.sending_paths(result.faults[0] if result.faults else None, result.cluster)


def _slowed(result: collectives.Prediction) -> list[int]:
    return [
        gpu
        for gpu, path in _paths(result).items()
        if _fault_costs.path_penalty(path, result.cluster).bandwidth_share < 0.999
    ]


def _time_s(result: collectives.Prediction, path: server_paths.Path | None = None) -> float:
    """The same collective on a healthy cluster, or on one whose slowest path is this."""
    penalty = _fault_costs.path_penalty(path, result.cluster) if path else Penalty()
    return collectives.predict(result.collective, result.size_bytes, result.cluster, penalty=penalty).time_s


def _draw(result: collectives.Prediction, diagram: Diagram, race: Diagram) -> None:
    paths, slowed = _paths(result), _slowed(result)
    now_s = np.linspace(0, result.time_s, _FRAMES)
    own_s = {gpu: _time_s(result, path) for gpu, path in paths.items()}
    # At rest, the run shows a moment when every GPU is still sending.
    still = int(0.85 * (_FRAMES - 1) * min(own_s.values()) / result.time_s)
    diagram.play([units.format_time(each) for each in now_s], seconds=_SECONDS, still=still)

    board = _board.Board(diagram, paths[0].server)
    board.draw(notes={f"GPU {gpu}": f"{path.gbps:.0f}" for gpu, path in paths.items()})
    for gpu, path in sorted(paths.items(), key=lambda each: each[0] in slowed):
        gbps = path.gbps * (now_s < own_s[gpu])
        if path.parts[0] != f"GPU {gpu}":
            board.light([f"GPU {gpu}", "NVSwitch", path.parts[0]], "nvlink", gbps)
        board.light(path.parts, "bottleneck" if gpu in slowed else "network", gbps)
    for link in dict.fromkeys(paths[gpu].narrowest for gpu in slowed):
        board.mark(link)
    board.offer_slots("wrong", list(_FAULTS.values())[: len(_links.SLOTS)])

    left, right = 52, race.width - 6
    px_per_s = (right - left) / result.time_s
    race.text(
        8, 18, f"Time spent sending, in\n1 of {result.cluster.nodes:,} servers", size="small", align="left", bold=True
    )
    for gpu, time_s in own_s.items():
        y, done_x, color = 56 + 33 * gpu, left + time_s * px_per_s, "bottleneck" if gpu in slowed else "network"
        race.text(left - 6, y, f"GPU {gpu}", size="small", align="right")
        race.box(left, right, y - 12, y + 12, "grid", behind=True)
        race.box(left, done_x, y - 12, y + 12, color, alpha=0.35, tip=units.format_time(time_s), pin=gpu == 0)
        if right - done_x > 44:
            race.text((done_x + right) / 2, y, "waits", "muted", size="small")
        with race.moving():
            race.box(left, left + np.minimum(now_s, time_s) * px_per_s, y - 12, y + 12, color)
    race.line([right, right], [40, 308], width=1.5)
    race.text(right, 320, f"All done at {units.format_time(result.time_s)}", size="small", align="right", bold=True)


def readout(result: collectives.Prediction) -> Readout:
    slowdown = result.time_s / _time_s(result)
    slowest = min(_paths(result).values(), key=lambda path: path.gbps)
    slowed, gpus = len(_slowed(result)), result.cluster.gpus
    few = f"{slowed} of {gpus:,} GPUs {'is' if slowed == 1 else 'are'} held to {units.format_gbps(slowest.gbps)}"
    few += " (an estimate)" if slowest.label == "SYS" else ""
    if not result.faults:
        why = f"All {gpus:,} GPUs reach a NIC through their own PCIe switch. Drag NIC 0 to another slot."
    elif not slowed:
        why = "The path is longer, but the NIC is still its narrowest link. A faster NIC would expose the fault."
    elif result.latency_s > result.transfer_s:
        why = f"{few}, but latency rules a message this small. A test with small messages would miss the fault."
    else:
        why = f"{few}, and the rest wait. Every port of the network's switches is up, and none drops a packet."
    return Readout(
        [
            Stat("Time for the collective", result.time_s, units.format_time),
            Stat("Against a healthy job", slowdown, units.format_ratio),
            Stat("busbw", result.busbw_bytes_per_s, units.format_bytes_per_s),
            Stat("Slowest GPU's path", slowest.gbps, units.format_gbps),
        ],
        why,
    )
