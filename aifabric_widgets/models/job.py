"""A training job: a model, a batch, and how the two are cut up over GPUs.

    tensor     each layer's matrices are cut up
    context    each sequence is cut up
    pipeline   the stack of layers is cut into stages
    data       the batch is cut up, over copies of the model
    expert     among that many of the copies, each expert is kept only once. If there are too few copies for that,
               the GPUs of a tensor group each keep whole experts too, which Megatron calls *folding*

GPUs are numbered tensor first, then context, expert, pipeline and the rest of data, so that the most
talkative groups are closest together. Without experts this is the order in "The Llama 3 herd of models"
(arXiv 2407.21783). Whether the job fits in memory is left to `step.predict`.
"""

import math
from dataclasses import KW_ONLY, dataclass

from aifabric_widgets import _checks, catalog
from aifabric_widgets.models import _limits, _numbers

__all__ = ["Job"]


@dataclass(frozen=True)
class Job:
    """A model, its batch, and how the two are cut up over GPUs.

    >>> job = Job("Llama 3 405B", tensor=8, pipeline=16, data=128, batch_sequences=2048)
    >>> job.gpus, job.microbatches
    (16384, 16)

    `sharded` spreads the weights over the data copies too, as FSDP does. `interleave` is the number of
    separate runs of layers on each pipeline stage. `recompute` repeats the forward pass to save memory.
    `precision` is that of the layers' matrix products: "bf16", "fp8" or "fp4". All else stays at 16 bits or more.

    `model` is a name from the catalog, or a `catalog.ModelShape` of your own. Two savings that are now usual can be
    turned off, to describe older runs: `sequence_parallel` spreads the work between a layer's blocks over the tensor
    group too, and `fused_attention` keeps attention's scores out of the GPU's memory.
    """

    model: str | catalog.ModelShape
    _: KW_ONLY
    tensor: int = 1
    context: int = 1
    pipeline: int = 1
    data: int = 1
    expert: int = 1
    sharded: bool = False
    batch_sequences: int = 512
    sequence_tokens: int = 8192
    microbatch_sequences: int = 1
    interleave: int = 1
    recompute: bool = False
    sequence_parallel: bool = True
    fused_attention: bool = True
    precision: str = "bf16"

    def __post_init__(self) -> None:
        own_shape = isinstance(self.model, catalog.ModelShape)
        shape = catalog.model(self.model)
        most = {
            "tensor": shape.heads,
            "context": _limits.GPUS,
            "pipeline": shape.layers,
            "data": _limits.GPUS,
            "expert": _limits.GPUS,
            "batch_sequences": 2**30,
            "sequence_tokens": 2**30,
            "microbatch_sequences": 2**30,
        }
        counts = {name: _checks.count(name, getattr(self, name), 1, high) for name, high in most.items()}
        interleave = _checks.count("interleave", self.interleave, 1, shape.layers)
        if interleave > (stage_layers := math.ceil(shape.layers / counts["pipeline"])):
            raise _checks.InputError(
                f"interleave must be at most {stage_layers}, not {interleave}: {shape.name} has {shape.layers} layers "
                f"for {counts['pipeline']} stages, and each run needs one. Lower interleave or pipeline."
            )
        _checks.settle(self, model=shape if own_shape else shape.name, interleave=interleave, **counts)
        for name in ("sharded", "recompute", "sequence_parallel", "fused_attention"):
            _checks.flag(name, getattr(self, name))
        _checks.settle(self, precision=_checks.choice("precision", self.precision, _numbers.PRECISIONS))
        _checks.count("tensor × context × pipeline × data", self.gpus, 1, _limits.GPUS)

        if self.expert > 1 and not shape.experts:
            others = " and ".join(name for name, other in catalog.models().items() if other.experts)
            why = f"{shape.name} has no experts. {others} do."
            raise _checks.InputError(f"expert must be 1, since {why}", plain=why)
        _divides("tensor", self.tensor, shape.heads, f"attention heads of {shape.name}")
        _divides("context", self.context, self.sequence_tokens, "tokens of a sequence (sequence_tokens)")
        _divides("expert", self.expert, shape.experts, f"experts of {shape.name}")
        if not self._folded:
            _divides("expert", self.expert, self.data, "copies of the model (data)")
        _divides(
            "data × microbatch_sequences",
            self.data * self.microbatch_sequences,
            self.batch_sequences,
            "sequences of a batch (batch_sequences)",
            plain=f"{self.data:,} copies of the model cannot share a batch of {self.batch_sequences:,} sequences "
            "evenly. Use a larger batch, more GPUs for each copy, or fewer GPUs.",
        )

    @property
    def shape(self) -> catalog.ModelShape:
        return self.model if isinstance(self.model, catalog.ModelShape) else catalog.model(self.model)

    @property
    def batch_tokens(self) -> int:
        return self.batch_sequences * self.sequence_tokens

    @property
    def gpus(self) -> int:
        return self.tensor * self.context * self.pipeline * self.data

    @property
    def microbatches(self) -> int:
        """How many pieces each copy of the model works through in one step."""
        return self.batch_sequences // (self.data * self.microbatch_sequences)

    @property
    def _folded(self) -> bool:
        """Whether the experts are dealt out over the GPUs of each tensor group, as well as over the copies."""
        fits_folded = self.expert % self.tensor == 0 and self.data * self.tensor % self.expert == 0
        return self.data % self.expert != 0 and fits_folded

    @property
    def _expert_copies(self) -> int:
        """How many copies of the model share one set of experts."""
        return self.expert // self.tensor if self._folded else self.expert

    @property
    def _gathers_each_microbatch(self) -> bool:
        """As FSDP does. A pipeline stage has several microbatches under way, so it keeps its weights for the step."""
        return self.sharded and self.pipeline == 1


def _divides(name: str, parts: int, whole: int, things: str, plain: str = "") -> None:
    if whole % parts:
        raise _checks.InputError(f"{name} must divide the {whole:,} {things}, and {parts:,} does not.", plain)
