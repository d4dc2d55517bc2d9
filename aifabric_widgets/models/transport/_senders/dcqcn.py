"""DCQCN: cut the rate when a packet was marked, and climb back on a timer.

Senders that all behaved alike would recover together and be cut together. Real ones do not, because a mark falls on
one packet of one flow. So the senders are split into eight classes, and each mark is dealt to one of them, in the
proportions that chance would give in the long run. A class's marks follow its share of the *head* of the queue, which
is its share of the traffic some time ago. A class that has just sped up is therefore marked late, and that makes the
queue rebound.

The rules are the "Mellanox" variant in alibaba-edu/High-Precision-Congestion-Control. Unlike in Zhu et al. (SIGCOMM
2015), there is no byte counter, and every marked packet brings a notification.
"""

import itertools
import math
import random
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass

from aifabric_widgets.models.transport import _switch
from aifabric_widgets.models.transport._senders import SEEN, History

LOOK_US = 4
"""How often the model looks at the senders. Timers are rounded to it, and do not drift."""

_CLASSES = 8
_PLENTY = 2
"""With this many marks for each class in one look, chance no longer decides who is hit."""
_GOLDEN = (5**0.5 - 1) / 2
_GAIN = 1 / 256


@dataclass(frozen=True, kw_only=True)
class Timers:
    alpha_us: float
    decrease_us: float
    increase_us: float
    fast_steps: int = 1
    clamp: bool = False
    """Whether every cut lowers the target, and not only the first after an increase."""
    additive_share: float = 0.0002
    """Of the link's rate."""
    hyper_share: float = 0.002
    least_gbps: float = 1


TIMERS = {
    "fast": Timers(alpha_us=1, decrease_us=4, increase_us=300),
    "slow": Timers(alpha_us=50, decrease_us=50, increase_us=55),
    "2015": Timers(
        alpha_us=55, decrease_us=50, increase_us=55, fast_steps=5, clamp=True, additive_share=0.0004, least_gbps=0.1
    ),
}


@dataclass(slots=True)
class _Class:
    rate: float
    target: float
    owed: float = 0.0
    """The part of a mark that is due to one of its senders."""
    alpha: float = 1.0
    """How congested the path has been lately, from 0 to 1."""
    marks: float = 0.0
    """Since the last cut."""
    stage: int = 0
    last_cut_us: float | None = None
    cut_us: float = math.inf
    increase_us: float = math.inf


