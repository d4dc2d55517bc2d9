"""Jobs that compute and send in turn. How fast each sends depends on who else is sending."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from aifabric_widgets import _checks

_MAX_CHANGES = 20_000
_SAME_MOMENT_S = 1e-12


@dataclass(slots=True)
class Clock:
    """`send_s` is a step's sending at full speed, and `left_s` is what remains of the present turn, likewise."""

    compute_s: float
    send_s: float
    left_s: float
    sending_since_s: float | None = None
    bursts: list[tuple[float, float]] = field(default_factory=list)

    def turn(self, now_s: float) -> None:
        if self.sending_since_s is None:
            self.sending_since_s, self.left_s = now_s, self.send_s
        else:
            self.bursts.append((self.sending_since_s, now_s))
            self.sending_since_s, self.left_s = None, self.compute_s


def follow(clocks: Sequence[Clock], speeds: Callable[[tuple[bool, ...]], Sequence[float]], steps: int) -> None:
    """Until every job has ended `steps` bursts. `speeds` is told who is sending, and gives 1 for full speed."""
    now_s = 0.0
    for _ in range(_MAX_CHANGES):
        paces = speeds(tuple(clock.sending_since_s is not None for clock in clocks))
        wait_s = min(clock.left_s / pace for clock, pace in zip(clocks, paces, strict=True))
        now_s += wait_s
        for clock, pace in zip(clocks, paces, strict=True):
            clock.left_s -= wait_s * pace
            if clock.left_s <= _SAME_MOMENT_S:
                clock.turn(now_s)
        if all(len(clock.bursts) >= steps for clock in clocks):
            return
    raise _checks.InputError(
        f"The tenants start and stop sending more than {_MAX_CHANGES:,} times before the slowest has made "
        f"{steps:,} steps. Lower steps, or give them step times that are more alike."
    )
