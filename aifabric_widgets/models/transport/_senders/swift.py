"""Swift: shrink the window when the round trip is longer than a target. It needs nothing from the switch.

An illustration: there is no reference run. The rules follow Kumar et al. (SIGCOMM 2020) as htsim models them
(Broadcom/csg-htsim, sim/swift.cpp). Every constant is an assumption, and none is Google's own. All senders act as one.
"""

import math
from collections.abc import Iterator

from aifabric_widgets.models.transport import _switch
from aifabric_widgets.models.transport._senders import SEEN, History

_BASE_TARGET_US = 20
_BETA = 0.8
_DEEPEST_CUT = 0.5
_LEAST_PACKETS = 0.001
# Many flows need a longer queue, and each has a small window. So the target grows as the window shrinks.
_SMALL_PACKETS, _LARGE_PACKETS, _EXTRA_TARGET_US = 0.1, 100, 100


def target_us(window_packets: float) -> float:
    """
    >>> target_us(100), target_us(0.1)
    (20.0, 120.0)
    """
    small, large = _SMALL_PACKETS**-0.5, _LARGE_PACKETS**-0.5
    crowding = (1 / math.sqrt(window_packets) - large) / (small - large)
    return _BASE_TARGET_US + _EXTRA_TARGET_US * min(max(crowding, 0.0), 1.0)


def offers(count: int, line_rate: float, port: History) -> Iterator[float]:
    """The window changes once a round trip."""
    queue, arrived = port.queue_bytes, port.arrived_bytes
    window = _switch.FEEDBACK_DELAY_US * line_rate / _switch.PACKET_BYTES
    most = count * line_rate
    while True:
        round_trip_us = _switch.FEEDBACK_DELAY_US + queue[SEEN + 1] / line_rate
        excess = 1 - target_us(window) / round_trip_us
        if excess > 0:
            window = max(window * max(1 - _BETA * excess, _DEEPEST_CUT), _LEAST_PACKETS)
        else:
            # A window below one packet hears back only once in several round trips.
            window += min(window, 1)
        window_bytes = count * window * _switch.PACKET_BYTES
        for _ in range(round(round_trip_us)):
            room = window_bytes - arrived[-1] + arrived[SEEN + 1] - queue[SEEN + 1]
            yield most if most < room else room if room > 0 else 0.0
