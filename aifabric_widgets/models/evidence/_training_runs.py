"""Published training runs, as jobs on clusters. Their networks are taken not to congest."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, fields, replace
from functools import cache, cached_property
from typing import Any

from aifabric_widgets import _data, catalog
from aifabric_widgets.models.cluster import Cluster
from aifabric_widgets.models.job import Job
from aifabric_widgets.models.training import _compute, _overlap, _work, step
from aifabric_widgets.models.training._factors import FACTORS, Factors

_SMALL_HIDDEN = 4096


@dataclass(frozen=True, kw_only=True)
class Run:
    publisher: str
    job: Job
    cluster: Cluster
    overlap: bool
    measured_s: float

    @cached_property
    def predicted(self) -> step.Step:
        return step.predict(self.job, self.cluster, overlap=self.overlap)

    def model_s(self, factors: Factors) -> float:
        compute_s = _compute.time_s(self.job, self.cluster.gpu, factors)
        parts_s, _ = _overlap.split_s(self.job, self.predicted.exchanges, self.overlap, factors, compute=compute_s)
        return sum(parts_s.values())


def left_out(publisher: str) -> Factors:
    """The constants as fitted without that publisher's runs."""
    folds = _data.fitted("steps")["left_out"]
    return Factors(**folds[publisher]) if publisher in folds else FACTORS


def sort(job: Job) -> str:
    """The sorts of job that are scored apart."""
    if job.shape.experts:
        return "experts"
    if job.precision != "bf16":
        return "dense, 8 or 4 bits"
    return "dense, small" if job.shape.hidden < _SMALL_HIDDEN else "dense"


def fitted_runs() -> tuple[Run, ...]:
    return (*tables(), *eight_steps(), *megatron_runs())


def unfitted_runs() -> tuple[Run, ...]:
    return (*llama_3_runs(), deepseek_run())


@cache
def tables() -> tuple[Run, ...]:
    return tuple(map(_from_table, _data.measured("steps")))


@cache
def eight_steps() -> tuple[Run, ...]:
    table = _data.figure("training", "measured_steps")
    return tuple(
        _on_a100s(_job(table, row, selective=column == "selective_s"), table[column][row])
        for row in range(len(table["model"]))
        for column in ("full_s", "selective_s")
    )


@cache
def megatron_runs() -> tuple[Run, ...]:
    table = _data.figure("training", "megatron_runs")
    return tuple(_on_a100s(_job(table, row), step_s) for row, step_s in enumerate(table["step_s"]))


@cache
def llama_3_runs() -> tuple[Run, ...]:
    """Meta sharded its weights, and published a rate for each GPU in place of a time."""
    table = _data.figure("training", "llama_3_runs")
    layout = {name: table[name] for name in ("tensor", "pipeline", "batch_sequences", "interleave")}

    def run(data: int, flops_per_s: float) -> Run:
        job = Job("Llama 3 405B", data=data, sharded=True, **layout)
        step_s = _work.useful_flops(job) * job.batch_tokens / job.gpus / flops_per_s
        return Run(publisher="Meta", job=job, cluster=Cluster("H100", job.gpus // 8), overlap=True, measured_s=step_s)

    return tuple(map(run, table["data"], table["flops_per_s"]))


@cache
def deepseek_run() -> Run:
    table = _data.figure("training", "deepseek_v3_step")
    job, cluster = Job("DeepSeek-V3", **table["job"]), Cluster(**table["cluster"])
    return Run(publisher="DeepSeek", job=job, cluster=cluster, overlap=True, measured_s=table["step_s"])


def _from_table(row: Mapping[str, str]) -> Run:
    def given(kind: type[Any]) -> dict[str, Any]:
        readers: dict[object, Callable[[str], Any]] = {str: str, bool: lambda cell: cell == "1"}
        columns = [each for each in fields(kind) if each.name in row and each.name not in ("model", "gpu")]
        return {each.name: readers.get(each.type, int)(row[each.name]) for each in columns}

    # The table has no columns for latent attention, or for the reach of a router.
    is_listed = row["model"] == "DeepSeek-V3"
    shape = row["model"] if is_listed else catalog.ModelShape(name=row["model"], **given(catalog.ModelShape))
    return Run(
        publisher=row["publisher"],
        job=Job(shape, **given(Job)),
        cluster=Cluster(row["gpu"], **given(Cluster)),
        overlap=row["overlap"] == "1",
        measured_s=float(row["step_s"]),
    )


def _on_a100s(job: Job, step_s: float) -> Run:
    """These runs date from before overlap was usual, so none is assumed."""
    cluster = Cluster("A100", nodes=job.gpus // 8)
    return Run(publisher="Megatron papers", job=job, cluster=cluster, overlap=False, measured_s=step_s)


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
