"""The constants of the step model. None belongs to one cluster, or to one GPU.

All are fitted to measured steps by `python -m tools.calibrate`, and kept in `data/fitted.json`.
"""

from dataclasses import dataclass

from aifabric_widgets import _data


@dataclass(frozen=True, kw_only=True)
class Factors:
    matmul: float
    """How much longer a training run's matrix products take than the GPU's best one."""
    attention: float
    """The same for a fused attention kernel, whose FLOPs are counted with the masked tokens that it skips."""
    narrow: float
    """The width of matrix at which a product runs at half its rate."""
    memory: float
    """How much longer the activations take than one write and one read at the memory's full rate."""
    scores: float
    """The same for attention's scores, where no fused kernel keeps them out of memory."""
    layer_s: float
    """What one pass through one layer costs however few its tokens: its kernels must each start, fill and drain."""
    expert_s: float
    """What a layer of experts adds to that."""
    hidden: float
    """The share of tensor, context and expert traffic that a tuned program hides behind computing."""


FACTORS = Factors(**_data.fitted("steps")["constants"])
