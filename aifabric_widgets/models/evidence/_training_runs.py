"""Published training runs as jobs, and the fit of the step model's two constants to them.

These runs date from before overlap was usual, so none is assumed. Their networks are taken not to congest.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from aifabric_widgets import _data, catalog
from aifabric_widgets.models.cluster import Cluster
from aifabric_widgets.models.job import Job
from aifabric_widgets.models.training import _overlap, _work, step


@dataclass(frozen=True)
class Run:
    model: str
    job: Job
    measured_s: float

    def predicted(self) -> step.Step:
        return step.predict(self.job, Cluster("A100", nodes=self.job.gpus // 8), overlap=False)

    def model_s(self, factors: _work.Factors = _work.FACTORS) -> float:
        compute_s = _work.compute_s(self.job, "A100", factors)
        parts_s, _ = _overlap.split_s(self.job, self.predicted().exchanges, overlap=False, compute=compute_s)
        return sum(parts_s.values())


def eight_steps() -> list[Run]:
    table = _data.figure("training", "measured_steps")
    return [
        Run(model, _job(table, row, selective=column == "selective_s"), table[column][row])
        for row, model in enumerate(table["model"])
        for column in ("full_s", "selective_s")
    ]


def megatron_runs() -> list[Run]:
    table = _data.figure("training", "megatron_runs")
    return [Run(model, _job(table, row), table["step_s"][row]) for row, model in enumerate(table["model"])]


def llama_3_steps() -> list[tuple[step.Step, float]]:
    """Each with its published FLOP/s a GPU. Meta sharded its weights, and overlapped."""
    runs = _data.figure("training", "llama_3_runs")
    layout = {name: runs[name] for name in ("tensor", "pipeline", "batch_sequences", "interleave")}
    jobs = [Job("Llama 3 405B", data=data, sharded=True, **layout) for data in runs["data"]]
    steps = [step.predict(job, Cluster("H100", nodes=job.gpus // 8)) for job in jobs]
    return list(zip(steps, runs["flops_per_s"], strict=True))


def fit(runs: Sequence[Run]) -> _work.Factors:
    """Least squares on the relative errors. With no overlap, a step's time is linear in both constants."""
    corners = [_work.Factors(*corner) for corner in ((0, 0), (1, 0), (0, 1))]
    shares = np.array([[run.model_s(corner) / run.measured_s for corner in corners] for run in runs])
    matmul, memory = np.linalg.lstsq(shares[:, 1:] - shares[:, :1], 1 - shares[:, 0], rcond=None)[0]
    return _work.Factors(float(matmul), float(memory))


def left_out_s(runs: Sequence[Run]) -> list[float]:
    """Each run's time, by constants that were fitted without any run of its model."""
    fits = {model: fit([run for run in runs if run.model != model]) for model in {run.model for run in runs}}
    return [run.model_s(fits[run.model]) for run in runs]


def _job(table: Mapping[str, Any], row: int, selective: bool = False) -> Job:
    given = {name: column[row] for name, column in table.items() if isinstance(column, tuple)}
    gpt3, hidden, heads = catalog.model("GPT-3 175B"), given["hidden"], given["heads"]
    sizes = {"hidden": hidden, "feed_forward": 4 * hidden, "layers": given["layers"], "heads": heads, "kv_heads": heads}
    layout = ("tensor", "pipeline", "batch_sequences", "microbatch_sequences", "interleave")
    return Job(
        replace(gpt3, name=f"GPT {given['model']}", **sizes),
        data=given["gpus"] // (given["tensor"] * given["pipeline"]),
        sequence_tokens=gpt3.positions,
        recompute=not selective,
        sequence_parallel=selective,
        fused_attention=False,
        **{name: given[name] for name in layout},
    )