class Senders:
    def __init__(self, count: int, line_rate: float, timers: Timers, seed: int = 0) -> None:
        self._count, self._line_rate, self._timers = count, line_rate, timers
        self._least = min(_switch.bytes_per_us(timers.least_gbps), line_rate)
        self._classes = [_Class(line_rate, line_rate) for _ in range(_CLASSES)]
        self._longest_unmarked = list(range(_CLASSES))
        self._owed, self._place = 0.5, random.Random(seed).random()
        self._next_us = math.inf
        self.rate = count * line_rate
        self._queued = deque([(0.0, [1 / count] * _CLASSES)])
        """From which byte on the traffic was mixed how: one sender's share of it, for each class."""

    def held_down_us(self) -> int:
        """How long they can go without a look while every packet is marked. At their least rate, little happens."""
        at_least = self.rate <= self._count * self._least * (1 + 1e-9)
        return LOOK_US * max(int(self._timers.increase_us / 8 / LOOK_US), 1) if at_least else LOOK_US

    def notify(self, now_us: float, marked_packets: float, delivered_bytes: float, span_us: float = LOOK_US) -> None:
        """Share out the marks of the last `span_us`, which fell on packets near byte `delivered_bytes`."""
        queued = self._queued
        while len(queued) > 1 and queued[1][0] <= delivered_bytes:
            queued.popleft()
        shares = queued[0][1]
        together = sum(shares)
        expected = marked_packets * together
        if expected > _PLENTY * _CLASSES:
            for each, share in zip(self._classes, shares, strict=True):
                own = marked_packets * share
                each.owed += own
                if each.owed >= 1.0:
                    self._mark(each, now_us - span_us * (each.owed - 1.0) / own, each.owed)
                    each.owed = 0.0
            return
        self._owed += expected
        while self._owed >= 1.0:
            self._owed -= 1.0
            self._mark(self._pick(shares, together), now_us - span_us * self._owed / expected, 1.0)

    def act(self, now_us: float, arrived_bytes: float) -> None:
        """Run the timers that are due. New rates hold from byte `arrived_bytes` on."""
        now_us += LOOK_US / 2
        if now_us < self._next_us:
            return
        for each in self._classes:
            if each.cut_us <= now_us:
                self._cut(each)
            elif each.increase_us <= now_us:
                self._increase(each)
        self._next_us = min([c.cut_us if c.cut_us < c.increase_us else c.increase_us for c in self._classes])
        rates = [each.rate for each in self._classes]
        self.rate = total = sum(rates) * self._count / _CLASSES
        self._queued.append((arrived_bytes, [rate / total for rate in rates]))

    def _pick(self, shares: list[float], together: float) -> _Class:
        """Whom the next mark falls on. Golden-ratio steps, in the order of their last marks, leave no streaks."""
        self._place = (self._place + _GOLDEN) % 1.0
        left = self._place * together
        for index in self._longest_unmarked:
            left -= shares[index]
            if left < 0.0:
                break
        self._longest_unmarked.remove(index)
        self._longest_unmarked.append(index)
        return self._classes[index]

    def _mark(self, each: _Class, at_us: float, marks: float) -> None:
        if not each.marks:
            period_us = self._timers.decrease_us
            if each.last_cut_us is None:
                each.cut_us = LOOK_US * round((at_us + period_us) / LOOK_US)
            else:
                periods = (at_us - each.last_cut_us) // period_us if at_us > each.last_cut_us else 0.0
                each.cut_us = each.last_cut_us + period_us * (periods + 1.0)
            if each.cut_us < self._next_us:
                self._next_us = each.cut_us
        each.marks += marks

    def _cut(self, each: _Class) -> None:
        timers = self._timers
        if each.last_cut_us is not None:
            updates = (each.cut_us - each.last_cut_us) / timers.alpha_us
            marked = each.marks if each.marks < updates else updates
            each.alpha += (1.0 - (1.0 - _GAIN) ** updates) * (marked / updates - each.alpha)
        if timers.clamp or each.stage:
            each.target = each.rate
        rate = each.rate * (1.0 - each.alpha * 0.5)
        each.rate = rate if rate > self._least else self._least
        each.stage, each.marks = 0, 0.0
        each.last_cut_us, each.increase_us, each.cut_us = each.cut_us, each.cut_us + timers.increase_us, math.inf

    def _increase(self, each: _Class) -> None:
        timers = self._timers
        if each.stage >= timers.fast_steps:
            share = timers.additive_share if each.stage == timers.fast_steps else timers.hyper_share
            each.target = min(each.target + share * self._line_rate, self._line_rate)
        each.rate = (each.rate + each.target) / 2
        each.stage += 1
        each.increase_us += timers.increase_us


def offers(senders: Senders, ecn: _switch.Ecn, port: History) -> Iterator[float]:
    return itertools.chain.from_iterable(_offers_by_look(senders, ecn, port))


def _offers_by_look(senders: Senders, ecn: _switch.Ecn, port: History) -> Iterator[list[float]]:
    queue, arrived = port.queue_bytes, port.arrived_bytes
    now_us, span_us, seen = 0.0, LOOK_US, SEEN + 1
    while True:
        middle = seen - span_us // 2
        if queue[middle] > ecn.kmin_bytes:
            left_bytes = arrived[seen] - queue[seen] - arrived[seen - span_us] + queue[seen - span_us]
            marked_packets = ecn.marked_share(queue[middle]) * left_bytes / _switch.PACKET_BYTES
            senders.notify(now_us, marked_packets, arrived[middle] - queue[middle], span_us)
        senders.act(now_us, arrived[-1])
        span_us = senders.held_down_us() if queue[-1] > ecn.kmax_bytes else LOOK_US
        yield [senders.rate] * span_us
        now_us += span_us
