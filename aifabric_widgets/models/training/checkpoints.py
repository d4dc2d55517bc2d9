"""How much of a long run is useful, when any one failure stops every GPU.

The job trains for an interval, and then stands still to save a checkpoint. After a failure it restarts from the last
checkpoint that was finished. With failures a mean time M apart, getting one interval saved takes on average

    M x exp(restart / M) x (exp((interval + save) / M) - 1)

Assumptions: GPUs fail independently, at a steady rate that includes their share of servers, network and software.
Spares are always at hand. A failure can also strike a save or a restart. Planned stops and slow GPUs are left out.

Source: Daly, "A higher order estimate of the optimum checkpoint interval for restart dumps" (FGCS 22, 2006).
"""

import math
from dataclasses import dataclass

import numpy as np

from aifabric_widgets import _checks, _data
from aifabric_widgets.models import _limits

__all__ = ["Run", "Stretch", "run", "sample"]

_DAY_S = 86_400
_LLAMA = _data.figure("sharing", "llama3_failures")
_LLAMA_GPU_MTBF_S: float = _LLAMA["gpus"] * _LLAMA["days"] * _DAY_S / _LLAMA["stops"]
_MAX_FAILURES = 100_000


@dataclass(frozen=True, kw_only=True)
class Run:
    """How a long run's time divides between training, saving, restarting and lost work.

    The four shares are of the time on the clock, and add up to 1.
    """

    gpus: int
    mtbf_s: float
    """The mean time between failures of the whole job."""
    interval_s: float
    save_s: float
    restart_s: float

    @property
    def useful_share(self) -> float:
        return self.interval_s * self._checkpoints_per_s

    @property
    def saving_share(self) -> float:
        return self.save_s * self._checkpoints_per_s

    @property
    def restarting_share(self) -> float:
        return -math.expm1(-self.restart_s / self.mtbf_s)

    @property
    def lost_share(self) -> float:
        """Training and saving that a failure undid."""
        return max(0, 1 - self.useful_share - self.saving_share - self.restarting_share)

    @property
    def best_interval_s(self) -> float:
        return _best_interval_s(self.save_s, self.mtbf_s)

    @property
    def _checkpoints_per_s(self) -> float:
        """The formula above, upside down, in a form that cannot overflow."""
        attempt, restart = (self.interval_s + self.save_s) / self.mtbf_s, self.restart_s / self.mtbf_s
        return math.exp(-restart - attempt) / -math.expm1(-attempt) / self.mtbf_s


@dataclass(frozen=True, kw_only=True)
class Stretch:
    """From one failure to the next: a restart, some intervals that are saved, and the work that is then lost."""

    start_s: float
    resumed_s: float
    checkpoints: int
    saved_s: float
    """When the last of its checkpoints was finished."""
    end_s: float


def run(
    gpus: int,
    *,
    interval_s: float | None = None,
    save_s: float = 30,
    restart_s: float = 300,
    gpu_mtbf_s: float = _LLAMA_GPU_MTBF_S,
) -> Run:
    """A long run on this many GPUs, any of which can fail.

    With no interval given, the best one. The failure rate is Llama 3's, and the two durations are assumed.

    >>> llama = run(16384)
    >>> round(llama.mtbf_s / 3600, 2), round(llama.interval_s / 60), round(llama.useful_share, 2)
    (3.09, 13, 0.9)
    """
    gpus = _checks.count("gpus", gpus, 1, _limits.GPUS)
    mtbf_s = _checks.number("gpu_mtbf_s", gpu_mtbf_s, 1, 1e12) / gpus
    save_s, restart_s = _checks.number("save_s", save_s, 1e-3, 1e9), _checks.number("restart_s", restart_s, 0, 1e9)
    if interval_s is None:
        interval_s = _best_interval_s(save_s, mtbf_s)
    else:
        interval_s = _checks.number("interval_s", interval_s, 1e-3, 1e12)
    return Run(gpus=gpus, mtbf_s=mtbf_s, interval_s=interval_s, save_s=save_s, restart_s=restart_s)


def sample(run: Run, duration_s: float = _DAY_S, *, seed: int = 0) -> tuple[Stretch, ...]:
    """One way in which the run might go. It starts from a checkpoint, and the clock ends its last stretch.

    >>> len(sample(run(16384), seed=1)) > len(sample(run(1024), seed=1))
    True
    """
    cycle_s = _checks.instance("run", run, Run).interval_s + run.save_s
    duration_s = _checks.number("duration_s", duration_s, 1e-9, min(_MAX_FAILURES * run.mtbf_s, 1e12))
    rng = np.random.default_rng(_limits.seed(seed))
    stretches: list[Stretch] = []
    start_s = 0.0
    while start_s < duration_s:
        end_s = min(start_s + rng.exponential(run.mtbf_s), duration_s)
        resumed_s = min(start_s + run.restart_s, end_s) if stretches else 0.0
        saved = int((end_s - resumed_s) / cycle_s)
        saved_s = resumed_s + saved * cycle_s
        stretches.append(Stretch(start_s=start_s, resumed_s=resumed_s, checkpoints=saved, saved_s=saved_s, end_s=end_s))
        start_s = end_s
    return tuple(stretches)


def _best_interval_s(save_s: float, mtbf_s: float) -> float:
    """The useful share stops rising where interval / M = 1 - exp(-(interval + save) / M). Found by halving."""
    low, high = 0.0, 1.0
    for _ in range(60):
        middle = (low + high) / 2
        low, high = (middle, high) if middle < -math.expm1(-middle - save_s / mtbf_s) else (low, middle)
    return high * mtbf_s
