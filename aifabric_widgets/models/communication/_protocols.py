"""NCCL's three ways of handing data to the next GPU, and the time that a message takes by the best of them.

The receiver must learn that data has arrived. *Simple* sends a large chunk, waits until all of it is visible, and then
raises a flag: every byte is payload, but each hop waits. *LL* (low latency) puts a flag beside every four bytes, so
nothing waits, but half the bytes are flags. *LL128* has one flag in 128 bytes. Small messages do best by LL, large ones
by Simple. The ratios are NCCL's own planning figures (NVIDIA/nccl, src/graph/tuning.cc), rounded.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from aifabric_widgets.models._tuning import Tuning


@dataclass(frozen=True)
class Protocol:
    name: str
    nvlink_hops: float
    """What a hop over NVLink takes, as a multiple of LL's."""
    network_wait_s: float
    """What a hop over the network takes, on top of LL's."""
    nvlink_share: float
    network_share: float


SIMPLE = Protocol("Simple", nvlink_hops=3.4, network_wait_s=9e-6, nvlink_share=1, network_share=1)


def all_three(tuning: Tuning) -> tuple[Protocol, ...]:
    return (
        Protocol("LL", nvlink_hops=1, network_wait_s=0, nvlink_share=0.39, network_share=tuning.ll_network_share),
        Protocol("LL128", nvlink_hops=1.9, network_wait_s=3.5e-6, nvlink_share=0.92, network_share=0.92),
        SIMPLE,
    )


class Way(NamedTuple):
    """One algorithm by one protocol."""

    protocol: str
    latency_s: float
    s_per_byte: float
    hops_s: float
    """From one end of its pipeline to the other."""
    most_ramp_s: float

    def time_s(self, size_bytes: float) -> float:
        transfer_s = size_bytes * self.s_per_byte
        return self.latency_s + transfer_s + min(2 * math.sqrt(self.hops_s * transfer_s), self.most_ramp_s)


class Parts(NamedTuple):
    latency_s: float
    transfer_s: float
    ramp_s: float
    protocol: str


def parts(ways: Sequence[Way], size_bytes: float) -> Parts:
    """No protocol has both the least latency and the full rate. What the best one pays beyond those two is the ramp."""
    best = min(ways, key=lambda way: way.time_s(size_bytes))
    latency_s = min(way.latency_s for way in ways)
    transfer_s = size_bytes * min(way.s_per_byte for way in ways)
    return Parts(latency_s, transfer_s, best.time_s(size_bytes) - latency_s - transfer_s, best.protocol)
