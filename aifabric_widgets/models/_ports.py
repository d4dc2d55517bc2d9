"""How a switch divides its ports between the tier below and the tier above."""

import math


def split(radix: int, ratio: float) -> tuple[int, int]:
    """Ports down and ports up.

    >>> split(64, 1), split(64, 3)
    ((32, 32), (48, 16))

    A thinned switch leaves a few ports empty rather than have, say, 43 uplinks, which only 43 spines could share:

    >>> split(128, 2)
    (84, 42)
    """
    down = math.floor(round(radix * ratio / (ratio + 1), 9))
    up = math.ceil(round(down / ratio, 9))
    while ratio > 1 and not _divides_well(up):
        up -= 1
        down = math.floor(round(up * ratio, 9))
    return down, up


def _divides_well(uplinks: int) -> bool:
    """Whether it is tiny, or even and 7-smooth (with no prime factor above 7)."""
    is_7_smooth = (2 * 3 * 5 * 7) ** 12 % uplinks == 0
    return uplinks <= 3 or (uplinks % 2 == 0 and is_7_smooth)
