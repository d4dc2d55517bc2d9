from collections.abc import Mapping
from typing import Any

import numpy as np

from aifabric_widgets import _checks, catalog, units
from aifabric_widgets.models import Cluster, Job, traffic
from aifabric_widgets.panels._traffic_patterns import peers_drawing
from aifabric_widgets.panels._traffic_patterns.peers_drawing import GPUS_PER_NODE, PATHS
from aifabric_widgets.ui import Axis, Chart, Diagram, Panel, Readout, Stat, call, controls

_LEAST_BYTES, _MOST_BYTES = 1e8, 1e13


def traffic_matrix(**start: Any) -> Panel:
    """Who talks to whom?"""
    kinds = {row: kind.capitalize() for row, kind in enumerate(traffic.KINDS)}
    sizes = {size: units.format_bytes(size) for size in (1e9, 1e12)}
    sent = Axis("Bytes in a step (log scale)", _LEAST_BYTES, 10 * _MOST_BYTES, log=True, ticks=sizes)
    return Panel(
        "Who talks to whom?",
        controls={
            "model": controls.menu("Model", list(catalog.models()), "Llama 3 70B"),
            "tensor": controls.steps("Tensor parallel", [1, 2, 4, 8, 16, 32], 8, _ways),
            "pipeline": controls.steps("Pipeline parallel", [1, 2, 4, 8], 2, _ways),
            "sharded": controls.switch("Shard the parameters (FSDP)"),
            "context": controls.steps("Context parallel", [1, 2, 4, 8], 1, _ways),
            "expert": controls.steps("Expert parallel", [1, 2, 4, 8, 16, 32], 1, _ways),
            "nodes": controls.steps("Nodes of 8 GPUs", [1, 2, 4, 8], 4),
            "batch_sequences": controls.steps("Texts in a batch", [64, 128, 256, 512, 1024], 128, "{:,}".format),
            "sequence_tokens": controls.steps("Tokens in a text", [2048, 8192, 32768, 131072], 8192, "{:,}".format),
            "kind": controls.menu("Traffic in the matrix", ["all", *traffic.KINDS], "all"),
            "sender": controls.count("Chosen GPU", 0, 31, 0),
        },
        more=["model", "context", "expert", "nodes", "batch_sequences", "sequence_tokens", "kind", "sender"],
        display=["kind", "sender"],
        adapt=_fit_sender,
        scenarios={
            "A small model, data only": {"model": "Llama 3 8B", "tensor": 1, "pipeline": 1},
            "Tensor group too wide": {"tensor": 16},
            "Long texts": {"context": 2, "pipeline": 1, "sequence_tokens": 131072},
            "Mixture of experts": {"model": "DeepSeek-V3", "tensor": 1, "pipeline": 1, "expert": 32},
        },
        model=_model,
        canvases=[
            Diagram("Whom one GPU sends to", share=0.34),
            Chart("Every pair of GPUs", _gpu_axis(4), _gpu_axis(4), share=0.38),
            Chart("What the average GPU sends", sent, Axis("", 4.5, -0.5, ticks=kinds, grid=False), share=0.28),
        ],
        draw=_draw,
        readout=readout,
        start=start,
    )


def _fit_sender(shown: Mapping[str, Any]) -> None:
    shown["sender"].max = shown["nodes"].value * GPUS_PER_NODE - 1


def _ways(count: float) -> str:
    return "off" if count == 1 else f"{count} ways"


