"""One message sent packet by packet, with some packets lost. The schemes are those of `recovery.py`.

Time is counted in slots, and a slot carries one packet. A packet reaches the receiver half a round trip after it
leaves, and what the receiver says about it is back after a whole one.

Assumed: replies are never lost, packets stay in order, and a lost repair is noticed like any other loss. TCP is Reno
with selective acknowledgements, and starts with a window that just fills the link.
"""

import math
import random
from collections import Counter, deque
from collections.abc import Sequence
from dataclasses import dataclass, field

from aifabric_widgets import _checks
from aifabric_widgets.models.transport import _timers, recovery

__all__ = ["Ladder", "compare", "send"]

_MOST_SENT = 1_000_000
# TCP takes a gap for a loss, and not for reordering, once this many later packets have arrived.
_TCP_WITNESSES = 3


@dataclass(frozen=True, kw_only=True)
class Ladder:
    """Every packet that was sent to deliver one message, in order."""

    scheme: str
    packets: int
    round_trip_slots: int
    slot_s: float
    sent: tuple[tuple[int, int, bool], ...] = field(repr=False)
    """For each packet put on the wire: its slot, its number from 1, and whether it arrived."""
    requests: tuple[tuple[int, int], ...] = field(repr=False)
    """The slot in which the sender learns of a gap, and the packet that it is asked for."""
    timeouts: tuple[int, ...]
    """The slots in which a timer ran out."""

    @property
    def time_s(self) -> float:
        """Until the receiver has the whole message."""
        return (self.sent[-1][0] + 1 + self.round_trip_slots / 2) * self.slot_s

    @property
    def efficiency(self) -> float:
        """The share of the sender's slots that were needed."""
        return self.packets / (self.sent[-1][0] + 1)


class _Wire:
    def __init__(self, lost: list[int], loss: float, seed: int, round_trip: int, timeout: int) -> None:
        self._to_lose, self._loss, self._random = Counter(lost), loss, random.Random(seed).random
        self._timeout = timeout
        self.round_trip, self.slot = round_trip, 0
        self.sent: list[tuple[int, int, bool]] = []
        self.requests: list[tuple[int, int]] = []
        self.timeouts: list[int] = []

    def carries(self, number: int) -> bool:
        if len(self.sent) == _MOST_SENT:
            raise _too_long()
        arrives = self._random() >= self._loss
        if self._to_lose.get(number):
            self._to_lose[number] -= 1
            arrives = False
        self.sent.append((self.slot, number, arrives))
        self.slot += 1
        return arrives

    def time_out(self) -> None:
        self.slot = max(self.slot, self.sent[-1][0] + self._timeout)
        self.timeouts.append(self.slot)


def send(
    scheme: str,
    packets: int = 12,
    round_trip_slots: int = 4,
    lost: Sequence[int] = (),
    *,
    loss: float = 0,
    timeout_s: float | None = None,
    slot_s: float = 1e-6,
    seed: int = 0,
) -> Ladder:
    """Deliver one message under one scheme of repair.

    `lost` numbers the packets to drop, once for each time that they are listed. `loss` drops others at random.

    >>> [number for _, number, _ in send("go_back_n", packets=6, round_trip_slots=2, lost=[2]).sent]
    [1, 2, 3, 4, 2, 3, 4, 5, 6]

    The timeout is NCCL's 4.3 s, or Linux's 200 ms for TCP, unless you name one. A run may send a million packets.
    """
    scheme = _checks.choice("scheme", scheme, recovery.SCHEMES)
    packets = _checks.count("packets", packets, 1, _MOST_SENT)
    round_trip = _checks.count("round_trip_slots", round_trip_slots, 1, 100_000)
    loss = _checks.number("loss", loss, 0, 0.5)
    slot_s = _checks.number("slot_s", slot_s, 1e-10, 1)
    if timeout_s is None:
        timeout_s = _timers.TCP_S if scheme == "tcp" else _timers.RDMA_S
    timeout = max(round(_checks.number("timeout_s", timeout_s, 1e-9, 3600) / slot_s), round_trip)
    if not isinstance(lost, list | tuple | range) or len(lost) > _MOST_SENT:
        raise _checks.InputError("lost must be a list of packet numbers, such as [3, 7].")
    numbers = [_checks.count("lost", number, 1, packets) for number in lost]
    if packets > _MOST_SENT * _useful_share(scheme, packets, round_trip, loss):
        raise _too_long()

    wire = _Wire(numbers, loss, _checks.count("seed", seed, 0, 2**32), round_trip, timeout)
    if scheme in ("go_back_0", "go_back_n"):
        _go_back(wire, packets, to_the_start=scheme == "go_back_0")
    else:
        _resend_the_lost(wire, packets, _Reno(round_trip) if scheme == "tcp" else None)
    return Ladder(
        scheme=scheme,
        packets=packets,
        round_trip_slots=round_trip,
        slot_s=slot_s,
        sent=tuple(wire.sent),
        requests=tuple(wire.requests),
        timeouts=tuple(wire.timeouts),
    )


