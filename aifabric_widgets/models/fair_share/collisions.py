"""The odds when flows are hashed onto links: balls thrown into bins.

Assumed: each flow picks any link with the same chance, whatever the others pick. The results are exact.

Source: any text on the occupancy problem, such as Mitzenmacher and Upfal, "Probability and computing", chapter 5.
"""

import math
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from aifabric_widgets import _checks
from aifabric_widgets.models._arrays import Floats

__all__ = ["Odds", "odds"]

_MOST = 1024
_NEGLIGIBLE = 1e-10


@dataclass(frozen=True, kw_only=True)
class Odds:
    """How crowded the busiest link is likely to be, when flows are hashed onto links."""

    flows: int
    links: int
    at_most: tuple[float, ...]
    """The chance that no link gets more than 0, 1, 2… flows. It ends at 1."""

    @property
    def no_collision(self) -> float:
        return self.at_most[1]

    @property
    def used_share(self) -> float:
        """The share of the links that get a flow, on average."""
        return 1 - (1 - 1 / self.links) ** self.flows

    @property
    def busiest(self) -> float:
        """The flows on the busiest link, on average."""
        return sum(1 - chance for chance in self.at_most)

    @property
    def slowest_share(self) -> float:
        """The share of a link that the slowest flow gets, on average."""
        return float(np.diff(self.at_most) @ (1 / np.arange(1, len(self.at_most))))


def odds(flows: int, links: int) -> Odds:
    """The exact odds for this many flows on this many links.

    >>> eight = odds(flows=8, links=8)
    >>> round(eight.no_collision, 4), round(eight.busiest, 2)
    (0.0024, 2.6)
    """
    flows, links = _checks.count("flows", flows, 1, _MOST), _checks.count("links", links, 1, _MOST)
    return Odds(flows=flows, links=links, at_most=_at_most(flows, links))


@lru_cache(maxsize=256)
def _at_most(flows: int, links: int) -> tuple[float, ...]:
    """Give each link a Poisson count of its own. Among the outcomes that add up to `flows`, that is the same game."""
    mean = flows / links
    poisson = np.exp([count * math.log(mean) - mean - math.lgamma(count + 1) for count in range(flows + 1)])
    unlimited = _chance_of_total(poisson, links, flows)
    chances = [0.0] * math.ceil(mean)
    while (chance := _chance_of_total(poisson[: len(chances) + 1], links, flows) / unlimited) < 1 - _NEGLIGIBLE:
        chances.append(chance)
    return (*chances, 1.0)


def _chance_of_total(one_link: Floats, links: int, total: int) -> float:
    """Adding counts convolves their chances. Doubling gets to `links` of them in few steps."""
    chances = np.ones(1)
    for bit in f"{links:b}":
        chances = np.convolve(chances, chances)[: total + 1]
        if bit == "1":
            chances = np.convolve(chances, one_link)[: total + 1]
    return float(chances[total])
