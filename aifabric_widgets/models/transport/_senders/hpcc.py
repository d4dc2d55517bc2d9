"""HPCC: every switch writes its load into each packet, and senders scale their rate to leave 5% of the link spare.

All senders act as one. The rules are those of the authors' simulator, with no additive-only stage (Li et al.,
SIGCOMM 2019; alibaba-edu/High-Precision-Congestion-Control).
"""

import math
from collections.abc import Iterator

from aifabric_widgets.models.transport import _switch
from aifabric_widgets.models.transport._senders import SEEN, History

PACKET_BYTES = _switch.PAYLOAD_BYTES + 90
"""The reports make its headers larger."""

_TARGET_LOAD = 0.95
_ADDITIVE_SHARE = 0.0004
_LEAST_GBPS = 1


def offers(count: int, line_rate: float, port: History) -> Iterator[float]:
    queue, arrived = port.queue_bytes, port.arrived_bytes
    round_trip_us = _switch.FEEDBACK_DELAY_US + 2 * _switch.PAYLOAD_BYTES / line_rate
    packets_per_rate = round_trip_us / _switch.PAYLOAD_BYTES
    least = min(_switch.bytes_per_us(_LEAST_GBPS), line_rate)
    additive, bytes_a_packet_each = _ADDITIVE_SHARE * line_rate, float(count * PACKET_BYTES)
    rate = reference = line_rate
    load, acknowledged, arrived_at_update = 1.0, 0.0, 0.0
    seen, queued = SEEN + 1, 0.0
    while True:
        was_queued, queued = queued, queue[seen]
        before, acknowledged = acknowledged, arrived[seen] - queued
        if acknowledged > before:
            waiting = queued if queued < was_queued else was_queued
            load += ((acknowledged - before + waiting / round_trip_us) / line_rate - load) / round_trip_us
            rate = reference * _TARGET_LOAD / load + additive
            rate = least if rate < least else line_rate if rate > line_rate else rate
            if acknowledged > arrived_at_update:
                reference, arrived_at_update = rate, arrived[-1]
        room = math.ceil(rate * packets_per_rate) * bytes_a_packet_each - (arrived[-1] - acknowledged)
        paced = count * rate
        yield paced if paced < room else room if room > 0.0 else 0.0
