"""The three briefs of lesson 10. Each judge lists every constraint that a design misses."""

import os
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any

from aifabric_widgets import _amounts, _checks, catalog, units
from aifabric_widgets.formats import design_file
from aifabric_widgets.models import Cluster, Design, Fault, tenants, wiring
from aifabric_widgets.models.planning.design import Evaluation, Prices, Running, evaluate

_Missed = Iterator[str]
_SEQUENCE_TOKENS = 8192
# Of 1,024 GPUs: one tenant whose experts send for half of every step, and three whose rings do for 30%.
_TENANTS = (
    (128, "alltoall", 1.0, 0.5),
    (384, "all_reduce", 1.21, 0.3),
    (256, "all_reduce", 0.83, 0.3),
    (256, "all_reduce", 1.13, 0.3),
)


def _judge(constraints: Callable[[Evaluation], _Missed]) -> Callable[[Any], str | None]:
    def judge(answer: Any) -> str | None:
        if not isinstance(answer, Design | str | os.PathLike) or answer == "":
            return 'Give the name of a design that you saved, in quotes, such as "my_design.toml".'
        try:
            design = answer if isinstance(answer, Design) else design_file.load(answer)
            # A design may not win by naming its own prices, or its own luck.
            cluster = replace(design.cluster, network_hop_s=None)
            plain = replace(design, cluster=cluster, prices=Prices(), running=Running(), faults=())
            return " ".join([*_as_sold(cluster), *constraints(evaluate(plain))]) or None
        except _checks.InputError as mistake:
            return str(mistake)

    return judge


@_judge
def enterprise(result: Evaluation) -> _Missed:
    yield from _gpus(result, 256)
    yield from _job(result, "Llama 3 70B", 200e9, batch_sequences=512)
    yield from _at_most("Time", result.training_s, 8.5 * _amounts.DAY_S, _amounts.days)
    yield from _at_most("Cost", result.cost_usd, 8.5e6, _amounts.dollars)
    servers_w = sum(item.power_w for item in result.bill if item.group in ("servers", "nics"))
    rack_w = servers_w / result.design.cluster.nodes * result.plan.servers_per_rack
    yield from _at_most("Power for a rack's servers", rack_w, 25e3, _amounts.watts)


@_judge
def training_run(result: Evaluation) -> _Missed:
    yield from _gpus(result, 16_384)
    yield from _job(result, "Llama 3 405B", 15.6e12, batch_sequences=2048)
    if result.plan.network.spines:
        result = evaluate(replace(result.design, faults=(Fault("dead_spine"),)))
    yield from _at_most("Time with a dead spine", result.training_s, 71 * _amounts.DAY_S, _amounts.days)
    yield from _at_most("Cost", result.cost_usd, 550e6, _amounts.dollars)
    yield from _at_most("Power", result.power_w, 21e6, _amounts.watts)


@_judge
def cloud(result: Evaluation) -> _Missed:
    cluster, fabric = result.design.cluster, result.design.fabric
    if wrong_size := list(_gpus(result, 1024)):
        yield from wrong_size
        return
    if (gpu_gbps := cluster.nics_per_node * cluster.nic_gbps / cluster.gpus_per_node) < 400:
        yield f"Bandwidth: each GPU has {units.format_gbps(gpu_gbps)}, and tenants were promised 400 Gb/s."
    if fabric.transport == "tcp":
        yield "Transport: tenants were promised RDMA."
    if fabric.wiring == "rail_only":
        yield "Reach: a tenant who rents single GPUs has no neighbour to relay for it, so the rails must be joined."
    yield from _at_most("The network's cost", result.network_usd, 3.9e6, _amounts.dollars)
    listed = [
        tenants.Tenant(gpus // cluster.gpus_per_node, collective=collective, step_s=step_s, network_share=share)
        for gpus, collective, step_s, share in _TENANTS
    ]
    network = wiring.build(cluster, fabric, dead_spines=[0] if result.plan.network.spines else [])
    worst = max(each.slowdown for each in tenants.share(network, listed, placement="scattered", steps=10).shares)
    yield from _at_most("The worst tenant's slowdown", worst - 1, 0.05, units.format_share)


def _as_sold(cluster: Cluster) -> _Missed:
    """A design may not win with hardware that the bill has no price for."""
    if not all(isinstance(each, str | None) for each in (cluster.gpu, cluster.nic)):
        yield "Hardware: a brief is answered with GPUs and NICs from the catalog, and not with your own."
    sold = catalog.gpu(cluster.gpu).nvlink_domain
    if (cluster.nvlink_domain or sold) > sold:
        yield f"NVLink: it joins at most {sold} {cluster.gpu}s as they are sold, and not {cluster.nvlink_domain:,}."


def _gpus(result: Evaluation, gpus: int) -> _Missed:
    if result.design.cluster.gpus != gpus:
        yield f"Size: the brief is for {gpus:,} GPUs, and this has {result.design.cluster.gpus:,}."


def _job(result: Evaluation, model: str, tokens: float, batch_sequences: int) -> _Missed:
    job, memory = result.design.job, result.step.memory
    if (job.model, result.design.tokens, job.sequence_tokens) != (model, tokens, _SEQUENCE_TOKENS):
        yield f"Job: the brief is for {model} on {_amounts.tokens(tokens)} tokens, {_SEQUENCE_TOKENS:,} a sequence."
    yield from _at_most("Batch", job.batch_sequences, batch_sequences, "{:,} sequences".format)
    yield from _at_most("Memory", memory.needed_bytes, memory.capacity_bytes, units.format_bytes)


def _at_most(what: str, value: float, limit: float, shown: Callable[[float], str]) -> _Missed:
    if value > limit:
        amount = "just" if shown(value) == shown(limit) else f"{shown(value)} is"
        yield f"{what}: {amount} over the limit of {shown(limit)}."
