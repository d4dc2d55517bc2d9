"""Congestion control. Each kind of sender yields, for every microsecond, the bytes that all senders offer together."""

from dataclasses import dataclass, field

from aifabric_widgets.models.transport._switch import FEEDBACK_DELAY_US

SEEN = -1 - FEEDBACK_DELAY_US
"""The index of the latest entry of a `History` whose news the senders have had."""


def _quiet_past() -> list[float]:
    return [0.0] * 64


@dataclass(frozen=True)
class History:
    """The congested port at the end of each microsecond, after a quiet past that can be looked back into."""

    queue_bytes: list[float] = field(default_factory=_quiet_past)
    arrived_bytes: list[float] = field(default_factory=_quiet_past)
    """In all. Less the queue, it is what has left."""
