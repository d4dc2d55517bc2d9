"""How many parameters a transformer has, counted from its shape.

The GPT count is that of Narayanan et al., "Efficient large-scale language model training on GPU clusters
using Megatron-LM" (SC 2021). The others add up the weight matrices of each model's published configuration.
They leave out biases and any extra norms, which are under a thousandth of the whole.
"""

from dataclasses import dataclass

from aifabric_widgets import catalog
from aifabric_widgets.models import _numbers

__all__ = ["Parameters", "parameters"]


@dataclass(frozen=True, kw_only=True)
class Parameters:
    """How many learned numbers a model has."""

    total: int
    in_experts: int
    """Those in experts that a router chooses among, which expert parallelism can spread over GPUs."""
    active: int
    """Those that one token uses."""


def parameters(model: str | catalog.ModelShape) -> Parameters:
    """Count a model's parameters, from its name in the catalog or from a shape of your own.

    >>> round(parameters("Llama 3 70B").total / 1e9, 2)
    70.55
    """
    shape = catalog.model(model)
    h = shape.hidden
    if shape.family == "gpt":
        weights = _attention(shape) + 2 * h * shape.feed_forward
        biases_and_norms = 9 * h + shape.feed_forward
        total = shape.layers * (weights + biases_and_norms) + (shape.vocabulary + shape.positions) * h
        return Parameters(total=total, in_experts=0, active=total)

    expert = 3 * h * shape.expert_feed_forward
    everywhere = (
        shape.layers * (_attention(shape) + 2 * h)
        + (shape.layers - shape.expert_layers) * 3 * h * shape.feed_forward
        + shape.expert_layers * (3 * h * _numbers.shared_width(shape) + shape.experts * h)
        + shape.vocabulary * h
        + _numbers.looked_up(shape)
        + h
    )
    in_experts = shape.expert_layers * shape.experts * expert
    chosen = shape.expert_layers * shape.experts_per_token * expert
    return Parameters(total=everywhere + in_experts, in_experts=in_experts, active=everywhere + chosen)


def _attention(shape: catalog.ModelShape) -> int:
    h, latent = shape.hidden, shape.latent
    if latent is None:
        return 2 * h * _numbers.query_width(shape) + h * _numbers.kv_width(shape)
    query_width = shape.heads * (latent.head_size + latent.rotary_size)
    queries = latent.query_rank * (h + 1 + query_width) if latent.query_rank else h * query_width
    keys_and_values = h * _numbers.kv_width(shape) + latent.kv_rank * (1 + 2 * shape.heads * latent.head_size)
    return queries + keys_and_values + shape.heads * latent.head_size * h
