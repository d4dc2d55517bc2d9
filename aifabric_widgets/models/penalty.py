"""How much worse a network is than a healthy one with RDMA.

The models of hosts, transports and fabrics each end in a `Penalty`, and `collectives.predict` turns it into
time. A collective waits for its slowest member, so a penalty describes the worst-served NIC, not the average.

Assumed: penalties do not interact. Their shares multiply, and their delays add.
"""

from dataclasses import dataclass

from aifabric_widgets import _checks

__all__ = ["Penalty"]

# A network that delivers nothing would make every time infinite, so shares stop here.
_LEAST_SHARE = 1e-9


@dataclass(frozen=True, kw_only=True)
class Penalty:
    """What a fault or a busy network takes away from every collective that crosses it.

    >>> both = Penalty(bandwidth_share=0.5) + Penalty(bandwidth_share=0.8, latency_s=1e-5)
    >>> both.bandwidth_share, both.latency_s
    (0.4, 1e-05)
    """

    bandwidth_share: float = 1.0
    """What is left of a healthy NIC's bandwidth."""
    latency_s: float = 0.0
    """Added to every hop between NVLink domains."""
    stall_s: float = 0.0
    """Added once to a collective that uses the network."""
    nvlink_share: float = 1.0
    """What is left of NVLink's bandwidth."""

    def __post_init__(self) -> None:
        _checks.settle(
            self,
            bandwidth_share=max(_checks.number("bandwidth_share", self.bandwidth_share, 0, 1), _LEAST_SHARE),
            latency_s=_checks.number("latency_s", self.latency_s, 0, 1e9),
            stall_s=_checks.number("stall_s", self.stall_s, 0, 1e9),
            nvlink_share=max(_checks.number("nvlink_share", self.nvlink_share, 0, 1), _LEAST_SHARE),
        )

    def __add__(self, other: "Penalty") -> "Penalty":
        if not isinstance(other, Penalty):
            return NotImplemented
        return Penalty(
            bandwidth_share=self.bandwidth_share * other.bandwidth_share,
            latency_s=self.latency_s + other.latency_s,
            stall_s=self.stall_s + other.stall_s,
            nvlink_share=self.nvlink_share * other.nvlink_share,
        )
