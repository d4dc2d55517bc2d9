"""An incast simulated packet by packet, as a second opinion on the fluid model in `models/transport/lossless.py`.

It shares no code with that model. It follows the rules of the ns-3 runs in `data/incast_runs.toml`, and is tested
against them, so it can stand in for ns-3 at other settings. Times are in nanoseconds, and rates in Gb/s.
"""

import heapq
import itertools
import random
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

_LINK_NS = 1000
_PAYLOAD_BYTES = 1000
_RESERVE_BYTES = 4096
_GAIN = 1 / 256

Report = tuple[float, float, float]
"""What the switch writes into a packet for HPCC: the time, the bytes sent so far and the queue."""


@dataclass(frozen=True)
class Settings:
    scheme: str
    senders: int
    link_gbps: float
    buffer_bytes: float
    kmin_bytes: float
    kmax_bytes: float
    pmax: float = 0.2
    alpha_ns: float = 1e3
    decrease_ns: float = 4e3
    increase_ns: float = 300e3
    fast_steps: int = 1
    clamp: bool = False
    additive_share: float = 0.0002
    hyper_share: float = 0.002
    least_gbps: float = 1
    duration_ns: float = 10e6
    headroom_bytes: float | None = None


class _Sender:
    """Paces packets at its rate, and never changes it."""

    wire_bytes = _PAYLOAD_BYTES + 48

    def __init__(self, run: "Run") -> None:
        self.run, self.settings = run, run.settings
        self.gbps = self.settings.link_gbps
        self.paused = False
        self.sent = 0
        self.last_sent_ns = -1e9
        self.alarm = 0

    def window_is_full(self) -> bool:
        return False

    def acknowledged(self, marked: bool, report: Report) -> None:
        pass

    def set_paused(self, paused: bool) -> None:
        self.paused = paused
        self.plan()

    def plan(self) -> None:
        self.alarm += 1
        wait_ns = self.last_sent_ns + 8 * self.wire_bytes / self.gbps - self.run.now
        self.run.after(max(wait_ns, 0), self.send, self.alarm)

    def send(self, alarm: int) -> None:
        if alarm == self.alarm and not self.paused and not self.window_is_full():
            self.sent += 1
            self.last_sent_ns = self.run.now
            self.run.after(self.run.packet_ns + _LINK_NS, self.run.arrive, self)
            self.plan()


class _Dcqcn(_Sender):
    def __init__(self, run: "Run") -> None:
        super().__init__(run)
        self.target_gbps = self.gbps
        self.alpha = 1.0
        self.stage = self.cuts = 0
        self.clocks_run = self.for_alpha = self.for_decrease = False

    def acknowledged(self, marked: bool, report: Report) -> None:
        if marked:
            self.for_alpha, self.for_decrease = self.clocks_run, True
            if not self.clocks_run:
                self.clocks_run = True
                self.run.after(self.settings.alpha_ns, self.update_alpha)
                self.run.after(self.settings.decrease_ns + 1, self.decrease)

    def update_alpha(self) -> None:
        self.alpha = (1 - _GAIN) * self.alpha + _GAIN * self.for_alpha
        self.for_alpha = False
        self.run.after(self.settings.alpha_ns, self.update_alpha)

    def decrease(self) -> None:
        if self.for_decrease:
            if self.settings.clamp or self.stage:
                self.target_gbps = self.gbps
            self.gbps = max(self.gbps * (1 - self.alpha / 2), self.settings.least_gbps)
            self.for_decrease, self.stage = False, 0
            self.cuts += 1
            self.run.after(self.settings.increase_ns, self.increase, self.cuts)
        self.run.after(self.settings.decrease_ns, self.decrease)

    def increase(self, cuts: int) -> None:
        settings = self.settings
        if cuts == self.cuts:
            if self.stage >= settings.fast_steps:
                share = settings.additive_share if self.stage == settings.fast_steps else settings.hyper_share
                self.target_gbps = min(self.target_gbps + share * settings.link_gbps, settings.link_gbps)
            self.gbps = (self.gbps + self.target_gbps) / 2
            self.stage += 1
            self.run.after(settings.increase_ns, self.increase, cuts)


class _Hpcc(_Sender):
    wire_bytes = _PAYLOAD_BYTES + 90

    def __init__(self, run: "Run") -> None:
        super().__init__(run)
        self.round_trip_ns = 4 * _LINK_NS + 2 * 8 * _PAYLOAD_BYTES / self.gbps
        self.reference_gbps = self.gbps
        self.load = 1.0
        self.acks = self.sent_at_update = 0
        self.report: Report | None = None

    def window_is_full(self) -> bool:
        return (self.sent - self.acks) * _PAYLOAD_BYTES >= self.gbps / 8 * self.round_trip_ns

    def acknowledged(self, marked: bool, report: Report) -> None:
        link_gbps = self.settings.link_gbps
        self.acks += 1
        if self.report:
            gap_ns = report[0] - self.report[0]
            bits = 8 * (report[1] - self.report[1]) / gap_ns + 8 * min(report[2], self.report[2]) / self.round_trip_ns
            self.load += min(gap_ns / self.round_trip_ns, 1) * (bits / link_gbps - self.load)
            wanted = self.reference_gbps * 0.95 / self.load + 0.0004 * link_gbps
            self.gbps = min(max(wanted, self.settings.least_gbps), link_gbps)
        if self.acks > self.sent_at_update:
            self.reference_gbps, self.sent_at_update = self.gbps, self.sent
        self.report = report
        self.plan()


