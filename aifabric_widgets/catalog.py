"""Typed access to the shipped data: GPUs, NICs, links, model shapes and transports.

Every record has a `source`, and a `basis`: "datasheet", "measured", "simulated" or "assumed".

A `Gpu`, a `Nic` or a `ModelShape` of your own works wherever a name does. It is easiest to change one of ours:

>>> from dataclasses import replace
>>> gpu(replace(gpu("H100"), name="Ours", memory_bytes=200e9)).name
'Ours'
"""

import re
from collections.abc import Mapping
from dataclasses import dataclass, fields
from functools import cache, lru_cache
from types import MappingProxyType
from typing import Any

from aifabric_widgets import _checks, _data, units

__all__ = [
    "CongestionControl",
    "Gpu",
    "LatentAttention",
    "Link",
    "ModelShape",
    "Nic",
    "Transport",
    "congestion_controls",
    "gpu",
    "gpus",
    "link",
    "links",
    "model",
    "models",
    "nic",
    "nics",
    "transports",
]


@dataclass(frozen=True, kw_only=True)
class Gpu(_data.Record):
    """A GPU, and the server that it usually comes in."""

    architecture: str
    """The NVSwitches of "Hopper", "Blackwell" and "Rubin" can add numbers (NVLS)."""
    flops_per_s: float
    """Dense, at 16 bits."""
    memory_bytes: float
    """As its driver reports it."""
    memory_bytes_per_s: float
    nvlink_bytes_per_s: float
    """One way, to all its peers together. For AMD, Infinity Fabric."""
    pcie_bytes_per_s: float
    nvlink_domain: int
    """The most GPUs that NVLink joins: 2 for cards bridged in pairs, and 1 if there is no NVLink."""
    gpus_per_node: int
    nic_gbps: float
    mesh: bool = False
    """Each pair of GPUs has its own link, so a smaller group has less bandwidth."""
    power_w: float | None = None
    fp8_flops_per_s: float | None = None
    fp4_flops_per_s: float | None = None
    matmul_share: float = 0.75
    """The share of `flops_per_s` that its best matrix product reaches. The default is assumed."""
    price_usd: float | None = None
    """With its share of a server."""
    successor: str | None = None
    """The GPU of the catalog that is worth trying as an upgrade."""


@dataclass(frozen=True, kw_only=True)
class Nic(_data.Record):
    """A back-end NIC."""

    gbps: float
    transports: tuple[str, ...] = ()
    """Those that it speaks besides TCP, as `Fabric` names them. If empty, any."""
    pcie_generation: int | None = None
    latency_s: float | None = None
    """One way, for a small message."""
    power_w: float | None = None
    price_usd: float | None = None


@dataclass(frozen=True, kw_only=True)
class Link(_data.Record):
    """A kind of link: its true rate one way, and the number that it is sold by."""

    gbps: float
    sold_as: str
    sold_number: float
    inside_server: bool = False


@dataclass(frozen=True, kw_only=True)
class LatentAttention:
    """DeepSeek's attention, which squeezes keys and values through a narrow layer and keeps only that."""

    query_rank: int
    """0 if queries are not squeezed."""
    kv_rank: int
    head_size: int
    rotary_size: int


_LatentAttention = LatentAttention  # Released pickles use this name.


@dataclass(frozen=True, kw_only=True)
class ModelShape(_data.Record):
    """The sizes of a transformer's parts. `formats.model_config` reads one from a config.json."""

    family: str
    """ "gpt" has biases, learned positions and one embedding; "llama" has gated layers and, unless tied, two."""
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
    latent: LatentAttention | None = None
    head_size: int | None = None
    """None means `hidden` / `heads`."""
    shared_feed_forward: int | None = None
    """The width of a shared expert. None means that of the others."""
    tied_embeddings: bool = False
    """One table both looks tokens up and scores the next."""
    expert_nodes: int | None = None
    """The most nodes among which the router chooses one token's experts. None means any."""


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
    """Every GPU of the catalog, by name."""
    rows = {row["name"]: row for row in _data.rows("gpus", "gpu")}
    records = {}
    for name, row in rows.items():
        measured = rows[row.get("matmul_like", name)]
        worked_out = {
            "matmul_share": measured["best_matmul_flops_per_s"] / measured["flops_per_s"],
            "memory_bytes": float(row["memory_mib"] * units.MIB),
        }
        records[name] = Gpu(**_own_fields(row, Gpu), **worked_out)
    return MappingProxyType(records)


def gpu(name: str | Gpu) -> Gpu:
    """The GPU of that name. A record of your own is checked, and handed back.

    >>> gpu("H100").nvlink_bytes_per_s / 1e9
    450.0
    """
    return _checked_gpu(name) if isinstance(name, Gpu) else gpus()[_listed_name("gpu", name)]


@cache
def nics() -> Mapping[str, Nic]:
    """Every NIC of the catalog, by name."""
    return MappingProxyType({row["name"]: Nic(**_own_fields(row, Nic)) for row in _data.rows("nics", "nic")})


def nic(name: str | Nic) -> Nic:
    """The NIC of that name. A record of your own is checked, and handed back."""
    return _checked_nic(name) if isinstance(name, Nic) else nics()[_listed_name("nic", name)]


@cache
def links() -> Mapping[str, Link]:
    """Every link of the catalog, by name."""
    return MappingProxyType({row["name"]: Link(**row) for row in _data.rows("links", "link")})


def link(name: str) -> Link:
    """The link of that name."""
    return links()[_checks.choice("link", name, links())]


