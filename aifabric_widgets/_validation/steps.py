"""The step model against measured training runs."""

import statistics
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

from aifabric_widgets import _data, units
from aifabric_widgets._validation import ranges
from aifabric_widgets._validation.row import Comparison, Row, Score
from aifabric_widgets.formats import design_file
from aifabric_widgets.models import Cluster, design, injection, stragglers
from aifabric_widgets.models.evidence import _training_runs, _unseen

_TUNED = ("DGX Cloud", "SimuMax", "LLM Foundry")
_SORTS: dict[str, tuple[Callable[[_unseen.StepCase], bool], float]] = {
    "Tuned dense models in BF16": (lambda case: _sort(case) == "dense" and case.publisher in _TUNED, 0.12),
    "Dense models in FP8": (lambda case: case.job.precision == "fp8" and _sort(case) != "experts", 0.15),
    "Dense models in FP4": (lambda case: case.job.precision == "fp4" and _sort(case) != "experts", 0.15),
    "Models with experts": (lambda case: _sort(case) == "experts", 0.25),
    "Small dense models, many of them untuned": (lambda case: _sort(case) == "dense, small", 0.25),
}


def unseen() -> Iterator[Row]:
    for name, (belongs, target) in _SORTS.items():
        yield _mean_error(name, list(filter(belongs, _unseen.steps())), at_most=target)
    yield from ranges.rows(_unseen.steps(), widest=1.6)


def eight_steps() -> Iterator[Row]:
    """Held to what a fit to these runs alone can reach."""
    cases = list(map(_unseen.step_case, _training_runs.eight_steps()))
    why = "The constants suit newer software, and make recomputing on these A100s too slow."
    for case in cases:
        recompute = "full" if case.job.recompute else "selective"
        row = _step(f"{case.job.shape.name} on {case.job.gpus} A100s, {recompute} recompute", case)
        yield replace(row, tolerance=0.08, known_miss=why if case.job.recompute else "", known_error=0.13)
    yield replace(_mean_error("All eight", cases, at_most=0.04), known_miss=why, known_value=0.04)


def other_runs() -> Iterator[Row]:
    for case in map(_unseen.step_case, _training_runs.megatron_runs()):
        yield _step(f"Megatron {case.job.shape.name} on {case.job.gpus:,} A100s", case)
    yield _step("DeepSeek-V3 on 2,048 H800s", _unseen.step_case(_training_runs.deepseek_run()))
    for case in map(_unseen.step_case, _training_runs.llama_3_runs()):
        row = _step(f"Llama 3 405B on {case.job.gpus:,} H100s", case)
        why = "The model assumes tuned overlap, and no congestion or jitter. What Meta's run had of each is not known."
        yield replace(row, tolerance=0.2, known_miss=why, known_error=-0.2)


def _sort(case: _unseen.StepCase) -> str:
    return _training_runs.sort(case.job)


def _step(name: str, case: _unseen.StepCase) -> Comparison:
    return Comparison(
        name=name, published=case.measured_s, model=case.model_s, format=_seconds, tolerance=0.15, calibration=False
    )


def _mean_error(name: str, cases: Sequence[_unseen.StepCase], at_most: float) -> Score:
    return Score(
        name=f"{name}: mean error of {len(cases)}",
        value=statistics.mean(abs(case.error) for case in cases),
        format="{:.1%}".format,
        at_most=at_most,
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
    "Training steps: each publisher left out of its own fit": unseen,
    "Training steps: eight from Korthikanti et al., left out likewise": eight_steps,
    "Training steps: other published runs, left out likewise": other_runs,
    "Designs: the bill of materials": superpod_bills,
    "Keeping GPUs busy: worked examples, which are arithmetic and not measurement": arithmetic,
}