def _model(model: str, nodes: int, tensor: int, context: int, pipeline: int, **rest: Any) -> object:
    gpus, per_copy = nodes * GPUS_PER_NODE, tensor * context * pipeline
    if gpus % per_copy:
        raise _checks.InputError(
            f"One copy of the model needs tensor × context × pipeline = {per_copy} GPUs, and {gpus} GPUs do "
            "not make a whole number of copies. Lower one of the three, or add nodes under More."
        )
    if rest["expert"] > gpus // per_copy and catalog.model(model).experts:
        raise _checks.InputError(
            f"Experts are shared out among copies of the model, and this layout has {gpus // per_copy}, not "
            f"{rest['expert']}. Lower tensor, context or pipeline, or add nodes under More."
        )
    job = call(Job, model, tensor=tensor, context=context, pipeline=pipeline, data=gpus // per_copy, **rest)
    return call(traffic.place, job, call(Cluster, gpu="H100", nodes=nodes))


def _gpu_axis(nodes: int, sender: bool = False) -> Axis:
    gpus = nodes * GPUS_PER_NODE
    ticks = {(node + 0.5) * GPUS_PER_NODE: str(node) for node in range(nodes)}
    if sender:
        return Axis("From node", gpus, 0, ticks=ticks, grid=False)
    return Axis("To node", 0, gpus, ticks=ticks, grid=False)


def _draw(placed: traffic.Traffic, nodes: Diagram, matrix: Chart, bars: Chart, kind: str, sender: int) -> None:
    peers_drawing.draw(placed, nodes, kind, sender)
    _draw_matrix(placed, matrix, kind)
    matrix.box(0, placed.cluster.gpus, sender, sender + 1, "paper", alpha=0, outline="ink", width=1.5)
    matrix.handle("Row of the matrix", "sender", x=placed.cluster.gpus, y=lambda gpu: gpu + 0.5)
    _draw_bars(placed, bars)
    for name, color in PATHS.values():
        matrix.key(name, color)


def _draw_matrix(placed: traffic.Traffic, matrix: Chart, only: str) -> None:
    nodes, gpus = placed.cluster.nodes, placed.cluster.gpus
    matrix.x, matrix.y = _gpu_axis(nodes), _gpu_axis(nodes, sender=True)
    for edge in range(0, gpus + 1, GPUS_PER_NODE):
        matrix.line([0, gpus], [edge, edge], "wait", width=1)
        matrix.line([edge, edge], [0, gpus], "wait", width=1)

    size_bytes, path = np.zeros((gpus, gpus)), np.zeros((gpus, gpus), dtype=np.int64)
    kinds = np.full((gpus, gpus), "", dtype=object)
    for kind in traffic.KINDS if only == "all" else [only]:
        of_kind = np.zeros((gpus, gpus))
        for flows in (each for each in placed.flows if each.exchange.kind == kind):
            np.add.at(of_kind, (flows.source, flows.target), flows.size_bytes)
            path[flows.source, flows.target] = flows.path
        size_bytes += of_kind
        kinds[of_kind > 0] += f", {kind}"

    source, target = np.nonzero(size_bytes)
    sizes = size_bytes[source, target]
    names = {size: units.format_bytes(size) for size in set(sizes.tolist())}
    pairs = zip(source.tolist(), target.tolist(), sizes.tolist(), kinds[source, target], strict=True)
    colors = np.array([color for _, color in PATHS.values()])
    matrix.box(
        target + 0.06,
        target + 0.94,
        source + 0.06,
        source + 0.94,
        colors[path[source, target]].tolist(),
        alpha=np.interp(np.log10(sizes), [9, 12], [0.42, 1]),
        tip=[f"GPU {a} to GPU {b}: {names[size]}{of_kinds}" for a, b, size, of_kinds in pairs],
    )


def _draw_bars(placed: traffic.Traffic, bars: Chart) -> None:
    for row, kind in enumerate(traffic.KINDS):
        by_path = {path: sent for path in traffic.PATHS if (sent := placed.sent_bytes(kind, path))}
        if not by_path:
            bars.text(_LEAST_BYTES * 1.3, row, "none", "muted", size="small", align="left")
        for index, (path, size_bytes) in enumerate(by_path.items()):
            (where, color), size = PATHS[path], units.format_bytes(size_bytes)
            middle, end = row + (index - (len(by_path) - 1) / 2) * 0.3, max(size_bytes, _LEAST_BYTES * 1.1)
            tip = f"{kind.capitalize()} parallel: {size} {where}"
            bars.box(_LEAST_BYTES, end, middle - 0.13, middle + 0.13, color, tip=tip, pin=True)
            if end < _MOST_BYTES / 10:
                bars.text(end * 1.25, middle, size, size="small", align="left")
            else:
                bars.text(end / 1.25, middle, size, "paper", size="small", align="right", bold=True)


def readout(placed: traffic.Traffic, *, sender: int = 0) -> Readout:
    total = placed.sent_bytes()
    leaving = {kind: placed.sent_bytes(kind, "rail") + placed.sent_bytes(kind, "cross_rail") for kind in traffic.KINDS}
    on_network, crossing = sum(leaving.values()), placed.sent_bytes(path="cross_rail")
    heaviest = max(leaving, key=lambda kind: leaving[kind])
    job = placed.job
    copies = "1 copy" if job.data == 1 else f"{job.data} copies"
    peers = len(peers_drawing.peers(placed, "all", sender))
    data = (
        f"{job.gpus} GPUs train {copies} of {job.shape.name}. "
        f"GPU {sender} sends to {peers} of the other {job.gpus - 1}."
    )
    if not on_network:
        why = "Everything fits in one node, so the network carries nothing."
    else:
        rails = f"{units.format_share(crossing / on_network)} of it crosses" if crossing else "none of it crosses"
        why = (
            f"{heaviest.capitalize()} parallelism makes {units.format_share(leaving[heaviest] / on_network)} "
            f"of the network's load, and {rails} rails."
        )
    return Readout(
        [
            Stat("A GPU sends each step", total, units.format_bytes),
            Stat("Stays on NVLink", 1 - on_network / total, units.format_share),
            Stat("Goes through its NIC", on_network, units.format_bytes),
            Stat("Pairs that talk", placed.talking_share, units.format_share),
        ],
        f"{data} {why}",
    )
