from collections.abc import Mapping
from functools import lru_cache
from typing import Any

import numpy as np

from aifabric_widgets import units
from aifabric_widgets.models import Cluster, Job, domains
from aifabric_widgets.ui import Axis, Chart, Diagram, Panel, Readout, Stat, call, controls
from aifabric_widgets.ui._control import AnyControl

_GPUS, _GPUS_PER_NODE, _RACKS, _ACROSS = 256, 4, 4, 8
_PER_RACK = _GPUS // _RACKS
_DOMAINS = [8, 16, 32, 64, 72]
_GPUS_PER_COPY = 128
_JOBS = {"Experts: DeepSeek-V3": "expert", "Tensor: Llama 3 405B": "tensor", "Data only: Llama 3 8B": "data"}
_CELL, _ROW = 11.5, 26
_NETWORK_Y, _TOP, _FLOOR_Y = 27, 45, 279


def network_edge(**start: Any) -> Panel:
    """Where does the network start?"""
    sizes = Axis(
        "GPUs in an NVLink domain", -0.6, len(_DOMAINS) - 0.4, ticks=dict(enumerate(map(str, _DOMAINS))), grid=False
    )
    shares = Axis("", 0, 1.1, ticks={share / 4: f"{share / 4:.0%}" for share in range(5)})
    return Panel(
        "Where does the network start?",
        controls={
            "nvlink_domain": controls.steps("NVLink domain", _DOMAINS, 8, "{} GPUs".format),
            "kind": controls.menu("Job", _JOBS, "expert"),
            "group": controls.steps("Expert or tensor group", [4, 8, 16, 32, 64, 128], 64, "{} GPUs".format),
            "nic_gbps": controls.steps("NIC speed", [100, 200, 400, 800], 400, units.format_gbps),
        },
        scenarios={
            "Experts in one rack": {"nvlink_domain": 72},
            "Too wide for a rack": {"nvlink_domain": 72, "group": 128},
            "Tensor 8": {"kind": "tensor", "group": 8},
            "Tensor 16": {"kind": "tensor", "group": 16},
        },
        adapt=_adapt,
        model=_model,
        canvases=[
            Diagram("GPU 0's group, in a job of 256 GPUs", share=0.6),
            Chart("Share of bytes that reach the network", sizes, shares, share=0.4),
        ],
        draw=_draw,
        readout=readout,
        start=start,
    )


def _adapt(named: Mapping[str, AnyControl]) -> None:
    named["group"].disabled = named["kind"].value == "data"


