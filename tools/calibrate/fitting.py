"""Least squares on the logarithms of times, made blind to outliers."""

from collections.abc import Callable, Mapping
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import least_squares

Constants = dict[str, float]
Errors = Callable[[Constants], NDArray[np.float64]]
"""The logarithm of predicted over measured, for each run."""

# An error counts by its square up to about this, and then only by its size, so that an odd run cannot drag the fit.
_NOISE = 0.05
_DIGITS = 3


class Guess(NamedTuple):
    """Where a constant starts, and stays if the runs say nothing about it."""

    value: float
    firmness: float = 0.4
    most: float = np.inf


def residuals(
    constants: Constants, errors: Errors, weight: NDArray[np.float64], guesses: Mapping[str, Guess]
) -> NDArray[np.float64]:
    error = errors(constants)
    softened = error * np.sqrt(2 * weight / (_NOISE + np.hypot(_NOISE, error)))
    strays = [guess.firmness * np.log(constants[name] / guess.value) for name, guess in guesses.items()]
    return np.concatenate([softened, strays])


def fit(errors: Errors, weight: NDArray[np.float64], guesses: Mapping[str, Guess]) -> Constants:
    def constants(moves: NDArray[np.float64]) -> Constants:
        return {
            name: guess.value * float(np.exp(move)) for (name, guess), move in zip(guesses.items(), moves, strict=True)
        }

    found = least_squares(
        lambda moves: residuals(constants(moves), errors, weight, guesses),
        np.zeros(len(guesses)),
        bounds=(-np.inf, [np.log(guess.most / guess.value) for guess in guesses.values()]),
        ftol=1e-4,
    )
    return {name: rounded(value) for name, value in constants(found.x).items()}


def rounded(value: float) -> float:
    return float(f"{value:.{_DIGITS}g}")
