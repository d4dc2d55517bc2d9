"""What a job keeps in the memory of its fullest GPU, which is in the first pipeline stage.

A parameter takes 2 bytes, its gradient 2, and the optimizer 12 more (Rajbhandari et al., "ZeRO", SC 2020).
Activations wait for their backward pass, for as many microbatches as the pipeline holds (Korthikanti et al.,
arXiv 2205.05198).

Assumptions: the optimizer's part is spread over the copies of the model, which costs no extra traffic. Sharded weights
are dropped layer by layer, unless a pipeline stage keeps them for its other microbatches, as in `traffic.py`. A job in
8 or 4 bits keeps as much as one in 16. Left out: buffers, fragmentation and the output layer's scores, so leave room.
"""

import math
from dataclasses import dataclass

from aifabric_widgets import catalog
from aifabric_widgets.models import transformer
from aifabric_widgets.models.job import Job
from aifabric_widgets.models.training import _work

_WEIGHT_AND_GRADIENT_BYTES = 4
_OPTIMIZER_BYTES = 12
# The layer at work, and the one that is being fetched.
_GATHERED_LAYERS = 2


@dataclass(frozen=True, kw_only=True)
class Memory:
    weights_bytes: float
    """With their gradients."""
    optimizer_bytes: float
    activations_bytes: float
    capacity_bytes: float

    @property
    def needed_bytes(self) -> float:
        return self.weights_bytes + self.optimizer_bytes + self.activations_bytes

    @property
    def fits(self) -> bool:
        return self.needed_bytes <= self.capacity_bytes


def needed(job: Job, gpu: str | catalog.Gpu) -> Memory:
    counted, layers = transformer.parameters(job.shape), stage_layers(job)
    own_share = layers / job.shape.layers / job.tensor
    held = own_share * (counted.total - counted.in_experts + counted.in_experts / job._expert_copies)
    spread = own_share * counted.total / (job.data * job.context)
    if job.sharded and (job._gathers_each_microbatch or job.microbatches == 1):
        held = min(held, spread + held * _GATHERED_LAYERS / layers)
    return Memory(
        weights_bytes=_WEIGHT_AND_GRADIENT_BYTES * held,
        optimizer_bytes=_OPTIMIZER_BYTES * spread,
        activations_bytes=_activations_bytes(job),
        capacity_bytes=catalog.gpu(gpu).memory_bytes,
    )


def cures(job: Job) -> str:
    """For a job that does not fit."""
    larger = "tensor, pipeline or expert" if job.shape.experts else "tensor or pipeline"
    return f"Raise {larger}, or {'choose a GPU with more memory' if job.recompute else 'turn on recompute'}."


def stage_layers(job: Job) -> int:
    """In the longest stage."""
    return math.ceil(job.shape.layers / job.pipeline)


def _activations_bytes(job: Job) -> float:
    ahead = job.pipeline + ((job.pipeline - 1) / job.interleave if job.interleave > 1 else 0)
    waiting_layers = stage_layers(job) * min(job.microbatches, ahead)
    if job.recompute:
        inputs_bytes = 2 * job.shape.hidden * _work.copies_between_blocks(job)
        token_bytes = waiting_layers * inputs_bytes + _work.kept_bytes(job)
    else:
        token_bytes = waiting_layers * _work.kept_bytes(job)
    tokens = job.microbatch_sequences * job.sequence_tokens / job.context
    return tokens * (token_bytes + _work.score_bytes(job)) / job.tensor
