"""Why averaging works for web traffic and fails for training.

Every sender here is the same: in each period it sends at full rate for a share `duty` of the time, and is
otherwise silent. The three workloads differ only in who starts together.

    web         nobody: each sender picks its own moment in every period
    inference   the GPUs that serve one copy of a model, at a new moment in every period
    training    all the GPUs of one job, at the same moment in every period

The periods and group sizes are assumptions, chosen to show the effect. On-off training traffic that
reaches line rate is reported by Qian et al., "Alibaba HPN" (SIGCOMM 2024), section 2. This is the load
that senders *offer*: queues and congestion control are left out, as are the heavy tails of real web traffic.
"""

import math
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from aifabric_widgets import _checks
from aifabric_widgets.models import _limits
from aifabric_widgets.models._arrays import Floats

__all__ = ["WORKLOADS", "Load", "offered_load"]

WORKLOADS = ("web", "inference", "training")

_DURATION_S = 4
_SAMPLES = 800
_PERIOD_SAMPLES = {"web": 20, "inference": 40, "training": 200}
_PEAK_QUANTILE = 0.99


@dataclass(frozen=True, kw_only=True)
class Load:
    """Loads are shares of what all the senders could send together."""

    senders: int
    duty: float
    jobs: int
    gpus_per_copy: int
    oversubscription: float
    seed: int
    time_s: Floats = field(repr=False, compare=False)
    share: dict[str, Floats] = field(repr=False, compare=False)
    """For each workload, its load at each of `time_s`."""

    @property
    def uplink_share(self) -> float:
        return 1 / self.oversubscription

    def peak_share(self, workload: str, senders: int | None = None) -> float:
        """The load that is exceeded at most 1% of the time, over all choices of starting moments."""
        senders = self.senders if senders is None else _checks.count("senders", senders, 1, 4096)
        workload = _checks.choice("workload", workload, WORKLOADS)
        sizes = _group_sizes(workload, senders, self.jobs, self.gpus_per_copy)
        return _busy_senders_at_peak(sizes, self.duty) / senders

    def excess_share(self, workload: str) -> float:
        """The share of this run's bytes that arrive faster than the uplink can take them."""
        load = self.share[_checks.choice("workload", workload, WORKLOADS)]
        return float(np.maximum(load - self.uplink_share, 0).sum() / load.sum())


def offered_load(
    senders: int,
    *,
    duty: float = 0.2,
    jobs: int = 1,
    gpus_per_copy: int = 8,
    oversubscription: float = 1,
    seed: int = 0,
) -> Load:
    """Four seconds of each workload, behind an uplink of 1/`oversubscription` of the senders' total rate.

    >>> load = offered_load(1024)
    >>> round(load.peak_share("web"), 2), load.peak_share("training")
    (0.23, 1.0)
    """
    senders = _checks.count("senders", senders, 1, 4096)
    duty = _checks.number("duty", duty, 0.05, 0.95)
    jobs = _checks.count("jobs", jobs, 1, 4096)
    gpus_per_copy = _checks.count("gpus_per_copy", gpus_per_copy, 1, 4096)
    seed = _limits.seed(seed)
    return Load(
        senders=senders,
        duty=duty,
        jobs=jobs,
        gpus_per_copy=gpus_per_copy,
        oversubscription=_checks.number("oversubscription", oversubscription, 1, 100),
        seed=seed,
        time_s=np.linspace(0, _DURATION_S, _SAMPLES, endpoint=False, dtype=np.float64),
        share={
            workload: _simulate(workload, _group_sizes(workload, senders, jobs, gpus_per_copy), duty, seed)
            for workload in WORKLOADS
        },
    )


def _group_sizes(workload: str, senders: int, jobs: int, gpus_per_copy: int) -> NDArray[np.int64]:
    """The senders, dealt as evenly as can be into groups that act as one."""
    groups = {"web": senders, "inference": math.ceil(senders / gpus_per_copy), "training": min(jobs, senders)}
    return np.bincount(np.arange(senders) % groups[workload]).astype(np.int64)


def _simulate(workload: str, sizes: NDArray[np.int64], duty: float, seed: int) -> Floats:
    period = _PERIOD_SAMPLES[workload]
    periods = _SAMPLES // period
    rng = np.random.default_rng([seed, WORKLOADS.index(workload)])
    # Drawn group by group, so that adding senders leaves the earlier ones as they were.
    draws = rng.random((len(sizes), 1 if workload == "training" else periods))
    moment = (draws * period).astype(np.intp) + period * np.arange(periods)
    starting = np.bincount(moment.ravel(), np.repeat(sizes, periods), _SAMPLES).reshape(periods, period)
    # A burst that passes the end of its period wraps to the start, which keeps the mean exactly `duty`.
    since_start = (np.arange(period) - np.arange(period)[:, None]) % period
    sending = np.clip(duty * period - since_start, 0, 1)
    return np.asarray((starting @ sending).ravel() / sizes.sum(), dtype=np.float64)


def _busy_senders_at_peak(sizes: NDArray[np.int64], duty: float) -> int:
    """Each group is on or off independently, so the number on is binomial for each size of group."""
    chance = np.ones(1)
    for size, groups in zip(*np.unique(sizes, return_counts=True), strict=True):
        on = np.arange(groups + 1)
        log_ways = np.concatenate([[0], np.cumsum(np.log(on[:0:-1] / on[1:]))])
        senders_on = np.zeros(groups * size + 1)
        senders_on[::size] = np.exp(log_ways + on * math.log(duty) + (groups - on) * math.log(1 - duty))
        chance = np.convolve(chance, senders_on)
    # The margin keeps rounding from deciding a case that falls exactly on the quantile.
    return int(np.searchsorted(np.cumsum(chance), _PEAK_QUANTILE - 1e-9))
