"""How much of a switch's buffer PFC must set aside, and what that leaves.

A pause does not stop bytes at once. It must cross the cable, the sender must react, and what has already left must
arrive. Each end may also be in the middle of a packet. A port needs room for all that, in each lossless priority:

    headroom = rate x (2 x cable + reaction time) + 2 packets

The thresholds are those of Zhu et al., SIGCOMM 2015, section 4. They are for the worst case, in which every port and
priority fills at once, and all that feeds the egress queues came in on a single port.

Left out: that real switches hand out buffer in cells, so that small packets take several times their size; and that
many share one headroom pool among their ports. Vendors' figures can be several times these.
"""

from dataclasses import dataclass

import numpy as np

from aifabric_widgets import _checks, units
from aifabric_widgets.models import _limits
from aifabric_widgets.models.penalty import Penalty
from aifabric_widgets.models.transport import _switch, recovery

__all__ = ["BufferPlan", "plan"]

_CABLE_S_PER_M = 5e-9
# The longest that a sender may take to stop, in quanta of 512 bits: IEEE 802.3 annex 31B, as SONiC restates it
# (sonic-net/sonic-mgmt issue 6223). 800G has 400G's. Assumed: other speeds lie on lines between these.
_REACTION_QUANTA = {40: 118, 100: 394, 200: 453, 400: 905}
_QUANTUM_BYTES = 64


@dataclass(frozen=True, kw_only=True)
class BufferPlan:
    """How a switch's buffer is divided between headroom and the shared pool."""

    link_gbps: float
    cable_m: float
    mtu_bytes: int
    ports: int
    priorities: int
    buffer_bytes: float
    headroom_bytes: float
    """What is set aside for one priority of one port."""
    pool_share: float
    pool_bytes: float
    """What is left for all to share."""
    cable_bytes: float
    reaction_bytes: float

    @property
    def needed_bytes(self) -> float:
        return self.cable_bytes + self.reaction_bytes + 2 * self.mtu_bytes

    @property
    def dropped_bytes(self) -> float:
        """At each pause, at worst."""
        return max(self.needed_bytes - self.headroom_bytes, 0)

    @property
    def static_pause_bytes(self) -> float:
        """The highest fixed threshold at which no mix of traffic overflows the pool."""
        return self.pool_bytes / (self.ports * self.priorities)

    @property
    def lone_pause_bytes(self) -> float:
        """What one port holds when it is paused, if no other is filling."""
        return _switch.threshold_bytes(self.pool_bytes, 1, self.pool_share)

    @property
    def largest_ecn_bytes(self) -> float:
        """Marks from below here come before any pause, when a port may hold `pool_share` of what is free."""
        return _switch.threshold_bytes(self.pool_bytes, self.priorities, self.pool_share) / self.ports

    @property
    def penalty(self) -> Penalty:
        """For traffic through a port that is paused again and again. Drops are repaired by go-back-N."""
        ratio = float(_switch.dropped_for_each_kept(self.needed_bytes, self.headroom_bytes))
        in_flight = self.needed_bytes / self.mtu_bytes
        return Penalty(bandwidth_share=recovery.go_back_n_efficiency(ratio / (1 + ratio), in_flight))


def plan(
    link_gbps: float = 400,
    cable_m: float = 100,
    *,
    mtu_bytes: int = 4200,
    ports: int = 64,
    priorities: int = 1,
    buffer_bytes: float = 64e6,
    headroom_bytes: float | None = None,
    pool_share: float = _switch.POOL_SHARE,
) -> BufferPlan:
    """The headroom is just what is needed, unless you name it.

    >>> switch = plan(link_gbps=400, cable_m=500)
    >>> round(switch.cable_bytes), round(switch.needed_bytes)
    (250000, 316320)
    """
    link_gbps = _checks.number("link_gbps", link_gbps, 1, 3200)
    cable_m = _checks.number("cable_m", cable_m, 0, 1e6)
    mtu_bytes = _limits.mtu_bytes(mtu_bytes)
    ports = _checks.count("ports", ports, 2, 4096)
    priorities = _checks.count("priorities", priorities, 1, 8)
    buffer_bytes = _checks.number("buffer_bytes", buffer_bytes, 1, 1e12)
    pool_share = _checks.number("pool_share", pool_share, 1 / 128, 64)
    cable_bytes, reaction_bytes = _late_bytes(link_gbps, cable_m)
    if headroom_bytes is None:
        headroom_bytes = cable_bytes + reaction_bytes + 2 * mtu_bytes
    headroom_bytes = _checks.number("headroom_bytes", headroom_bytes, 0, 1e12)
    return BufferPlan(
        link_gbps=link_gbps,
        cable_m=cable_m,
        mtu_bytes=mtu_bytes,
        ports=ports,
        priorities=priorities,
        buffer_bytes=buffer_bytes,
        headroom_bytes=headroom_bytes,
        pool_share=pool_share,
        pool_bytes=_switch.pool_bytes(buffer_bytes, ports, ports * priorities * headroom_bytes),
        cable_bytes=cable_bytes,
        reaction_bytes=reaction_bytes,
    )


def _late_bytes(link_gbps: float, cable_m: float) -> tuple[float, float]:
    """What the cable's round trip holds, and what a sender may add before it stops."""
    quanta = np.interp(link_gbps, list(_REACTION_QUANTA), list(_REACTION_QUANTA.values()))
    return units.bytes_per_s(link_gbps) * 2 * cable_m * _CABLE_S_PER_M, float(quanta) * _QUANTUM_BYTES
