"""A model with one parameter: a taxi's fare is the distance times a price. It is trained by gradient descent.

The rides and the learning rate are made up, to give round numbers.
"""

from collections.abc import Sequence
from statistics import fmean
from typing import NamedTuple

FIRST_PRICE = 1.0
LEARNING_RATE = 0.02


class Ride(NamedTuple):
    km: int
    fare: int

    def guess(self, price: float) -> float:
        return price * self.km

    def loss(self, price: float) -> float:
        return (self.guess(price) - self.fare) ** 2

    def gradient(self, price: float) -> float:
        return 2 * self.km * (self.guess(price) - self.fare)


RIDES = (Ride(1, 2), Ride(2, 5), Ride(3, 10), Ride(4, 12))


def mean_loss(price: float) -> float:
    return fmean(ride.loss(price) for ride in RIDES)


def mean_gradient(price: float, rides: Sequence[Ride] = RIDES) -> float:
    return fmean(ride.gradient(price) for ride in rides)


def prices(steps: int, rides: Sequence[Ride] = RIDES) -> list[float]:
    """The price at the start, and after each step."""
    found = [FIRST_PRICE]
    for _ in range(steps):
        found.append(found[-1] - LEARNING_RATE * mean_gradient(found[-1], rides))
    return found


def first_gradients() -> list[float]:
    return [ride.gradient(FIRST_PRICE) for ride in RIDES]
