"""What one GPU has to do in a training step, apart from talking: arithmetic, and moving numbers to and from its memory.

A forward pass costs 2 FLOPs for each weight and token, and the backward pass twice that (Narayanan et al., SC 2021).
The activations are those counted by Korthikanti et al. (arXiv 2205.05198), each written once and read once in every
pass. `_compute.py` turns these counts into time.

Assumptions: work is spread evenly over all GPUs. Attention's scores are always recomputed and never kept. A gated layer
keeps its two inputs and not their product.
"""

from dataclasses import dataclass
from functools import lru_cache

from aifabric_widgets.models import _numbers, transformer
from aifabric_widgets.models.job import Job

# Assumed, for each weight, from the passes of mixed-precision Adam over 32-bit numbers: clear the gradient, unscale it,
# take its norm, clip it, make Adam's step, and copy the weight to 16 bits.
_UPDATE_BYTES = 4 + 8 + 4 + 8 + 28 + 6
# For each weight and microbatch: read it in both passes, and add to its 32-bit gradient.
_VISIT_BYTES = 2 + 2 + 8
# For each word of the vocabulary: write its score, turn that into a 32-bit probability, and read that back.
_WORD_BYTES = 2 + 2 + 4 + 4


@dataclass(frozen=True, kw_only=True)
class Work:
    """For one GPU, in one step."""

    layer_flops: float
    """In products with the layers' weights, which are all that `Job.precision` speeds up."""
    attention_flops: float
    output_flops: float
    matrix_width: float
    """Of one GPU's slice of a layer, or of an expert."""
    activation_bytes: float
    """With the tokens that are sorted by expert, and the scores for the next token."""
    score_bytes: float
    """Attention's."""
    weight_bytes: float
    layer_passes: float
    expert_passes: float


@lru_cache(maxsize=1024)
def of(job: Job) -> Work:
    shape, counted, passes = job.shape, transformer.parameters(job.shape), _passes(job)
    tokens = job.batch_tokens / job.gpus
    weights, attention, output = _forward_flops(job)
    held = (counted.total - counted.in_experts + counted.in_experts / job._expert_copies) / (job.tensor * job.pipeline)
    routed = 2 * shape.expert_layers * shape.experts_per_token * shape.hidden * _numbers.BYTES_EACH
    token_bytes = 2 * passes * (shape.layers * kept_bytes(job) + routed) + shape.vocabulary * _WORD_BYTES
    expert_width = shape.expert_feed_forward / (1 if job._folded else job.tensor)
    return Work(
        layer_flops=tokens * passes * weights,
        attention_flops=tokens * (passes if job.fused_attention else 4) * attention,
        output_flops=tokens * 3 * output,
        matrix_width=expert_width if shape.expert_layers and expert_width else shape.hidden / job.tensor,
        activation_bytes=tokens * token_bytes,
        score_bytes=2 * tokens * shape.layers * 4 * score_bytes(job),
        weight_bytes=held * job.microbatches * _VISIT_BYTES + counted.total * _UPDATE_BYTES / job.gpus,
        layer_passes=passes * job.microbatches * shape.layers / job.pipeline,
        expert_passes=passes * job.microbatches * shape.expert_layers / job.pipeline,
    )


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
