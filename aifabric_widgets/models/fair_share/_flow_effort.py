"""The limit on flows of unequal sizes, which need a new solve whenever one ends.

Work is counted in crossings read, not in seconds, so that the same input gets the same answer on any machine.
A billion take 10 to 20 seconds.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from aifabric_widgets._checks import InputError
from aifabric_widgets.models._arrays import Floats, Indices

_MAX_FORESEEN_WORK = 4_000_000_000
_MAX_WORK = 6_000_000_000
_WORK_BETWEEN_SOLVES = 3_000


@dataclass
class Effort:
    tolerance: float
    solves: int = 0
    work: int = 0

    def count(self, work: int, group: Indices, ends_s: Floats, last_solve: NDArray[np.bool_]) -> None:
        """Add one solve. Refuse if it shows that the rest would take too long, or if the limit has been reached."""
        self.solves += 1
        self.work += work + _WORK_BETWEEN_SOLVES + len(group)
        if self.work > _MAX_WORK:
            raise _refusal(f"{len(group):,} flows were still running at the limit of {_MAX_WORK:,} crossings read")
        # Solves to come have half the flows, on average. Symmetric traffic makes the first ones misleadingly cheap,
        # so the forecast is made again at every power of two.
        allowed = 2 * _MAX_FORESEEN_WORK // max(work, 1)
        if len(group) > allowed and self.solves.bit_count() == 1:
            moment = np.where(last_solve, 0, np.floor(np.log(ends_s) / np.log1p(self.tolerance)))
            if (needed := _moments_in_a_group(group, moment)) > allowed:
                raise _refusal(
                    f"these would end at about {needed:,.0f} different times, "
                    f"and the limit for these routes is {allowed:,}"
                )


def _moments_in_a_group(group: Indices, moment: Floats) -> float:
    """How many different moments there are in the average flow's group."""
    order = np.lexsort((moment, group))
    is_new = np.append(True, (np.diff(group[order]) != 0) | (np.diff(moment[order]) != 0))
    return float(np.bincount(group[order[is_new]])[group].mean())


def _refusal(cause: str) -> InputError:
    return InputError(
        f"size_bytes must be less varied for so many flows that share links: {cause}. "
        "Use one size, fewer flows, or a larger tolerance, such as 0.01."
    )
