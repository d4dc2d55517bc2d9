"""Typed access to the shipped data: GPUs, links, model shapes, transports and measured collectives.

Every record has a `source`, and a `basis`: "datasheet", "measured", "simulated" or "assumed".
"""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from types import MappingProxyType

from aifabric_widgets import _checks, _data

__all__ = [
    "CongestionControl",
    "Gpu",
    "Link",
    "ModelShape",
    "Transport",
    "congestion_controls",
    "gpu",
    "gpus",
    "link",
    "links",
    "model",
    "models",
    "transports",
]


@dataclass(frozen=True, kw_only=True)
class Gpu(_data.Record):
    architecture: str
    flops_per_s: float
    """Dense, at 16 bits."""
    memory_bytes: float
    memory_bytes_per_s: float
    nvlink_bytes_per_s: float
    """One way, to all its peers together. For AMD, Infinity Fabric."""
    pcie_bytes_per_s: float
    nvlink_domain: int
    gpus_per_node: int
    nic_gbps: float
    mesh: bool = False
    """Each pair of GPUs has its own link, so a smaller group has less bandwidth."""
    power_w: float | None = None


@dataclass(frozen=True, kw_only=True)
class Link(_data.Record):
    """A kind of link: its true rate one way, and the number that it is sold by."""

    gbps: float
    sold_as: str
    sold_number: float
    inside_server: bool = False


@dataclass(frozen=True, kw_only=True)
class _LatentAttention:
    query_rank: int
    kv_rank: int
    head_size: int
    rotary_size: int


@dataclass(frozen=True, kw_only=True)
class ModelShape(_data.Record):
    family: str
    """ "gpt" has biases, learned positions and one embedding; "llama" has gated layers and two."""
    layers: int
    hidden: int
    feed_forward: int
    heads: int
    kv_heads: int
    vocabulary: int
    positions: int = 0
    experts: int = 0
    experts_per_token: int = 0
    shared_experts: int = 0
    expert_layers: int = 0
    expert_feed_forward: int = 0
    latent: _LatentAttention | None = None


@dataclass(frozen=True, kw_only=True)
class Transport(_data.Record):
    """A way of delivering data, as the card describes it."""

    built_by: str
    congestion_control: str
    multipath: str
    loss_recovery: str
    needs_pfc: str


@dataclass(frozen=True, kw_only=True)
class CongestionControl(_data.Record):
    """A way of deciding how fast to send, as the card describes it."""

    built_by: str
    signal: str
    controls: str
    switch_support: str
    needs_pfc: str


@cache
def gpus() -> Mapping[str, Gpu]:
    return MappingProxyType({row["name"]: Gpu(**row) for row in _data.rows("gpus", "gpu")})


def gpu(name: str) -> Gpu:
    """
    >>> gpu("H100").nvlink_bytes_per_s / 1e9
    450.0
    """
    return gpus()[_checks.choice("gpu", name, gpus())]


@cache
def links() -> Mapping[str, Link]:
    return MappingProxyType({row["name"]: Link(**row) for row in _data.rows("links", "link")})


def link(name: str) -> Link:
    """The link of that name."""
    return links()[_checks.choice("link", name, links())]


@cache
def models() -> Mapping[str, ModelShape]:
    rows = _data.rows("models", "model")
    for row in rows:
        if "latent" in row:
            row["latent"] = _LatentAttention(**row["latent"])
    return MappingProxyType({row["name"]: ModelShape(**row) for row in rows})


def model(name: str | ModelShape) -> ModelShape:
    return name if isinstance(name, ModelShape) else models()[_checks.choice("model", name, models())]


@cache
def transports() -> Mapping[str, Transport]:
    return MappingProxyType({row["name"]: Transport(**row) for row in _data.rows("transports", "transport")})


@cache
def congestion_controls() -> Mapping[str, CongestionControl]:
    rows = _data.rows("congestion_controls", "algorithm")
    return MappingProxyType({row["name"]: CongestionControl(**row) for row in rows})
