"""What one GPU does in a training step, apart from talking: arithmetic, and moving numbers to and from its memory.

    time = matmul factor x FLOPs / best measured rate + memory factor x bytes / memory bandwidth

The two factors are the only fitted constants of the step model (`_training_runs.py`). A forward pass costs 2 FLOPs
for each weight and token, and the backward pass twice that (Narayanan et al., SC 2021). The activations are those
counted by Korthikanti et al. (arXiv 2205.05198), each written once and read once in every pass.

Assumptions: work is spread evenly over all GPUs, in 16 bits. Attention's scores are always recomputed and never kept.
A fused attention kernel spends on that what it saves by skipping masked tokens. A gated layer keeps its two inputs and
not their product. Left out: the poor use that very small matrices make of a GPU.
"""

from dataclasses import dataclass

from aifabric_widgets import catalog
from aifabric_widgets.models import _numbers, transformer
from aifabric_widgets.models.job import Job

# Assumed, for each weight, from the passes of mixed-precision Adam over 32-bit numbers: clear the gradient, unscale it,
# take its norm, clip it, make Adam's step, and copy the weight to 16 bits.
_UPDATE_BYTES = 4 + 8 + 4 + 8 + 28 + 6


@dataclass(frozen=True)
class Factors:
    matmul: float
    memory: float


# Fitted on the eight measured steps. The second is under 1 because the count of bytes is rough.
FACTORS = Factors(matmul=1.22, memory=0.93)


def compute_s(job: Job, gpu: str | catalog.Gpu, factors: Factors = FACTORS) -> float:
    gpu = catalog.gpu(gpu)
    arithmetic_s = _executed_flops(job) / (gpu.matmul_share * gpu.flops_per_s)
    memory_s = _moved_bytes(job) / gpu.memory_bytes_per_s
    return (factors.matmul * arithmetic_s + factors.memory * memory_s) / job.gpus


def useful_flops(job: Job) -> float:
    """For one token, with nothing recomputed."""
    return 3 * sum(_forward_flops(job))


def backward_share(job: Job) -> float:
    """Of a GPU's work. Any repeated forward pass is a part of it."""
    return 1 - 1 / _passes(job)


def kept_bytes(job: Job) -> float:
    """What one layer's forward pass leaves for its backward pass, for one token, over the whole tensor group."""
    shape = job.shape
    chosen = shape.experts_per_token * shape.expert_feed_forward + _numbers.shared_width(shape)
    sparse = shape.expert_layers / shape.layers
    feed_forward = sparse * chosen + (1 - sparse) * shape.feed_forward
    # The inputs of two norms and two blocks. GPT also keeps two masks for dropout.
    between_blocks = (10 if shape.family == "gpt" else 8) * shape.hidden
    inside_blocks = 4 * _numbers.query_width(shape) + 2 * _numbers.kv_width(shape) + 4 * feed_forward
    return between_blocks * copies_between_blocks(job) + inside_blocks


def score_bytes(job: Job) -> float:
    """The same for attention's scores, which a fused kernel never writes to memory."""
    return 0 if job.fused_attention else 5 * job.shape.heads * job.sequence_tokens


def copies_between_blocks(job: Job) -> int:
    return 1 if job.sequence_parallel else job.tensor


def _passes(job: Job) -> int:
    """In forward passes' worth of work."""
    return 4 if job.recompute else 3


def _forward_flops(job: Job) -> tuple[float, float, float]:
    """For one token: in the layers' weights, in attention, and in choosing the next token."""
    shape = job.shape
    output = shape.vocabulary * shape.hidden
    in_layers = transformer.parameters(shape).active - output - _numbers.looked_up(shape)
    latent = shape.latent
    widths = shape.heads * (2 * latent.head_size + latent.rotary_size) if latent else 2 * _numbers.query_width(shape)
    return 2 * in_layers, 2 * shape.layers * job.sequence_tokens * widths, 2 * output


def _executed_flops(job: Job) -> float:
    weights, attention, output = _forward_flops(job)
    attention_passes = _passes(job) if job.fused_attention else 4
    return job.batch_tokens * (_passes(job) * weights + attention_passes * attention + 3 * output)


def _moved_bytes(job: Job) -> float:
    activations = job.batch_tokens * job.shape.layers * (_passes(job) * kept_bytes(job) + 4 * score_bytes(job))
    updated = transformer.parameters(job.shape).total * _UPDATE_BYTES
    return 2 * activations + updated