@cache
def models() -> Mapping[str, ModelShape]:
    """Every model of the catalog, by name."""
    rows = _data.rows("models", "model")
    for row in rows:
        if "latent" in row:
            row["latent"] = LatentAttention(**row["latent"])
    return MappingProxyType({row["name"]: ModelShape(**row) for row in rows})


def model(name: str | ModelShape) -> ModelShape:
    """The shape of the model of that name. A shape of your own is checked, and handed back."""
    return _checked_shape(name) if isinstance(name, ModelShape) else models()[_listed_name("model", name)]


@cache
def transports() -> Mapping[str, Transport]:
    """The transports on the card, by name."""
    return MappingProxyType({row["name"]: Transport(**row) for row in _data.rows("transports", "transport")})


@cache
def congestion_controls() -> Mapping[str, CongestionControl]:
    """The kinds of congestion control on the card, by name."""
    rows = _data.rows("congestion_controls", "algorithm")
    return MappingProxyType({row["name"]: CongestionControl(**row) for row in rows})


def _own_fields(row: Mapping[str, Any], kind: type[_data.Record]) -> dict[str, Any]:
    return {each.name: row[each.name] for each in fields(kind) if each.name in row}


def _listed_name(table: str, typed: object) -> str:
    """The catalog's name for what was typed, which may be spelt as a vendor's tools spell it."""
    spellings = _spellings(table)
    if isinstance(typed, str) and (found := spellings.get(_letters(typed[:100]))):
        return found
    return _checks.choice(table, typed, dict.fromkeys(spellings.values()))


@cache
def _spellings(table: str) -> dict[str, str]:
    rows = _data.rows(f"{table}s", table)
    return {_letters(each): row["name"] for row in rows for each in (row["name"], *row.get("also_called", ()))}


@lru_cache(maxsize=256)
def _letters(name: str) -> str:
    return re.sub(r"^\s*(nvidia|amd instinct)\b|[\s_-]", "", name.casefold())


@lru_cache(maxsize=64)
def _checked_gpu(record: Gpu) -> Gpu:
    _checks.title("gpu.name", record.name)
    _checks.title("gpu.architecture", record.architecture)
    _checks.number("gpu.flops_per_s", record.flops_per_s, 1e9, 1e20)
    for name in ("memory_bytes", "memory_bytes_per_s", "pcie_bytes_per_s"):
        _checks.number(f"gpu.{name}", getattr(record, name), 1e8, 1e16)
    if record.nvlink_bytes_per_s != 0:
        _checks.number("gpu.nvlink_bytes_per_s", record.nvlink_bytes_per_s, 1e8, 1e16)
    _checks.count("gpu.nvlink_domain", record.nvlink_domain, 1, 1024)
    _checks.count("gpu.gpus_per_node", record.gpus_per_node, 1, 1024)
    _checks.number("gpu.nic_gbps", record.nic_gbps, 0.001, 100_000)
    _checks.number("gpu.matmul_share", record.matmul_share, 0.01, 1)
    _checks.flag("gpu.mesh", record.mesh)
    _check_if_given("gpu", record, power_w=(1, 1e6), price_usd=(0, 1e7))
    _check_if_given("gpu", record, fp8_flops_per_s=(1e9, 1e20), fp4_flops_per_s=(1e9, 1e20))
    if record.successor is not None:
        _checks.choice("gpu.successor", record.successor, gpus())
    return record


@lru_cache(maxsize=64)
def _checked_nic(record: Nic) -> Nic:
    _checks.title("nic.name", record.name)
    _checks.number("nic.gbps", record.gbps, 0.001, 100_000)
    if not isinstance(record.transports, tuple):
        raise _checks.refusal("nic.transports", 'a list of names, such as ["roce"]', record.transports)
    for transport in record.transports:
        _checks.title("Each of nic.transports", transport)
    _check_if_given("nic", record, pcie_generation=(1, 8), latency_s=(1e-9, 0.1), power_w=(0, 1e4), price_usd=(0, 1e6))
    return record


@lru_cache(maxsize=64)
def _checked_shape(shape: ModelShape) -> ModelShape:
    if shape.family not in ("gpt", "llama"):
        raise _checks.refusal("model.family", "'gpt' or 'llama'", shape.family)
    for name in ("layers", "hidden", "feed_forward", "heads", "vocabulary"):
        _checks.count(f"model.{name}", getattr(shape, name), 1, 2**20)
    for name in ("positions", "experts", "shared_experts", "expert_feed_forward"):
        _checks.count(f"model.{name}", getattr(shape, name), 0, 2**20)
    _checks.count("model.kv_heads", shape.kv_heads, 1, shape.heads)
    _checks.count("model.experts_per_token", shape.experts_per_token, 0, shape.experts)
    _checks.count("model.expert_layers", shape.expert_layers, 0, shape.layers if shape.family == "llama" else 0)
    _checks.flag("model.tied_embeddings", shape.tied_embeddings)
    _check_if_given("model", shape, head_size=(1, 2**20), shared_feed_forward=(1, 2**20), expert_nodes=(1, 2**20))
    if shape.latent is not None:
        for name, size in vars(_checks.instance("model.latent", shape.latent, LatentAttention)).items():
            _checks.count(f"model.latent.{name}", size, 0 if name in ("query_rank", "rotary_size") else 1, 2**20)
    return shape


def _check_if_given(table: str, record: _data.Record, **ranges: tuple[float, float]) -> None:
    for name, (low, high) in ranges.items():
        if getattr(record, name) is not None:
            _checks.number(f"{table}.{name}", getattr(record, name), low, high)
