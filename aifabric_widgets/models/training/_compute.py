"""How long one GPU takes over its `Work`.

    time = arithmetic / best measured rate + bytes / memory bandwidth + a fixed cost for each pass through a layer

Only the first term shrinks with a faster GPU's FLOPS or with fewer bits. That is why FP8 does not halve a step, and why
a Blackwell GPU reaches a smaller share of its peak than a Hopper. `_factors.py` names the constants.

Assumed: products in 8 and 4 bits reach the same share of their peak as those in 16.
"""

from typing import NamedTuple

from aifabric_widgets import _checks, catalog
from aifabric_widgets.models.job import Job
from aifabric_widgets.models.training import _work
from aifabric_widgets.models.training._factors import FACTORS, Factors


class Terms(NamedTuple):
    arithmetic_s: float
    memory_s: float
    fixed_s: float


def time_s(job: Job, gpu: str | catalog.Gpu, factors: Factors = FACTORS) -> float:
    return sum(terms(job, gpu, factors))


def terms(job: Job, gpu: str | catalog.Gpu, factors: Factors = FACTORS) -> Terms:
    gpu, work = catalog.gpu(gpu), _work.of(job)
    layers_s = work.layer_flops / peak_flops_per_s(gpu, job.precision) * (1 + factors.narrow / work.matrix_width)
    output_s = work.output_flops / gpu.flops_per_s
    attention_s = (
        work.attention_flops / gpu.flops_per_s * (factors.attention if job.fused_attention else factors.matmul)
    )
    moved_bytes = factors.memory * work.activation_bytes + factors.scores * work.score_bytes + work.weight_bytes
    return Terms(
        arithmetic_s=(factors.matmul * (layers_s + output_s) + attention_s) / gpu.matmul_share,
        memory_s=moved_bytes / gpu.memory_bytes_per_s,
        fixed_s=work.layer_passes * factors.layer_s + work.expert_passes * factors.expert_s,
    )


def peak_flops_per_s(gpu: catalog.Gpu, precision: str) -> float:
    peaks = {"bf16": gpu.flops_per_s, "fp8": gpu.fp8_flops_per_s, "fp4": gpu.fp4_flops_per_s}
    if peak := peaks[precision]:
        return peak
    offered = " or ".join(name for name, rate in peaks.items() if rate)
    why = f"{gpu.name} has no {precision.upper()} arithmetic"
    raise _checks.InputError(
        f"precision must be {offered}, since {why}: it has no {precision}_flops_per_s.",
        plain=f"{why}. Choose {offered.upper().replace(' OR ', ' or ')}, or a newer GPU.",
    )
