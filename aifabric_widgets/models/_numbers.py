"""The numbers that a transformer keeps and sends."""

from aifabric_widgets import catalog

BYTES_EACH = 2
PRECISIONS = ("bf16", "fp8", "fp4")


def head_size(shape: catalog.ModelShape) -> float:
    return shape.head_size or shape.hidden / shape.heads


def query_width(shape: catalog.ModelShape) -> int:
    """The numbers in one token's queries, over all the heads."""
    return round(shape.heads * head_size(shape))


def kv_width(shape: catalog.ModelShape) -> int:
    """The numbers that one layer keeps for one token: its keys and values."""
    if shape.latent:
        return shape.latent.kv_rank + shape.latent.rotary_size
    return round(2 * shape.kv_heads * head_size(shape))


def shared_width(shape: catalog.ModelShape) -> int:
    """Of the experts that every token uses, side by side."""
    return shape.shared_experts * (shape.shared_feed_forward or shape.expert_feed_forward)


def looked_up(shape: catalog.ModelShape) -> int:
    """The parameters in tables that a token only reads a row of, and that so cost no arithmetic."""
    if shape.family == "gpt":
        return shape.positions * shape.hidden
    return 0 if shape.tied_embeddings else shape.vocabulary * shape.hidden
