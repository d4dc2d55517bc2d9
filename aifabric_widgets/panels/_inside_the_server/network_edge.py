import math
from collections.abc import Mapping
from functools import lru_cache
from typing import Any

import numpy as np

from aifabric_widgets import units
from aifabric_widgets.figures.inside_the_server import _parts
from aifabric_widgets.models import Cluster, Job, domains
from aifabric_widgets.ui import Axis, Chart, Diagram, Panel, Readout, Stat, _sketch, call, controls
from aifabric_widgets.ui._control import AnyControl

_GPUS, _GPUS_PER_NODE = 256, 4
_DOMAINS = [8, 16, 32, 64, 72]
_GPUS_PER_COPY = 128
_JOBS = {"Experts: DeepSeek-V3": "expert", "Tensor: Llama 3 405B": "tensor", "Data only: Llama 3 8B": "data"}
_HEIGHT, _NETWORK_Y, _TOP, _ROW, _ROWS = 315, 22, 58, 18, 8
_FEWEST_DRAWN = 64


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
            "group": controls.steps("Group", [4, 8, 16, 32, 64, 128], 64, "{} GPUs".format),
            "nic_gbps": controls.steps("NIC speed", [100, 200, 400, 800], 400, units.format_gbps),
        },
        more=["nic_gbps"],
        scenarios={
            "Experts in one rack": {"nvlink_domain": 72},
            "Too wide for a rack": {"nvlink_domain": 72, "group": 128},
            "Tensor 8": {"kind": "tensor", "group": 8},
            "Tensor 16": {"kind": "tensor", "group": 16},
        },
        adapt=_adapt,
        model=_model,
        canvases=[
            Diagram("NVLink domains, in a job of 256 GPUs", height=_HEIGHT, share=0.6),
            Chart("Share of bytes that reach the network", sizes, shares, share=0.4, height=_HEIGHT),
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
    _draw_domains(split, diagram)
    _draw_shares(split, diagram)
    chart.text((len(_DOMAINS) - 1) / 2, 1.05, "The rest stays on NVLink", "nvlink", size="small", bold=True)
    for place, size in enumerate(_DOMAINS):
        share, chosen = _network_share(split.traffic.job, size), size == split.traffic.cluster.nvlink_domain
        tip = f"Domains of {size}: {units.format_share(share)}"
        chart.box(place - 0.36, place + 0.36, 0, share, "network", alpha=1 if chosen else 0.3, tip=tip, pin=chosen)
        chart.box(place - 0.36, place + 0.36, share, 1, "nvlink", alpha=0.22 if chosen else 0.1)
        chart.text(place, share + 0.045, units.format_share(share), "ink" if chosen else "muted", bold=chosen)
        chart.touch(f"Domains of {size}", place, share + 0.045, {"nvlink_domain": size}, width=0.86)


def _draw_domains(split: domains.Split, diagram: Diagram) -> None:
    """The domains that GPU 0's group spans, and its traffic between them."""
    cluster, (kind, group) = split.traffic.cluster, _group(split.traffic.job)
    used = cluster.gpus // cluster.domains
    count, spanned, columns = (
        math.ceil(a / b) for a, b in ((max(group, _FEWEST_DRAWN), used), (group, used), (used, _ROWS))
    )
    pitch = (diagram.width - 12) / count
    gap = min(10, pitch / 5)
    cell = (pitch - 2 * gap) / columns
    middles = 2 + pitch * (np.arange(count) + 0.5)
    _sketch.keep_flowing(diagram)
    label = f"the back-end network: {units.format_gbps(cluster.nic_gbps)} for each GPU"
    _parts.network(diagram, 2, diagram.width - 10, _NETWORK_Y - 20, label)
    half, bottom = (pitch - gap) / 2, _TOP + _ROWS * _ROW + 8
    diagram.box(middles - half, middles + half, _TOP, bottom, "nvlink", alpha=0.1, outline="nvlink", behind=True)

    gpu = np.arange(min(count * used, _GPUS))
    x = middles[gpu // used] + cell * (gpu % used // _ROWS - (columns - 1) / 2)
    y = _TOP + 4 + _ROW * (gpu % used % _ROWS + 0.5)
    wide = min(cell / 2 - 1, 7)
    colors = np.where(gpu < group, "compute", "wait").tolist()
    diagram.box(x - wide, x + wide, y - 7, y + 7, colors, tip=[f"GPU {each}" for each in gpu])
    for middle in middles[:spanned]:
        _sketch.flow(diagram, [(middle - half + 6, bottom), (middle + half - 6, bottom)], color="nvlink")
        if spanned > 1:
            # A ring leaves a domain once, and an all-to-all from every GPU.
            rate, aside = 1 if kind == "expert" else 0.4, min(6, half / 2)
            _sketch.flow(diagram, [(middle - aside, _TOP), (middle - aside, _NETWORK_Y)], rate)
            _sketch.flow(diagram, [(middle + aside, _NETWORK_Y), (middle + aside, _TOP)], rate)
    if spanned == 1:
        diagram.text(
            diagram.width / 2, (_NETWORK_Y + _TOP) / 2, "The group's own traffic stays on NVLink", "nvlink", bold=True
        )
    left, right = middles[0] - half, middles[spanned - 1] + half
    diagram.line([left, left, right, right], [bottom + 8, bottom + 14, bottom + 14, bottom + 8], width=1.5)
    where = "one NVLink domain" if spanned == 1 else f"{spanned} NVLink domains"
    diagram.text(left, bottom + 26, f"One group of {group} GPUs (green), in {where}", align="left", bold=True)


def _draw_shares(split: domains.Split, diagram: Diagram) -> None:
    """How the bytes divide between the two links, and how their busy time does."""
    left, right = 86, diagram.width - 10
    rows = {"Bytes": split.network_share, "Busy time": split.network_s / (split.network_s + split.nvlink_s)}
    for y, (name, share) in zip((270, 299), rows.items(), strict=True):
        edge = right - share * (right - left)
        diagram.text(left - 8, y, name, align="right", bold=True)
        diagram.box([left, edge], [edge, right], y - 12, y + 12, ["nvlink", "network"])
        if share < 0.84:
            diagram.text(left + 6, y, "NVLink", "paper", align="left", bold=True)
        if share > 0.08:
            diagram.text(right - 6, y, "NIC", "on_pale", align="right", bold=True)


def readout(split: domains.Split) -> Readout:
    cluster, (kind, group) = split.traffic.cluster, _group(split.traffic.job)
    spanned = math.ceil(group / (cluster.gpus // cluster.domains))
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
            Stat("A NIC sends, in a step", split.network_bytes, units.format_bytes),
            Stat("NIC is busy for", split.network_s, units.format_time),
            Stat("NVLink is busy for", split.nvlink_s, units.format_time),
        ],
        f"{where} The limit is each GPU's {busier}, which is busy for {ratio} as long as its {other}.",
    )
