"""Incast: many senders, one receiver, and the queue at the port between them.

Traffic is a fluid, followed in steps of 1 µs. In each step the senders offer bytes, the port sends what it can, and
the rest joins the queue. The scheme decides what stops the queue from growing:

- "lossy": nothing, until the buffer is full and packets are dropped.
- "pfc_only": the switch pauses its inputs (priority flow control).
- "dcqcn", "hpcc", "swift": the senders slow down (see `_senders/`), and PFC stands behind them.

A paused port resumes as soon as its last burst has gone, so the ports take turns and the queue stays at its ceiling.
The model holds it there, and reports the share of the senders' bytes that pauses hold back.

Assumed: one switch, links of one speed and 1 µs each, packets of 1,000 bytes, and senders that start together at full
rate and never run dry. Past 512 senders, they share the ports of a 512-port switch.

Left out: single packets, unfairness between senders, and resending what was dropped. The rules are those of the ns-3
runs in `data/incast_runs.toml`, and no constant is fitted to them. docs/accuracy.md has the errors.
"""

import itertools
from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np

from aifabric_widgets import _checks, units
from aifabric_widgets.models._arrays import Floats
from aifabric_widgets.models.penalty import Penalty
from aifabric_widgets.models.transport import _switch, recovery
from aifabric_widgets.models.transport._senders import History, dcqcn, hpcc, swift

__all__ = ["SCHEMES", "Incast", "incast"]

SCHEMES = ("lossy", "pfc_only", "dcqcn", "hpcc", "swift")

_LONGEST_S = 0.1
_MOST_SENDERS = 4096
_MOST_PORTS = 512


@dataclass(frozen=True, kw_only=True)
class Incast:
    """The queue, the rates and the marks at a congested port, over time.

    The arrays have an entry for time zero, and one for the end of each microsecond.
    """

    scheme: str
    senders: int
    link_gbps: float
    buffer_bytes: float
    kmin_bytes: float
    kmax_bytes: float
    pmax: float
    headroom_bytes: float
    timers: str
    pause_bytes: float
    """The queue at which PFC starts to pause. For a lossy switch, at which it starts to drop."""
    utilization: float
    """The share of the time that the port was sending."""
    time_s: Floats = field(compare=False, repr=False)
    queue_bytes: Floats = field(compare=False, repr=False)
    offered_gbps: Floats = field(compare=False, repr=False)
    """What all the senders would send together, were none paused."""
    paused_gbps: Floats = field(compare=False, repr=False)
    dropped_gbps: Floats = field(compare=False, repr=False)
    delivered_gbps: Floats = field(compare=False, repr=False)
    marked_share: Floats = field(compare=False, repr=False)

    @property
    def peak_queue_bytes(self) -> float:
        return float(self.queue_bytes.max())

    @property
    def mean_queue_bytes(self) -> float:
        return float(self.queue_bytes[1:].mean())

    @property
    def paused_share(self) -> float:
        """The share of the time that a sender spends paused."""
        return float((self.paused_gbps / np.maximum(self.offered_gbps, 1e-12))[1:].mean())

    @property
    def loss(self) -> float:
        """The share of the bytes sent that were dropped."""
        return float(self.dropped_gbps.sum() / (self.offered_gbps - self.paused_gbps).sum())

    @property
    def penalty(self) -> Penalty:
        """For a collective whose receivers each see such an incast. Drops are repaired by go-back-N."""
        queueing_s = self.mean_queue_bytes / units.bytes_per_s(self.link_gbps)
        round_trip_s = _switch.FEEDBACK_DELAY_US * 1e-6 + queueing_s
        each_gbps = float((self.offered_gbps - self.paused_gbps)[1:].mean()) / self.senders
        in_flight = max(1.0, units.bytes_per_s(each_gbps) * round_trip_s / _switch.PACKET_BYTES)
        headers = _switch.PACKET_BYTES / hpcc.PACKET_BYTES if self.scheme == "hpcc" else 1
        share = self.utilization * headers * recovery.go_back_n_efficiency(self.loss, in_flight)
        return Penalty(bandwidth_share=share, latency_s=queueing_s)


