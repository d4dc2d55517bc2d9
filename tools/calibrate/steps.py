"""What the step model is fitted to, and from where. It takes the collective model's constants as they stand."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from aifabric_widgets.models.evidence import _training_runs, _unseen
from aifabric_widgets.models.evidence._training_runs import Run
from aifabric_widgets.models.training._factors import Factors
from tools.calibrate import fitting
from tools.calibrate.fitting import Guess

GUESSES = {
    "matmul": Guess(1.15, firmness=0.7),
    # Held firmly: most of the runs with long sequences used the slow kernels of 2023.
    "attention": Guess(1, firmness=3),
    "narrow": Guess(100),
    "memory": Guess(1.5, firmness=0.7),
    "scores": Guess(1, firmness=0.7),
    "layer_s": Guess(1e-4),
    "expert_s": Guess(2e-4),
    "hidden": Guess(0.5, firmness=0.7, most=1),
}


def runs() -> list[Run]:
    return list(_training_runs.fitted_runs())


def errors(runs: Sequence[Run], constants: fitting.Constants) -> NDArray[np.float64]:
    factors = Factors(**constants)
    return np.log([run.model_s(factors) / run.measured_s for run in runs])


def weights(runs: Sequence[Run]) -> NDArray[np.float64]:
    return _unseen.weights([(run.publisher, _training_runs.sort(run.job)) for run in runs])
