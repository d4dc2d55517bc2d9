"""One line of the validation report."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass

from aifabric_widgets import units
from aifabric_widgets.models.evidence._collective_runs import band_error

# How much worse a known miss may get before it fails.
_DRIFT = 0.04


@dataclass(frozen=True, kw_only=True)
class Row(ABC):
    name: str
    calibration: bool
    known_miss: str = ""

    @property
    @abstractmethod
    def holds(self) -> bool: ...

    @property
    @abstractmethod
    def no_worse_than_known(self) -> bool: ...

    @abstractmethod
    def figures(self) -> tuple[str, str, str, str]:
        """Published, model, error and what is allowed."""

    @property
    def verdict(self) -> str:
        if self.holds:
            return "ok"
        return "known miss" if self.known_miss and self.no_worse_than_known else "FAILED"

    def cells(self) -> tuple[str, ...]:
        return (self.name, *self.figures(), "calibration" if self.calibration else "validation", self.verdict)


@dataclass(frozen=True, kw_only=True)
class Comparison(Row):
    """Holds within a relative `tolerance`, or a `factor` either way. The model may give a band of values."""

    published: float
    model: float
    format: Callable[[float], str] = units.format_number
    tolerance: float = 0
    factor: float = 1
    band_top: float | None = None
    known_error: float = 0

    @property
    def error(self) -> float:
        return band_error(self.published, self.model, self.band_top)

    @property
    def holds(self) -> bool:
        return abs(self.error) <= self.tolerance or 1 / self.factor <= 1 + self.error <= self.factor

    @property
    def no_worse_than_known(self) -> bool:
        return abs(self.error) <= abs(self.known_error) + _DRIFT

    def figures(self) -> tuple[str, str, str, str]:
        model = self.format(self.model)
        if self.band_top and self.format(self.band_top) != model:
            model += f" to {self.format(self.band_top)}"
        allowed = units.format_ratio(self.factor) if self.factor > 1 else f"{100 * self.tolerance:.2g}%"
        return self.format(self.published), model, f"{self.error:+.1%}", allowed


@dataclass(frozen=True, kw_only=True)
class Score(Row):
    """A statistic over many comparisons, which must stay between two bounds."""

    value: float
    format: Callable[[float], str]
    at_least: float = 0
    at_most: float | None = None
    known_value: float = 0

    @property
    def holds(self) -> bool:
        return self.value >= self.at_least and (self.at_most is None or self.value <= self.at_most)

    @property
    def no_worse_than_known(self) -> bool:
        if self.at_most is None:
            return self.value >= self.known_value - _DRIFT
        return self.value <= self.known_value + _DRIFT

    def figures(self) -> tuple[str, str, str, str]:
        allowed = f"> {self.format(self.at_least)}" if self.at_most is None else f"< {self.format(self.at_most)}"
        return "", self.format(self.value), "", allowed