def incast(
    scheme: str = "dcqcn",
    senders: int = 8,
    link_gbps: float = 100,
    buffer_bytes: float | None = None,
    kmin_bytes: float | None = None,
    kmax_bytes: float | None = None,
    duration_s: float = 0.01,
    *,
    pmax: float = _switch.PMAX,
    headroom_bytes: float | None = None,
    timers: str = "fast",
    seed: int = 0,
) -> Incast:
    """Follow many senders that all send to one port at once.

    >>> trace = incast("pfc_only", senders=8)
    >>> round(trace.peak_queue_bytes / 1e6, 1), round(trace.utilization, 2)
    (16.8, 1.0)

    For every 100 Gb/s of the link, the buffer is 32 MiB, Kmin 400 KB, Kmax 1,600 KB and each port's headroom 37.5 KB,
    unless you name them. `timers` is DCQCN's: "fast", "slow", or "2015" for those of its paper. `seed` decides which
    senders its marks fall on first. The duration may be up to 0.1 s.
    """
    scheme = _checks.choice("scheme", scheme, SCHEMES)
    senders = _checks.count("senders", senders, 1, _MOST_SENDERS)
    link_gbps = _checks.number("link_gbps", link_gbps, 1, 3200)
    steps = round(_checks.number("duration_s", duration_s, 1e-6, _LONGEST_S) * 1e6)
    timers = _checks.choice("timers", timers, dcqcn.TIMERS)
    seed = _checks.count("seed", seed, 0, 2**32)
    buffer_bytes = _bytes("buffer_bytes", buffer_bytes, _switch.BUFFER_BYTES * link_gbps / 100, least=1)
    headroom_bytes = _bytes("headroom_bytes", headroom_bytes, _switch.usual_headroom_bytes(link_gbps))
    ecn = _ecn(link_gbps, kmin_bytes, kmax_bytes, pmax)

    line_rate, port = _switch.bytes_per_us(link_gbps), History()
    inputs = min(senders, _MOST_PORTS - 1)
    offers: Iterator[float] = itertools.repeat(senders * line_rate)
    if scheme == "dcqcn":
        offers = dcqcn.offers(dcqcn.Senders(senders, line_rate, dcqcn.TIMERS[timers], seed), ecn, port)
    elif scheme in ("hpcc", "swift"):
        offers = (hpcc if scheme == "hpcc" else swift).offers(senders, line_rate, port)

    pause_bytes, spare_bytes = buffer_bytes, 0.0
    if scheme != "lossy":
        pool = _switch.pool_bytes(buffer_bytes, inputs + 1, (inputs + 1) * (_switch.RESERVE_BYTES + headroom_bytes))
        pause_bytes = inputs * (_switch.RESERVE_BYTES + _switch.threshold_bytes(pool, inputs))
        spare_bytes = inputs * headroom_bytes

    offered = _fill(port, itertools.islice(offers, steps), line_rate, pause_bytes, spare_bytes)
    queue = np.fromiter(port.queue_bytes[-steps - 1 :], float)
    arrived = np.diff(np.fromiter(port.arrived_bytes[-steps - 2 :], float))
    delivered = np.clip(arrived - np.diff(queue, prepend=0), 0, line_rate)
    refused = np.where(queue >= pause_bytes, np.maximum(offered - arrived, 0), 0)
    dropped = refused
    if scheme != "lossy":
        late = _switch.PAUSE_DELAY_US * np.minimum(offered / inputs, line_rate)
        dropped = np.minimum(refused, arrived * _switch.dropped_for_each_kept(late, headroom_bytes))
    marked = np.interp(queue, [ecn.kmin_bytes, ecn.kmax_bytes], [0, ecn.pmax], right=1) * (queue > ecn.kmin_bytes)
    gbps = link_gbps / line_rate
    return Incast(
        scheme=scheme,
        senders=senders,
        link_gbps=link_gbps,
        buffer_bytes=buffer_bytes,
        kmin_bytes=ecn.kmin_bytes,
        kmax_bytes=ecn.kmax_bytes,
        pmax=ecn.pmax,
        headroom_bytes=headroom_bytes,
        timers=timers,
        pause_bytes=pause_bytes,
        utilization=min(float(delivered[1:].mean()) / line_rate, 1.0),
        time_s=np.arange(steps + 1, dtype=np.float64) * 1e-6,
        queue_bytes=queue,
        offered_gbps=offered * gbps,
        paused_gbps=(refused - dropped) * gbps,
        dropped_gbps=dropped * gbps,
        delivered_gbps=delivered * gbps,
        marked_share=marked * (scheme == "dcqcn"),
    )


def _fill(port: History, offers: Iterator[float], line_rate: float, pause_bytes: float, spare_bytes: float) -> Floats:
    """Run the queue, and return what was offered in each step."""
    offered = [0.0]
    queues, arrivals, queue, arrived = port.queue_bytes, port.arrived_bytes, 0.0, 0.0
    for offer in offers:
        level = queue + offer - line_rate
        if level > pause_bytes:
            overshoot = _switch.PAUSE_DELAY_US * (offer - line_rate)
            ceiling = pause_bytes + (spare_bytes if overshoot > spare_bytes else overshoot if overshoot > 0.0 else 0.0)
            if level > ceiling:
                level = ceiling if ceiling > queue - line_rate else queue - line_rate
            arrived += level - queue + line_rate
            queue = level
        else:
            arrived += offer
            queue = level if level > 0.0 else 0.0
        offered.append(offer)
        queues.append(queue)
        arrivals.append(arrived)
    return np.fromiter(offered, float)


def _bytes(name: str, value: float | None, usual: float, least: float = 0) -> float:
    return usual if value is None else _checks.number(name, value, least, 1e12)


def _ecn(link_gbps: float, kmin_bytes: float | None, kmax_bytes: float | None, pmax: float) -> _switch.Ecn:
    kmin_bytes = _bytes("kmin_bytes", kmin_bytes, _switch.KMIN_BYTES * link_gbps / 100)
    kmax_bytes = _bytes("kmax_bytes", kmax_bytes, _switch.KMAX_BYTES * link_gbps / 100)
    if kmin_bytes > kmax_bytes:
        why = (
            f"Marking starts at Kmin ({units.format_bytes(kmin_bytes)}), so it cannot reach every packet at a lower "
            f"Kmax ({units.format_bytes(kmax_bytes)})"
        )
        raise _checks.InputError(
            f"{why}: kmin_bytes must be at most kmax_bytes.", plain=f"{why}. Lower Kmin, or raise Kmax."
        )
    return _switch.Ecn(kmin_bytes, kmax_bytes, _checks.number("pmax", pmax, 0, 1))
