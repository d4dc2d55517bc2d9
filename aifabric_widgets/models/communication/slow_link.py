"""One training step on a ring of GPUs in which one link is slow.

Every GPU computes, then joins a ring all-reduce. A GPU can send its next chunk only when it has sent the
last one and has received the one it must pass on. So a delay walks round the ring, a GPU at a time.

Left out: latency, packet headers, and overlap of computing with sending (this is the worst case).
"""

from dataclasses import dataclass

from aifabric_widgets import _checks, units
from aifabric_widgets.models.communication import schedules

__all__ = ["RingStep", "ring_step"]


@dataclass(frozen=True, kw_only=True)
class RingStep:
    """One training step on a ring: when each GPU sends, and when all are done."""

    compute_s: float
    link_gbps: tuple[float, ...]
    """Link i runs from GPU i to the next."""
    sends_s: tuple[tuple[tuple[float, float], ...], ...]
    """For each GPU, when each of its sends starts and ends."""
    time_s: float
    healthy_time_s: float

    @property
    def slowdown(self) -> float:
        return self.time_s / self.healthy_time_s

    @property
    def computing_share(self) -> float:
        return self.compute_s / self.time_s


def ring_step(
    *,
    slow_gbps: float,
    link_gbps: float = 400,
    slow_links: int = 1,
    gradient_bytes: float = 16e9,
    compute_s: float = 1.0,
    gpus: int = 8,
    first_slow_link: int = 0,
) -> RingStep:
    """The slow links are `slow_links` in a row, starting with the one that leaves GPU `first_slow_link`.

    >>> round(ring_step(slow_gbps=100).time_s, 2)
    3.24
    """
    ring = schedules.schedule("all_reduce", gpus, "ring")
    link_gbps = _checks.number("link_gbps", link_gbps, 0.001, 100_000)
    slow_gbps = _checks.number("slow_gbps", slow_gbps, 0.001, 100_000)
    if slow_gbps > link_gbps:
        raise _checks.InputError(
            f"The slow link cannot be faster than the others: slow_gbps must be at most {link_gbps:g} "
            f"(link_gbps), not {slow_gbps:g}."
        )
    slow_links = _checks.count("slow_links", slow_links, 0, ring.gpus)
    chunk_bytes = _checks.number("gradient_bytes", gradient_bytes, 1, 1e15) / ring.gpus
    compute_s = _checks.number("compute_s", compute_s, 1e-6, 1e6)

    first = _checks.count("first_slow_link", first_slow_link, 0, ring.gpus - 1)
    rates = tuple(slow_gbps if (link - first) % ring.gpus < slow_links else link_gbps for link in range(ring.gpus))
    sends = _sends_s(ring, [chunk_bytes / units.bytes_per_s(rate) for rate in rates], compute_s)
    healthy = _sends_s(ring, [chunk_bytes / units.bytes_per_s(link_gbps)] * ring.gpus, compute_s)
    return RingStep(
        compute_s=compute_s,
        link_gbps=rates,
        sends_s=tuple(map(tuple, sends)),
        time_s=max(own[-1][1] for own in sends),
        healthy_time_s=healthy[0][-1][1],
    )


def _sends_s(ring: schedules.Schedule, chunk_s: list[float], start_s: float) -> list[list[tuple[float, float]]]:
    sends: list[list[tuple[float, float]]] = [[] for _ in chunk_s]
    ready_s = [start_s] * ring.gpus
    for step in ring.steps:
        starts_s = ready_s.copy()
        for move in step:
            end_s = starts_s[move.source] + chunk_s[move.source]
            sends[move.source].append((starts_s[move.source], end_s))
            for gpu in (move.source, move.target):
                ready_s[gpu] = max(ready_s[gpu], end_s)
    return sends
