"""The largest inputs that the models take. docs/reference.md lists them for users."""

from aifabric_widgets import _checks

GPUS = 2**20
DOMAIN_GPUS = 1024
ENDPOINTS = 2**24
FLOWS = 5_000_000
JITTER = 2
SERVERS_PER_RACK = 40
RADIX = (4, 4096)
OVERSUBSCRIPTION = (1, 64)
PCIE_GENERATIONS = (3, 6)
PCIE_LANES = (1, 2, 4, 8, 16)


def seed(value: int) -> int:
    return _checks.count("seed", value, 0, 2**32 - 1)


def mtu_bytes(value: int) -> int:
    return _checks.count("mtu_bytes", value, 576, 9216)
