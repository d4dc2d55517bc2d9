"""The step model against measured training runs."""

from collections.abc import Iterator
from dataclasses import replace

from aifabric_widgets import _data, units
from aifabric_widgets._validation.row import Comparison, Row, Score
from aifabric_widgets.formats import design_file
from aifabric_widgets.models import Cluster, design, injection, stragglers
from aifabric_widgets.models.evidence import _training_runs


def left_out() -> Iterator[Row]:
    runs = _training_runs.eight_steps()
    rows = [
        Comparison(
            name=f"GPT {run.model} on {run.job.gpus} A100s, {'full' if run.job.recompute else 'selective'} recompute",
            published=run.measured_s,
            model=model_s,
            format=_seconds,
            tolerance=0.08,
            # The constants did not see this run, but the choice of the model's terms did.
            calibration=True,
        )
        for run, model_s in zip(runs, _training_runs.left_out_s(runs), strict=True)
    ]
    yield from rows
    mean = sum(abs(row.error) for row in rows) / len(rows)
    yield Score(name="Mean error", value=mean, format="{:.1%}".format, at_most=0.04, calibration=True)


def other_runs() -> Iterator[Row]:
    for run in _training_runs.megatron_runs():
        yield Comparison(
            name=f"Megatron GPT {run.model} on {run.job.gpus:,} A100s",
            published=run.measured_s,
            model=run.predicted().time_s,
            format=_seconds,
            tolerance=0.15,
            calibration=False,
        )
    for step, flops_per_s in _training_runs.llama_3_steps():
        yield Comparison(
            name=f"Llama 3 405B on {step.job.gpus:,} H100s, for each GPU",
            published=flops_per_s,
            model=step.flops_per_s,
            format=lambda rate: f"{rate / 1e12:.0f} TFLOPS",
            tolerance=0.2,
            calibration=False,
        )


def superpod_bills() -> Iterator[Row]:
    """The sizes that leave no server out for fabric managers."""
    table, shipped = _data.figure("fabrics", "superpod_h100"), design_file.load(design_file.examples()["superpod"])
    for row, gpus in enumerate(table["gpus"]):
        if table["managers"][row]:
            continue
        job = replace(shipped.job, data=gpus // 16, batch_sequences=gpus)
        bill = design.evaluate(replace(shipped, job=job, cluster=replace(shipped.cluster, nodes=gpus // 8))).bill
        for things, columns, groups in (
            ("switches", ("leaves", "spines", "cores"), ("leaves", "spines", "cores")),
            ("cables", ("host_links", "leaf_spine_links", "spine_core_links"), ("copper", "optics")),
        ):
            yield Comparison(
                name=f"SuperPOD of {gpus:,} GPUs: {things}",
                published=sum(table[column][row] for column in columns),
                model=sum(item.count for item in bill if item.group in groups),
                format="{:,}".format,
                # The rule for rounding up to whole switches was read from this table.
                calibration=True,
            )


def arithmetic() -> Iterator[Row]:
    yield Comparison(
        name="1,023 GPUs at 5 µs and one at 50: the others' wait",
        published=45e-6,
        model=stragglers.barrier(1024, 5e-6, straggler_s=50e-6).idle_s,
        format=units.format_time,
        tolerance=0.001,
        calibration=False,
    )
    yield Comparison(
        name="A node of eight 400G NICs",
        published=3200,
        model=injection.totals(Cluster("H100")).node_gbps,
        format=units.format_gbps,
        calibration=False,
    )


def _seconds(time_s: float) -> str:
    return f"{time_s:.2f} s"


SECTIONS = {
    "Training steps: each model left out of its own fit": left_out,
    "Training steps: runs that no fit used": other_runs,
    "Designs: the bill of materials": superpod_bills,
    "Keeping GPUs busy: worked examples, which are arithmetic and not measurement": arithmetic,
}
