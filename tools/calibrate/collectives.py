"""What the collective model is fitted to, and from where."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from aifabric_widgets import units
from aifabric_widgets.models import Cluster
from aifabric_widgets.models._tuning import Tuning
from aifabric_widgets.models.evidence import _collective_runs, _unseen
from aifabric_widgets.models.evidence._collective_runs import Run
from tools.calibrate import fitting
from tools.calibrate.fitting import Guess

# Times start at NCCL's planning figures (src/graph/tuning.cc), and the rest at round numbers.
GUESSES = {
    "launch_s": Guess(6.6e-6, firmness=2),
    "nvlink_hop_s": Guess(1e-6, firmness=2),
    "hopper_delay": Guess(1, firmness=2),
    "blackwell_delay": Guess(1, firmness=2),
    "network_hop_s": Guess(5e-6),
    "nic_latencies": Guess(1),
    "nvls_s": Guess(25e-6),
    "nvlink_start": Guess(0.2),
    "network_start": Guess(0.2),
    "nvlink_share": Guess(0.8, most=1),
    "nvls_hopper": Guess(1),
    "nvls_blackwell": Guess(1),
    "cross_rail_share": Guess(0.9, most=1),
    "ll_network_share": Guess(0.25, most=0.5),
    "own_copy": Guess(2),
    "ramp_cap": Guess(4),
}

# Large messages carry a job's bytes.
_LARGE_WEIGHT = 2


def runs() -> list[Run]:
    return [run for run in _collective_runs.runs() + _collective_runs.sweeps() if run.calibration]


def errors(runs: Sequence[Run], constants: fitting.Constants) -> NDArray[np.float64]:
    tuning = Tuning(**constants)
    ratios = []
    for run in runs:
        offered = _collective_runs.ways_of(run, tuning)
        ways = offered[run.algorithm] if run.algorithm else [way for each in offered.values() for way in each]
        for size_bytes, time_us in zip(run.size_bytes, run.time_us, strict=True):
            ratios.append(min([way.time_s(size_bytes) for way in ways]) / (time_us * 1e-6))
    return np.log(ratios)


def weights(runs: Sequence[Run]) -> NDArray[np.float64]:
    groups = [
        (run.publisher, Cluster(**run.hardware).domains > 1, size_bytes >= 64 * units.MIB)
        for run in runs
        for size_bytes in run.size_bytes
    ]
    return _unseen.weights(groups) * [_LARGE_WEIGHT if is_large else 1 for *_, is_large in groups]
