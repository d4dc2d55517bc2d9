from collections.abc import Mapping
from typing import Any

from aifabric_widgets import units
from aifabric_widgets.models import Cluster, Fault, Penalty, collectives, server_paths
from aifabric_widgets.models.communication import _fault_costs
from aifabric_widgets.panels import _names
from aifabric_widgets.panels._inside_the_server import board, links
from aifabric_widgets.ui import Axis, Chart, Diagram, Panel, Readout, Stat, call, controls
from aifabric_widgets.ui._control import AnyControl

_GPUS = 8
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
        scenarios={
            "One wrong slot": {"wrong": "same_socket"},
            "Two across sockets": {"wrong": "other_socket", "count": 2},
            "Two GPUs, one NIC": {"wrong": "shared_nic", "count": 2},
            "No GPUDirect": {"wrong": "no_gpudirect"},
        },
        adapt=_adapt,
        model=_model,
        canvases=[
            Diagram("One server of the job, with each GPU's rate in Gb/s", share=board.SHARE),
            Chart("One collective", _times(), _rows(0), share=1 - board.SHARE),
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
    if wrong in links.SLOTS:
        faults["faults"] = call(Fault, "mispaired_nic", slot=wrong, count=count)
    elif wrong != "none":
        faults["faults"] = call(Fault, wrong, **({"count": count} if wrong == "shared_nic" else {}))
    return call(collectives.predict, collective, size_bytes, call(Cluster, gpu="H100", **hardware), **faults)


def _times() -> Axis:
    return Axis("Time, against a healthy job's", 0, 5, format=units.format_ratio)


def _rows(others: int) -> Axis:
    ticks = {gpu: f"GPU {gpu}" for gpu in range(_GPUS)} | {_GPUS + 0.4: f"{others:,} more"}
    return Axis("", _GPUS + 1.1, -1.5, ticks=ticks, grid=False)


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


def _draw(result: collectives.Prediction, diagram: Diagram, chart: Chart) -> None:
    paths, slowed = _paths(result), _slowed(result)
    drawn = board.Board(diagram, paths[0].server)
    notes = [units.format_number(round(path.gbps)) for path in paths.values()]
    drawn.draw({part for path in paths.values() for part in path.parts}, notes, slowed)
    for gpu, path in sorted(paths.items(), key=lambda each: each[0] in slowed):
        if path.parts[0] != f"GPU {gpu}":
            drawn.light([f"GPU {gpu}", "NVSwitch", path.parts[0]], "nvlink", width=3)
        drawn.light(path.parts, "bottleneck" if gpu in slowed else "network", width=3.5 if gpu in slowed else 2.5)
    for link in dict.fromkeys(paths[gpu].narrowest for gpu in slowed):
        drawn.mark(link)
    diagram.key("at full rate", "network")
    diagram.key("slowed", "bottleneck")
    chart.key("waiting", "wait")

    healthy_s = _time_s(result)
    end = result.time_s / healthy_s
    chart.y = _rows(result.cluster.gpus - _GPUS)
    rows = [(gpu, _time_s(result, path), gpu in slowed) for gpu, path in paths.items()]
    for row, own_s, slow in [*rows, (_GPUS + 0.4, healthy_s, False)]:
        tip = f"At this pace the collective would take {units.format_time(own_s)}"
        chart.box(0, end, row - 0.36, row + 0.36, "wait", behind=True)
        chart.box(0, own_s / healthy_s, row - 0.36, row + 0.36, "bottleneck" if slow else "network", tip=tip)
    chart.line([end, end], [-0.6, _GPUS + 1.1], "ink", width=1.5, pin=True)
    chart.text(0, -1, f" All finish at {units.format_time(result.time_s)}", size="small", align="left", bold=True)


def readout(result: collectives.Prediction) -> Readout:
    slowdown = result.time_s / _time_s(result)
    slowest = min(_paths(result).values(), key=lambda path: path.gbps)
    slowed, gpus = len(_slowed(result)), result.cluster.gpus
    few = f"{slowed} of {gpus:,} GPUs {'is' if slowed == 1 else 'are'} held to {units.format_gbps(slowest.gbps)}"
    few += " (an estimate)" if slowest.label == "SYS" else ""
    if not result.faults:
        why = f"All {gpus:,} GPUs reach a NIC through their own PCIe switch. Now give one server a fault."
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
