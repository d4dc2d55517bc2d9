"""The numbers that a transformer keeps and sends."""

from aifabric_widgets import catalog

BYTES_EACH = 2


def kv_width(shape: catalog.ModelShape) -> int:
    """The numbers that one layer keeps for one token: its keys and values."""
    if shape.latent:
        return shape.latent.kv_rank + shape.latent.rotary_size
    return 2 * shape.kv_heads * shape.hidden // shape.heads
