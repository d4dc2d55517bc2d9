"""Parameter counts and traffic volumes against the published ones."""

from collections.abc import Iterator
from dataclasses import replace

from aifabric_widgets import _data, catalog, units
from aifabric_widgets._validation.row import Comparison, Row
from aifabric_widgets.models import Cluster, Job, traffic, transformer


def parameter_counts() -> Iterator[Row]:
    named = _data.published("parameters")
    for model, total in zip(named["model"], named["total"], strict=True):
        yield _count(model, total, transformer.parameters(model).total, last_digit=1e9)
    active = transformer.parameters("DeepSeek-V3").active
    yield _count("DeepSeek-V3, active for one token", named["deepseek_active"], active, last_digit=1e9)

    table, gpt3 = _data.published("megatron_sizes"), catalog.model("GPT-3 175B")
    for hidden, layers, billions in zip(table["hidden"], table["layers"], table["billions"], strict=True):
        counted = transformer.parameters(replace(gpt3, hidden=hidden, feed_forward=4 * hidden, layers=layers))
        yield _count(f"Megatron GPT, {layers} layers of {hidden:,}", billions * 1e9, counted.total, 0.1e9)


def volumes() -> Iterator[Row]:
    hpn = _data.published("hpn_volumes")
    job = Job("GPT-3 175B", tensor=hpn["tensor"], pipeline=hpn["pipeline"], data=hpn["data"], sequence_tokens=2048)
    sizes = {exchange.kind: exchange.size_bytes for exchange in traffic.exchanges(job)}
    for kind, last_digit in (("data", 0.1e9), ("pipeline", 1e6)):
        yield Comparison(
            name=f"GPT-3 at Alibaba: one {kind}-parallel message",
            published=hpn[f"{kind}_bytes"],
            model=sizes[kind],
            format=units.format_bytes,
            tolerance=last_digit / 2 / hpn[f"{kind}_bytes"],
            calibration=False,
        )


def formulas() -> Iterator[Row]:
    """In the symbols of Narayanan et al. Tensor and pipeline are their formulas, and the rest are derived here."""
    gpt3, mixtral = catalog.model("GPT-3 175B"), catalog.model("Mixtral 8x7B")
    layers, h, s = gpt3.layers, gpt3.hidden, gpt3.positions
    t, p, d, b, m, e = 8, 8, 16, 1, 96, 8
    one_lap = (d - 1) / d * transformer.parameters(gpt3.name).total / (t * p)
    one_alltoall = b * s * mixtral.experts_per_token * mixtral.hidden * (e - 1) / e
    dense = Job(gpt3.name, tensor=t, pipeline=p, data=d, batch_sequences=m * b * d, sequence_tokens=s)
    sparse = Job(mixtral.name, data=d, expert=e, batch_sequences=m * b * d, sequence_tokens=s)
    for job, kind, numbers in (
        (dense, "tensor", 8 * b * s * h * (t - 1) / t * layers / p * m),
        (dense, "pipeline", b * s * h / t * m * 2 * (p - 1) / p),
        (dense, "data", 2 * one_lap),
        (replace(dense, sharded=True), "data", 3 * one_lap),
        (sparse, "expert", 4 * one_alltoall * mixtral.expert_layers * m),
    ):
        yield Comparison(
            name=f"{job.model}: {kind}-parallel bytes that a GPU sends{', sharded' if job.sharded else ''}",
            published=2 * numbers,
            model=traffic.place(job, Cluster(nodes=job.gpus // 8)).sent_bytes(kind),
            format=units.format_bytes,
            tolerance=0.001,
            # The model was built on these formulas. This shows only that its flows add up to them.
            calibration=True,
        )


def _count(name: str, published: float, counted: int, last_digit: float) -> Row:
    """Publishers round or cut off, so a count may differ by one in the last digit printed."""
    return Comparison(
        name=name,
        published=published,
        model=counted,
        format=lambda count: f"{count / 1e9:,.2f} B",
        tolerance=last_digit / published,
        calibration=False,
    )
