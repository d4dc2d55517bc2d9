"""Fit the collective model's four free constants on the calibration runs: `python -m tools.calibrate`."""

import math
from collections.abc import Sequence
from dataclasses import replace

from aifabric_widgets import units
from aifabric_widgets.models._tuning import TUNING, Tuning
from aifabric_widgets.models.evidence import _collective_runs

START = {"nvlink_share": 1.0, "nvls_hopper": 1.0, "nvls_blackwell": 1.0, "ramp_cap": 2.0}

# Large messages carry a job's bytes, and their times repeat best from cluster to cluster.
_LARGE_WEIGHT = 4


def misfit(tuning: Tuning, runs: Sequence[_collective_runs.Run]) -> float:
    """Absolute log errors, so that a noisy run cannot drag the fit."""
    return sum(
        _LARGE_WEIGHT * abs(math.log1p(point.band_error)) if point.size_bytes >= units.GIB else math.log(point.factor)
        for run in runs
        for point in _collective_runs.compare(run, tuning)
    )


def fit(runs: Sequence[_collective_runs.Run]) -> Tuning:
    """Step one constant at a time while that helps, with ever smaller steps."""
    best = replace(TUNING, **START)
    for step in (0.1, 0.03, 0.01):
        while True:
            nearby = [
                replace(best, **{name: round(getattr(best, name) + move, 2)})
                for name in START
                for move in (-step, step)
            ]
            better = min([best, *nearby], key=lambda tuning: misfit(tuning, runs))
            if better is best:
                break
            best = better
    return best


def calibration_runs() -> list[_collective_runs.Run]:
    return [run for run in _collective_runs.runs() if run.calibration]


if __name__ == "__main__":
    fitted = fit(calibration_runs())
    for constant in START:
        print(f"{constant}: fitted {getattr(fitted, constant)}, in use {getattr(TUNING, constant)}")
