"""The records of `data/server.toml`."""

from typing import Any

from aifabric_widgets import _data

GPUS = 8


def socket_links() -> dict[str, float]:
    """Bytes a second between the two sockets, for each kind of CPU."""
    return column("socket_links", "cpu", "bytes_per_s")


def labels_behind_cpu(gpu: str) -> tuple[str, ...]:
    """What `nvidia-smi topo -m` prints for a healthy NIC, if this GPU reaches its NIC through the CPU by design."""
    record = _data.figure("server", "nic_behind_grace")
    return tuple(record["labels"]) if gpu == record["gpu"] else ()


def value(record: str, field: str) -> float:
    return float(_data.figure("server", record)[field])


def column(record: str, key: str, field: str) -> dict[Any, float]:
    """One column of a record's table, looked up by another."""
    table = _data.figure("server", record)
    return dict(zip(table[key], table[field], strict=True))