class Run:
    """Has `peak_queue_bytes`, `mean_queue_bytes`, `utilization` and `drops` once it is made."""

    def __init__(self, settings: Settings, seed: int = 1) -> None:
        self.settings, self.now = settings, 0.0
        self._random = random.Random(seed)
        self._events: list[tuple[float, int, Callable[..., None], tuple[Any, ...]]] = []
        self._order = itertools.count()
        kind = {"pfc_only": _Sender, "dcqcn": _Dcqcn, "hpcc": _Hpcc}[settings.scheme]
        self._size = kind.wire_bytes
        self.packet_ns = 8 * self._size / settings.link_gbps
        self._headroom_bytes = settings.headroom_bytes or 3 * settings.link_gbps / 8 * _LINK_NS
        self._free_bytes = settings.buffer_bytes - (settings.senders + 1) * (_RESERVE_BYTES + self._headroom_bytes)
        self.drops = 0
        self._queue: deque[_Sender] = deque()
        self._busy = False
        self._held = {kind(self): 0.0 for _ in range(settings.senders)}
        self._in_headroom = dict.fromkeys(self._held, 0.0)
        self._pausing: set[_Sender] = set()
        self._sent_bytes = self.peak_queue_bytes = self.mean_queue_bytes = 0.0

        for sender in self._held:
            sender.plan()
        while self._events[0][0] < settings.duration_ns:
            then, (self.now, _, action, arguments) = self.now, heapq.heappop(self._events)
            self.mean_queue_bytes += len(self._queue) * self._size * (self.now - then) / settings.duration_ns
            action(*arguments)
        self.utilization = 8 * self._sent_bytes / settings.duration_ns / settings.link_gbps

    def after(self, delay_ns: float, action: Callable[..., None], *arguments: Any) -> None:
        heapq.heappush(self._events, (self.now + delay_ns, next(self._order), action, arguments))

    def arrive(self, sender: _Sender) -> None:
        if self._held[sender] + self._size - _RESERVE_BYTES > self._free_bytes / 8:
            if self._in_headroom[sender] + self._size > self._headroom_bytes:
                self.drops += 1
                return
            self._in_headroom[sender] += self._size
        else:
            self._hold(sender, self._size)
        over = self._in_headroom[sender] or self._pooled(sender) >= self._free_bytes / 8
        if over and sender not in self._pausing:
            self._pausing.add(sender)
            self.after(_LINK_NS, sender.set_paused, True)
        self._queue.append(sender)
        self.peak_queue_bytes = max(self.peak_queue_bytes, len(self._queue) * self._size)
        if not self._busy:
            self._depart()

    def _depart(self) -> None:
        self._busy = bool(self._queue)
        if not self._busy:
            return
        sender = self._queue.popleft()
        from_headroom = min(self._in_headroom[sender], self._size)
        self._in_headroom[sender] -= from_headroom
        self._hold(sender, from_headroom - self._size)
        pooled = self._pooled(sender)
        clear = not self._in_headroom[sender] and (not pooled or pooled + 3072 <= self._free_bytes / 8)
        if clear and sender in self._pausing:
            self._pausing.remove(sender)
            self.after(_LINK_NS, sender.set_paused, False)
        queue_bytes = len(self._queue) * self._size
        marked = self._random.random() < self._marking(queue_bytes)
        if marked or self.settings.scheme == "hpcc":
            report = (self.now, self._sent_bytes, queue_bytes)
            self.after(self.packet_ns + 3 * _LINK_NS, sender.acknowledged, marked, report)
        self._sent_bytes += self._size
        self.after(self.packet_ns, self._depart)

    def _hold(self, sender: _Sender, size_bytes: float) -> None:
        self._free_bytes += self._pooled(sender)
        self._held[sender] += size_bytes
        self._free_bytes -= self._pooled(sender)

    def _pooled(self, sender: _Sender) -> float:
        return max(self._held[sender] - _RESERVE_BYTES, 0)

    def _marking(self, queue_bytes: float) -> float:
        low, high = self.settings.kmin_bytes, self.settings.kmax_bytes
        if self.settings.scheme != "dcqcn" or queue_bytes <= low:
            return 0
        return 1 if queue_bytes > high else self.settings.pmax * (queue_bytes - low) / (high - low)