def _model(kind: str, group: int, **hardware: Any) -> object:
    job = {
        "expert": call(Job, "DeepSeek-V3", expert=group, pipeline=_GPUS // _GPUS_PER_COPY, data=_GPUS_PER_COPY),
        "tensor": call(
            Job, "Llama 3 405B", tensor=group, pipeline=_GPUS_PER_COPY // group, data=_GPUS // _GPUS_PER_COPY
        ),
        "data": call(Job, "Llama 3 8B", data=_GPUS),
    }[kind]
    return call(domains.split, job, call(Cluster, gpu="GB200", nodes=_GPUS // _GPUS_PER_NODE, **hardware))


@lru_cache(maxsize=128)
def _network_share(job: Job, nvlink_domain: int) -> float:
    return domains.split(job, Cluster("GB200", _GPUS // _GPUS_PER_NODE, nvlink_domain=nvlink_domain)).network_share


def _group(job: Job) -> tuple[str, int]:
    """The job's most talkative kind of parallelism, and its width."""
    return next((kind, getattr(job, kind)) for kind in _JOBS.values() if getattr(job, kind) > 1)


def _draw(split: domains.Split, diagram: Diagram, chart: Chart) -> None:
    _draw_racks(split, diagram)
    for place, size in enumerate(_DOMAINS):
        share, chosen = _network_share(split.traffic.job, size), size == split.traffic.cluster.nvlink_domain
        tip = f"Domains of {size}: {units.format_share(share)}"
        chart.box(place - 0.36, place + 0.36, 0, share, "network", alpha=1 if chosen else 0.3, tip=tip, pin=chosen)
        chart.text(place, share + 0.045, units.format_share(share), "ink" if chosen else "muted", bold=chosen)


def _draw_racks(split: domains.Split, diagram: Diagram) -> None:
    cluster, (_, group) = split.traffic.cluster, _group(split.traffic.job)
    used, size = cluster.gpus // cluster.domains, cluster.nvlink_domain or 0
    pitch, wide = (diagram.width - 12) / _RACKS, _ACROSS * _CELL
    diagram.box(4, diagram.width - 12, 4, _NETWORK_Y, "network", alpha=0.18)
    network = f"The back-end network: {units.format_gbps(cluster.nic_gbps)} for each GPU"
    diagram.text(diagram.width / 2 - 4, 16, network, size="small")

    for rack in range(_RACKS):
        left = 20 + rack * pitch
        diagram.box(left - 16, left + wide + 7, _TOP - 7, _FLOOR_Y, "card", outline="wait", behind=True)
        diagram.text(left + wide / 2 - 4, _FLOOR_Y + 10, f"Rack {rack}", "muted", size="small")
        # The lowest domain first, so that a cable in use is drawn over the idle ones that pass it.
        for first in reversed(range(0, _PER_RACK, used)):
            top = _TOP + first // _ACROSS * _ROW
            edges = (left - 3, left + wide + 3, top, top + size // _ACROSS * _ROW - 6)
            diagram.box(*edges, "nvlink", alpha=0.1, outline="nvlink", behind=True)
            in_use = group > used and rack * _PER_RACK + first < group
            color, width = ("network", 3) if in_use else ("wait", 1.5)
            diagram.line([left - 3, left - 10, left - 10], [top + 10, top + 10, _NETWORK_Y], color, width=width)
        if size > used:
            spare_y = _TOP + used // _ACROSS * _ROW + 9
            diagram.text(left + wide / 2, spare_y, f"{size - used} left over", "muted", size="small")

    gpu = np.arange(_GPUS)
    x = 20 + gpu // _PER_RACK * pitch + gpu % _ACROSS * _CELL
    y = _TOP + gpu % _PER_RACK // _ACROSS * _ROW + 10
    colors = np.select([gpu == 0, gpu >= group, gpu < used], ["ink", "wait", "nvlink"], "network")
    diagram.box(x + 1.2, x + _CELL - 1.2, y - 6, y + 6, colors.tolist(), tip=[f"GPU {each}" for each in gpu])
    diagram.key("GPU 0", "ink")
    diagram.key("reached by NVLink", "nvlink")
    diagram.key("reached by the network", "network")
    diagram.key("other groups", "wait")


def readout(split: domains.Split) -> Readout:
    cluster, (kind, group) = split.traffic.cluster, _group(split.traffic.job)
    spanned = -(-group // (cluster.gpus // cluster.domains))
    if spanned == 1:
        where = f"Each {kind} group of {group} fits in one domain, so only pipeline and data traffic leave it."
    else:
        leaves = "its all-to-all sends to every member" if kind == "expert" else "its ring leaves each only once"
        where = f"A group of {group} spans {spanned} domains (the blue outlines), and {leaves}."
    ratio = units.format_ratio(max(split.network_s / split.nvlink_s, split.nvlink_s / split.network_s))
    busier, other = ("NIC", "NVLink") if split.network_s > split.nvlink_s else ("NVLink", "NIC")
    return Readout(
        [
            Stat("Reaches the network", split.network_share, units.format_share),
            Stat("A NIC sends, a step", split.network_bytes, units.format_bytes),
            Stat("NIC is busy for", split.network_s, units.format_time),
            Stat("NVLink is busy for", split.nvlink_s, units.format_time),
        ],
        f"{where} The limit is each GPU's {busier}, which is busy for {ratio} as long as its {other}.",
    )
