"""Why a step waits for its slowest GPU.

If one GPU is done by time t with chance F(t), all n are done with chance F(t)^n. So the step's median is the time that
one GPU misses about once in 1.44 n tries, and the more GPUs there are, the further out in the tail it lies.

Assumptions: GPUs are late independently, and their times are lognormal, which has a long tail and no negative times.
Real delays are often shared, which helps, and have longer tails, which does not.

Source: Dean and Barroso, "The tail at scale" (CACM, 2013).
"""

import math
from dataclasses import dataclass
from functools import lru_cache
from statistics import NormalDist

import numpy as np

from aifabric_widgets import _checks
from aifabric_widgets.models import _limits
from aifabric_widgets.models._arrays import Floats

__all__ = ["Barrier", "barrier"]

_NORMAL = NormalDist()
_Z = np.linspace(-8, 12, 1001)
_BELOW_Z = np.array([_NORMAL.cdf(z) for z in _Z])


@dataclass(frozen=True, kw_only=True)
class Barrier:
    """Many GPUs that must all finish before any can go on."""

    gpus: int
    mean_s: float
    jitter: float
    straggler_s: float

    def gpu_s(self, percentile: float) -> float:
        """The time within which an ordinary GPU is done, in that many of 100 steps."""
        return self._time_s(_NORMAL.inv_cdf(_chance(percentile)))

    def step_s(self, percentile: float) -> float:
        """The same for all of them."""
        if not self._ordinary:
            return self.straggler_s
        each_is_late = -math.expm1(math.log(_chance(percentile)) / self._ordinary)
        return max(self._time_s(-_NORMAL.inv_cdf(each_is_late)), self.straggler_s)

    @property
    def mean_step_s(self) -> float:
        return _mean_step_s(self)

    @property
    def idle_s(self) -> float:
        """How long an ordinary GPU waits for the last, on average."""
        return max(self.mean_step_s - self.mean_s, 0.0) if self._ordinary else 0.0

    def sample_s(self, seed: int = 0) -> Floats:
        """Every GPU's time in one step. Any straggler is the first."""
        rng = np.random.default_rng(_limits.seed(seed))
        times_s = self._times_s(rng.standard_normal(self.gpus))
        times_s[: self.gpus - self._ordinary] = self.straggler_s
        return times_s

    @property
    def _ordinary(self) -> int:
        return self.gpus - bool(self.straggler_s)

    def _time_s(self, z: float) -> float:
        return float(self._times_s(np.array(z)))

    def _times_s(self, z: Floats) -> Floats:
        variance = math.log1p(self.jitter**2)
        return np.asarray(self.mean_s * np.exp(math.sqrt(variance) * z - variance / 2))


def barrier(gpus: int, mean_s: float, jitter: float = 0, *, straggler_s: float = 0) -> Barrier:
    """The wait for the slowest of this many GPUs.

    `jitter` is a GPU's standard deviation over its mean. If `straggler_s` is given, one GPU always takes that long.

    >>> round(barrier(1024, mean_s=5e-6, straggler_s=50e-6).idle_s * 1e6)
    45
    """
    return Barrier(
        gpus=_checks.count("gpus", gpus, 1, _limits.GPUS),
        mean_s=_checks.number("mean_s", mean_s, 1e-12, 1e12),
        jitter=_checks.number("jitter", jitter, 0, _limits.JITTER),
        straggler_s=_checks.number("straggler_s", straggler_s, 0, 1e12),
    )


def _chance(percentile: float) -> float:
    return _checks.number("percentile", percentile, 0.001, 99.999) / 100


@lru_cache(maxsize=256)
def _mean_step_s(waiting: Barrier) -> float:
    if not waiting.jitter or not waiting._ordinary:
        return waiting.step_s(50)
    if waiting.gpus == 1:
        return waiting.mean_s
    chances = np.diff(_BELOW_Z**waiting._ordinary)
    return float(chances @ np.maximum(waiting._times_s((_Z[1:] + _Z[:-1]) / 2), waiting.straggler_s))
