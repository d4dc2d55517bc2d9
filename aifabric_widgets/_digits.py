"""Rounding a number, and choosing the unit in which it reads best."""

import math
from collections.abc import Sequence


def significant(value: float) -> str:
    """Three significant digits, and never an exponent."""
    if value == 0 or not math.isfinite(value):
        return f"{abs(value) if value == 0 else value:g}"
    decimals = 2 - math.floor(math.log10(abs(value)))
    text = f"{round(value, decimals):,.{max(decimals, 0)}f}"
    return text.rstrip("0").rstrip(".") if "." in text else text


def scaled(value: float, scales: Sequence[tuple[float, str]]) -> str:
    # 0.9995 of a unit rounds to 1 of it, which reads better than 1,000 of the unit below.
    fitting = [(size, unit) for size, unit in scales if abs(value) >= 0.9995 * size]
    size, unit = fitting[-1] if fitting else scales[0]
    return f"{significant(value / size)} {unit}"
