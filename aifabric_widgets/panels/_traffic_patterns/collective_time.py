from typing import Any

from aifabric_widgets import catalog, units
from aifabric_widgets.models import Cluster, _ranges, collectives
from aifabric_widgets.models.evidence import _collective_runs
from aifabric_widgets.panels import _names
from aifabric_widgets.panels._traffic_patterns import curves
from aifabric_widgets.ui import Axis, Chart, Panel, Readout, Stat, call, controls

_NODES = [1, 2, 3, 4, 6, 8, 10, 18, 32, 64, 128, 256, 360, 512, 1024, 2048]
_GPUS_PER_NODE = {"The usual": "usual", "1": 1, "2": 2, "4": 4, "8": 8}
_AXIS_TOPS = [30, 60, 120, 240, 300, 600, 1000]
_ONE_NIC = {"gpu": "H200", "nodes": 2, "nics_per_node": 1, "nic_gbps": 400}
_TEN_NODES = {"gpu": "H100", "nodes": 10, "gpus_per_node": 4, "nics_per_node": 4, "nic_gbps": 400}
_POLARIS = {"gpu": "A100", "nodes": 256, "gpus_per_node": 4, "nics_per_node": 2, "nic_gbps": 200}


def collective_time(**start: Any) -> Panel:
    """How long does it take?"""
    size_ticks = {2.0**power: units.format_binary_bytes(2**power) for power in (4, 10, 15, 20, 25, 30)}
    sizes = Axis("Message size", 4, 2**35, log=True, ticks=size_ticks)
    algorithms = {"The fastest": "fastest"} | {look.name: name for name, look in curves.ALGORITHMS.items()}
    clusters = {name: name for name in sorted(run.name for run in _collective_runs.runs())}
    return Panel(
        "How long does it take?",
        controls={
            "size_bytes": controls.steps("Message size", curves.SIZES, 2**28, units.format_binary_bytes),
            "nodes": controls.steps("Nodes", _NODES, 4, "{:,}".format),
            "nic_gbps": controls.steps("NIC speed", [25, 50, 100, 200, 400, 800, 1600], 200, units.format_gbps),
            "collective": controls.menu("Collective", _names.COLLECTIVE_MENU, "all_reduce"),
            "gpu": controls.menu("GPU", list(catalog.gpus()), "A100"),
            "nics_per_node": controls.steps("NICs per node", [1, 2, 4, 8, 16, 32], 8),
            "algorithm": controls.menu("Algorithm", algorithms, "fastest"),
            "gpus_per_node": controls.menu("GPUs per node", _GPUS_PER_NODE, "usual"),
            "sharp": controls.switch("Network switches add (SHARP)"),
            "measured": controls.menu("Dots from", {"The nearest cluster": "nearest"} | clusters, "nearest"),
            "busbw_axis": controls.steps("Top of the busbw axis", _AXIS_TOPS, 240, "{} GB/s".format),
        },
        more=["collective", "gpu", "nics_per_node", "algorithm", "gpus_per_node", "sharp", "measured", "busbw_axis"],
        display=["measured", "busbw_axis"],
        scenarios={
            "A tiny message on 1,024 GPUs": {**_POLARIS, "size_bytes": 256, "busbw_axis": 60},
            "All-to-all": {**_TEN_NODES, "collective": "alltoall", "busbw_axis": 60},
            "Faster than the NIC?": {**_ONE_NIC, "size_bytes": 2**34, "busbw_axis": 120},
            "One server": {"gpu": "H100", "nodes": 1, "nic_gbps": 400, "size_bytes": 2**34, "busbw_axis": 600},
        },
        model=_model,
        canvases=[
            Chart("Time", sizes, Axis("Time", 1e-5, 1, log=True, format=units.format_time), share=0.5),
            Chart("Bus bandwidth", sizes, Axis("busbw (GB/s)", 0, 240), share=0.5),
        ],
        draw=curves.draw,
        readout=readout,
        start=start,
    )


def _model(collective: str, size_bytes: float, algorithm: str, **hardware: Any) -> object:
    stated = {name: hardware[name] for name in ("gpu", "nodes", "gpus_per_node", "nics_per_node", "nic_gbps", "sharp")}
    cluster = call(Cluster, **{name: value for name, value in stated.items() if value not in ("usual", False)})
    named = {} if algorithm == "fastest" else {"algorithm": algorithm}
    return call(collectives.predict, collective, size_bytes, cluster, **named)


def readout(result: collectives.Prediction) -> Readout:
    crossover = units.format_binary_bytes(result.crossover_bytes)
    parts_s = (result.latency_s, result.transfer_s, result.ramp_s)
    latency, transfer, ramp = (units.format_share(part / result.time_s) for part in parts_s)
    link = curves.slower_link(result)
    if result.latency_s > result.time_s / 2:
        why = f"Latency takes {latency} of the time, so faster links would hardly help."
    elif result.transfer_s > result.time_s / 2:
        why = f"Moving bytes through {link} takes {transfer} of the time, so bandwidth sets the pace."
    else:
        why = f"Latency takes {latency} of the time, moving bytes through {link} {transfer}, and the ramp {ramp}."
    method = (
        f"Algorithm: {curves.ALGORITHMS[result.algorithm].name}, on {result.cluster.gpus:,} {result.cluster.gpu} GPUs."
    )
    unchecked = _ranges.unchecked("collectives", result.cluster)
    return Readout(
        [
            Stat("Time", result.time_s, units.format_time),
            Stat("Four real runs in five take", " to ".join(map(units.format_time, result.range_s))),
            Stat("algbw (size ÷ time)", result.algbw_bytes_per_s, units.format_bytes_per_s),
            Stat("busbw", result.busbw_bytes_per_s, units.format_bytes_per_s),
        ],
        " ".join([method, why, f"The crossover is at {crossover}.", *unchecked]),
    )
