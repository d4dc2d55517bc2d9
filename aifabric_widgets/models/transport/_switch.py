"""A switch with one shared buffer: when it marks a packet, and when it pauses a port.

PFC counts bytes by the port that they came in on. ECN looks at the queue that they wait in to go out. The rules and
constants are those of the HPCC authors' ns-3 simulator (alibaba-edu/High-Precision-Congestion-Control).

Time is in microseconds here and in `_senders`, and rates are in bytes a microsecond.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from aifabric_widgets import _checks, units
from aifabric_widgets.models._arrays import Floats

LINK_DELAY_US = 1
# From a pause leaving the switch to the last byte that still arrives.
PAUSE_DELAY_US = 2 * LINK_DELAY_US
# From a packet leaving the switch, through receiver and sender, to the sender's reaction reaching the switch.
FEEDBACK_DELAY_US = 4 * LINK_DELAY_US

PAYLOAD_BYTES = 1000
PACKET_BYTES = PAYLOAD_BYTES + 48
RESERVE_BYTES = 4096
RESUME_GAP_BYTES = 3072
POOL_SHARE = 1 / 8
"""A port may hold this much of what is still free in the pool. Vendors call it alpha."""

# At 100G. They grow in step with the link's speed.
BUFFER_BYTES = 32 * units.MIB
KMIN_BYTES = 400e3
KMAX_BYTES = 1600e3
PMAX = 0.2


def bytes_per_us(gbps: float) -> float:
    return units.bytes_per_s(gbps) / 1e6


def usual_headroom_bytes(gbps: float) -> float:
    return 3 * LINK_DELAY_US * bytes_per_us(gbps)


def pool_bytes(buffer_bytes: float, ports: int, set_aside_bytes: float) -> float:
    """What the ports share, once headroom and reserves are set aside."""
    if set_aside_bytes >= buffer_bytes:
        why = f"Headroom is larger than the buffer: {ports:,} ports set aside {units.format_bytes(set_aside_bytes)}"
        size = units.format_bytes(buffer_bytes)
        raise _checks.InputError(
            f"{why}, so the buffer (buffer_bytes) must be more than that, not {size}.",
            plain=f"{why}, and the buffer has {size}.",
        )
    return buffer_bytes - set_aside_bytes


def threshold_bytes(pool_bytes: float, filling: float, pool_share: float = POOL_SHARE) -> float:
    """What each of several inputs holds when they fill together until they are paused.

    Each holds x = pool_share * (pool - filling * x).

    >>> threshold_bytes(10e6, filling=2)
    1000000.0
    """
    return pool_bytes / (1 / pool_share + filling)


def dropped_for_each_kept(late_bytes: ArrayLike, headroom_bytes: float) -> Floats:
    """On a port that is paused again and again, where `late_bytes` arrive after each pause."""
    kept = np.minimum(late_bytes, headroom_bytes)
    return np.asarray((late_bytes - kept) / (kept + RESUME_GAP_BYTES))


@dataclass(frozen=True)
class Ecn:
    kmin_bytes: float
    kmax_bytes: float
    pmax: float

    def marked_share(self, queue_bytes: float) -> float:
        """
        >>> [Ecn(400, 1600, 0.2).marked_share(queue) for queue in (400, 1000, 1601)]
        [0.0, 0.1, 1.0]
        """
        if queue_bytes <= self.kmin_bytes:
            return 0.0
        if queue_bytes > self.kmax_bytes:
            return 1.0
        return self.pmax * (queue_bytes - self.kmin_bytes) / (self.kmax_bytes - self.kmin_bytes)
