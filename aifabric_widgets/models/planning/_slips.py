"""Values that a design may have, but that were more likely mistyped: a wrong unit, or a point for a comma."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from aifabric_widgets import _amounts, _data, catalog, units

if TYPE_CHECKING:
    from aifabric_widgets.models.planning.design import Design, Evaluation

# All assumed. Each is far from any real cluster, so that a warning is rare.
_FEWEST_STEPS = 10
_LARGEST_BATCH = 200_000
_ODD_PRICE_FACTOR = 20
_MOST_LOSS = 0.05
_MOST_SLOWDOWN = 5
_LONGEST_RUN_S = 30 * 365 * _amounts.DAY_S


def likely(result: "Evaluation") -> list[str]:
    design = result.design
    found = [*_of_the_job(design), *_of_prices(design), *_of_faults(design), *_of_times(result)]
    if not found and result.training_s > _LONGEST_RUN_S:
        found.append(f"This run would take {_amounts.days(result.training_s)}. Check tokens, nodes and any faults.")
    return [*found, *_of_hardware(design)]


def _of_the_job(design: "Design") -> Iterator[str]:
    tokens, job = design.tokens, design.job
    if tokens < _FEWEST_STEPS * job.batch_tokens:
        example = f"{tokens:g}" if tokens < 1000 else "15"
        yield (
            f"tokens = {tokens:,.0f} is under {_FEWEST_STEPS} steps of {job.batch_tokens:,} tokens. It counts single "
            f"tokens: for {example} trillion, write {example}e12."
        )
    if job.batch_sequences > _LARGEST_BATCH:
        yield f"batch_sequences = {job.batch_sequences:,} is very large. It counts sequences, and not their tokens."


def _of_prices(design: "Design") -> Iterator[str]:
    gpu, prices = catalog.gpu(design.cluster.gpu), design.prices
    usual_gpu_usd = _data.figure("designs", "servers")["unknown_gpu_usd"]
    for key, given, thing, usual in (
        ("gpu_usd", gpu.price_usd if prices.gpu_usd is None else prices.gpu_usd, "a GPU", usual_gpu_usd),
        ("nic_usd", prices.nic_usd, "a 400G NIC", _data.figure("designs", "nics")["nic_usd"]),
        ("port_usd", prices.port_usd, "a 400G port", _data.figure("fabrics", "unit_costs")["port_usd"]),
    ):
        if given and given < usual / _ODD_PRICE_FACTOR:
            yield (
                f"{key} buys {thing} for ${given:g}. It is the price to buy one, in dollars, and a point starts the "
                f"decimals: for ${given * 1000:,.0f}, write {given * 1000:.0f}."
            )
        elif given and given > usual * _ODD_PRICE_FACTOR:
            yield f"{key} buys {thing} for ${given:,.0f}. It is the price of just one, and not of a server or a switch."
    for key in ("copper_factor", "optics_factor"):
        if (factor := getattr(prices, key) or 0) >= _ODD_PRICE_FACTOR:
            yield f"{key} = {factor:g} multiplies prices by that. For {factor:g}% of them, write {factor / 100:g}."


def _of_faults(design: "Design") -> Iterator[str]:
    for fault in design.faults:
        if (loss := fault.loss or 0) > _MOST_LOSS:
            yield f"loss = {loss:g} drops {units.format_share(loss)} of packets. For {loss:g}%, write {loss / 100:g}."
        if (slowdown := fault.slowdown or 0) >= _MOST_SLOWDOWN:
            meant = 1 + slowdown / 100
            yield f"slowdown = {slowdown:g} is {slowdown:g} times as long. For {slowdown:g}% longer, write {meant:g}."
    if (jitter := design.running.jitter) >= 1:
        yield f"jitter = {jitter:g} is {units.format_share(jitter)}. For {jitter:g}%, write {jitter / 100:g}."


def _of_times(result: "Evaluation") -> Iterator[str]:
    run, hop_s = result.run, result.design.cluster.network_hop_s or 0
    if result.design.running.interval_s and run.interval_s < run.save_s:
        yield f"interval_s = {run.interval_s:g} is shorter than saving a checkpoint takes. It is in seconds."
    if (gpu_mtbf_s := run.mtbf_s * run.gpus) < 30 * _amounts.DAY_S:
        yield f"gpu_mtbf_s has every GPU fail each {units.format_time(gpu_mtbf_s)}. It is in seconds, and for one GPU."
    if hop_s >= 0.1:
        yield f"network_hop_s = {hop_s:g} is in seconds. For {hop_s:g} µs, write {hop_s:g}e-6."


def _of_hardware(design: "Design") -> Iterator[str]:
    cluster, fabric, gpu = design.cluster, design.fabric, catalog.gpu(design.cluster.gpu)
    if gpu.price_usd is None and design.prices.gpu_usd is None:
        assumed = _amounts.dollars(_data.figure("designs", "servers")["unknown_gpu_usd"])
        yield f"{gpu} has no price_usd, so {assumed} is assumed."
    if fabric.transport == "tcp":
        if fabric.routing == "adaptive":
            yield "Adaptive routing delivers packets out of order, which slows TCP. The model leaves that out."
    elif cluster.nic and (spoken := catalog.nic(cluster.nic).transports) and fabric.transport not in spoken:
        yield f"{cluster.nic} speaks {' or '.join(spoken)}, and is timed here as if it spoke {fabric.transport}."
