"""How pauses spread upstream, and what they do to a flow that has no part in the trouble.

    senders --> switch 1 ==> switch 2 ==> ... ==> last switch --> receiver
    victim  -->          \\-> the victim's receiver, on switch 2

When the last switch fills, it pauses the trunk before it. That switch then fills, and so on back to the senders. A
pause stops a whole priority, so the victim's packets wait in the first trunk's queue behind the others. Once every
input of the first switch is paused in turn, each holds an equal part of that queue, and so of the trunk.

Traffic is a fluid, as in `lossless.py`, with the same switches and senders. Hosts have 100G and trunks 400G. An incast
carries 200 MB, and the victim 100 MB. Assumed: the trunk's queue is well mixed, where a real one keeps its order.
"""

from dataclasses import dataclass, field

import numpy as np

from aifabric_widgets import _checks
from aifabric_widgets.models._arrays import Floats
from aifabric_widgets.models.penalty import Penalty
from aifabric_widgets.models.transport import _switch
from aifabric_widgets.models.transport._senders import dcqcn
from aifabric_widgets.models.transport._switch_chain import HOST_GBPS, HOST_RATE, INCAST_BYTES, VICTIM_BYTES, Chain

__all__ = ["Spread", "incast", "storm"]

_LONGEST_US = 2e6
# Without congestion control nothing oscillates, so steps can grow with the time gone by.
_STEP_SHARE = 0.01


@dataclass(frozen=True, kw_only=True)
class Spread:
    """How far pauses spread through a chain of switches, over time, and what the victim lost.

    The arrays have a row for the end of each step, until the victim has finished.
    """

    cause: str
    """ "pfc_only" or "dcqcn" for an incast, or "storm"."""
    senders: int
    switches: int
    buffer_bytes: float
    watchdog_s: float | None
    victim_s: float | None
    """When the victim finishes, if it ever does."""
    alone_s: float
    time_s: Floats = field(compare=False, repr=False)
    victim_gbps: Floats = field(compare=False, repr=False)
    held_bytes: Floats = field(compare=False, repr=False)
    """A column for each switch."""
    paused_share: Floats = field(compare=False, repr=False)
    """A column for the senders, one for the victim, and one for each trunk."""
    incast_passed_bytes: Floats = field(compare=False, repr=False, default_factory=lambda: np.empty((0, 0)))
    """So far. A column for the senders' links together, one for each trunk, and one for the receiver's link."""

    @property
    def first_pause_s(self) -> float | None:
        paused = self.time_s[self.paused_share.max(axis=1) > 1e-6]
        return float(paused[0]) if paused.size else None

    @property
    def paused_s(self) -> tuple[float, ...]:
        """In all, for each column of `paused_share`."""
        return tuple((np.diff(self.time_s, prepend=0) @ self.paused_share).tolist())

    @property
    def penalty(self) -> Penalty:
        """For a collective that has a flow in the victim's place."""
        if self.victim_s is None:
            return Penalty(bandwidth_share=0)
        if self.cause == "storm":
            return Penalty(stall_s=max(self.victim_s - self.alone_s, 0))
        return Penalty(bandwidth_share=min(self.alone_s / self.victim_s, 1))


def incast(
    scheme: str = "pfc_only", senders: int = 8, switches: int = 2, buffer_bytes: float = _switch.BUFFER_BYTES
) -> Spread:
    """Follow the pauses that an incast at the last switch sends upstream.

    `scheme` is "pfc_only" or "dcqcn".

    >>> spread = incast("pfc_only", senders=8)
    >>> round(spread.victim_s / spread.alone_s, 1)
    2.6
    """
    scheme = _checks.choice("scheme", scheme, ("pfc_only", "dcqcn"))
    return _follow(scheme, _chain(senders, switches, buffer_bytes, INCAST_BYTES), None)


def storm(
    watchdog_s: float | None = None, senders: int = 3, switches: int = 2, buffer_bytes: float = _switch.BUFFER_BYTES
) -> Spread:
    """The receiver's NIC is stuck, and pauses its port for good. After `watchdog_s`, the switch drops what waits there.

    >>> storm(watchdog_s=None).victim_s, round(storm(watchdog_s=0.2).victim_s, 2)
    (None, 0.21)

    No packet leaves that port, so none is marked, and congestion control has nothing to act on.
    """
    if watchdog_s is not None:
        watchdog_s = _checks.number("watchdog_s", watchdog_s, 1e-4, 1)
    return _follow("storm", _chain(senders, switches, buffer_bytes, np.inf), watchdog_s)


def _chain(senders: int, switches: int, buffer_bytes: float, incast_bytes: float) -> Chain:
    return Chain(
        _checks.count("senders", senders, 1, 32),
        _checks.count("switches", switches, 2, 8),
        _checks.number("buffer_bytes", buffer_bytes, 1, 2**27),
        incast_bytes,
    )


def _follow(cause: str, chain: Chain, watchdog_s: float | None) -> Spread:
    senders, victim = (dcqcn.Senders(count, HOST_RATE, dcqcn.TIMERS["fast"]) for count in (chain.senders, 1))
    watchdog_us = np.inf if watchdog_s is None else watchdog_s * 1e6
    now_us, step_us, rows, passed = 0.0, float(dcqcn.LOOK_US), [], []
    while chain.victim.delivered_bytes < VICTIM_BYTES - 1 and now_us < _LONGEST_US:
        receiver_rate = HOST_RATE
        if cause == "storm":
            receiver_rate = np.inf if now_us >= watchdog_us else 0
        if cause == "dcqcn":
            for sender, flow in ((senders, chain.incast), (victim, chain.victim)):
                if flow.marked_bytes:
                    sender.notify(now_us, flow.marked_bytes / _switch.PACKET_BYTES, flow.delivered_bytes)
                sender.act(now_us, flow.sent_bytes)
        else:
            step_us = _next_step_us(now_us, watchdog_us)
        victim_bytes = chain.advance(step_us, senders.rate, victim.rate, receiver_rate)
        now_us += step_us
        rows.append((now_us, victim_bytes / step_us, *chain.held_bytes(), *chain.paused_shares))
        passed.append(chain.incast_passed_bytes())

    table = np.array(rows)
    finished = chain.victim.delivered_bytes >= VICTIM_BYTES - 1
    if finished:
        # The last step was only partly needed.
        table[-1, :2] = now_us - step_us * (1 - table[-1, 1] / HOST_RATE), HOST_RATE
    return Spread(
        cause=cause,
        senders=chain.senders,
        switches=chain.switches,
        buffer_bytes=chain.buffer_bytes,
        watchdog_s=watchdog_s,
        victim_s=float(table[-1, 0]) / 1e6 if finished else None,
        alone_s=VICTIM_BYTES / HOST_RATE / 1e6,
        time_s=table[:, 0] / 1e6,
        victim_gbps=table[:, 1] / HOST_RATE * HOST_GBPS,
        held_bytes=table[:, 2 : 2 + chain.switches],
        paused_share=table[:, 2 + chain.switches :],
        incast_passed_bytes=np.array(passed),
    )


def _next_step_us(now_us: float, watchdog_us: float) -> float:
    """Steps end on the watchdog, and start small again after it."""
    since_us = now_us - watchdog_us if now_us >= watchdog_us else now_us
    step_us = max(since_us * _STEP_SHARE, dcqcn.LOOK_US)
    return watchdog_us - now_us + 1e-6 if now_us < watchdog_us < now_us + step_us else step_us