def compare(
    packets: int = 12, round_trip_slots: int = 4, lost: Sequence[int] = (), rdma_timeout_s: float | None = None
) -> dict[str, Ladder]:
    """The same losses under every scheme."""
    if rdma_timeout_s is not None:
        _checks.number("rdma_timeout_s", rdma_timeout_s, 1e-9, 3600)
    return {
        scheme: send(scheme, packets, round_trip_slots, lost, timeout_s=None if scheme == "tcp" else rdma_timeout_s)
        for scheme in recovery.SCHEMES
    }


def _go_back(wire: _Wire, packets: int, to_the_start: bool) -> None:
    """The receiver takes packets only in order, and asks once for each gap."""
    number = wanted = 1
    request_slot: int | None = None
    while wanted <= packets:
        if request_slot is not None and (wire.slot >= request_slot or number > packets):
            wire.slot = max(wire.slot, request_slot)
            wire.requests.append((request_slot, wanted))
            number, request_slot = wanted, None
        elif number > packets:
            wire.time_out()
            number = wanted = 1 if to_the_start else wanted
        reply_slot = wire.slot + wire.round_trip
        if wire.carries(number) and request_slot is None:
            if number == wanted:
                wanted += 1
            else:
                request_slot, wanted = reply_slot, 1 if to_the_start else wanted
        number += 1


class _Reno:
    def __init__(self, full_window: int) -> None:
        self.window = self._full = self._slow_start_until = float(full_window)
        self._last_cut_slot = 0

    def acknowledged(self) -> None:
        self.window = min(self.window + (1 if self.window < self._slow_start_until else 1 / self.window), self._full)

    def lost(self, sent_slot: int, now_slot: int) -> None:
        """Losses from one window bring one cut."""
        if sent_slot >= self._last_cut_slot:
            self.window = self._slow_start_until = max(self.window / 2, 1)
            self._last_cut_slot = now_slot


def _resend_the_lost(wire: _Wire, packets: int, reno: _Reno | None) -> None:
    """The receiver keeps whatever arrives, and each reply lists what it has."""
    fresh, missing, acknowledged = 1, packets, 0
    repairs: deque[int] = deque()
    unanswered: deque[tuple[int, int, bool]] = deque()
    gaps: deque[tuple[int, int, int]] = deque()

    def repair(learnt_slot: int | None) -> None:
        sent_slot, number, _ = gaps.popleft()
        repairs.append(number)
        if learnt_slot is not None:
            wire.requests.append((learnt_slot, number))
        if reno:
            reno.lost(sent_slot, wire.slot)

    last_reply_slot = 0
    while missing:
        while unanswered and unanswered[0][0] + wire.round_trip <= wire.slot:
            sent_slot, number, arrived = unanswered.popleft()
            if not arrived:
                gaps.append((sent_slot, number, acknowledged))
                continue
            acknowledged, last_reply_slot = acknowledged + 1, sent_slot + wire.round_trip
            if reno:
                reno.acknowledged()
            while gaps and acknowledged - gaps[0][2] >= (_TCP_WITNESSES if reno else 1):
                repair(last_reply_slot)
        has_room = reno is None or len(unanswered) + len(gaps) < math.floor(reno.window)
        if repairs or (fresh <= packets and has_room):
            number, fresh = (repairs.popleft(), fresh) if repairs else (fresh, fresh + 1)
            missing -= wire.carries(number)
            unanswered.append(wire.sent[-1])
        elif unanswered:
            wire.slot = unanswered[0][0] + wire.round_trip
        elif acknowledged > gaps[0][2]:
            # No more witnesses can come, so TCP makes do with fewer.
            repair(last_reply_slot)
        else:
            wire.time_out()
            while gaps:
                repair(None)
            if reno:
                reno.window = 1


def _useful_share(scheme: str, packets: int, round_trip: int, loss: float) -> float:
    in_flight = min(round_trip + 1, packets)
    if scheme == "go_back_0":
        return recovery.go_back_0_efficiency(loss, packets, in_flight)
    return recovery.go_back_n_efficiency(loss, in_flight if scheme == "go_back_n" else 1)


def _too_long() -> _checks.InputError:
    return _checks.InputError(f"This message needs more than {_MOST_SENT:,} packets sent. Lower packets or loss.")
