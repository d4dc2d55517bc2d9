"""Words in boxes, and numbers as the primer writes them."""

from aifabric_widgets import units
from aifabric_widgets.ui import Diagram


def signed(value: float) -> str:
    return units.format_number(value).replace("-", "−")


def dollars(value: float) -> str:
    return f"${value:.2f}"


def card(
    picture: Diagram, x: float, y: float, words: str, color: str, *, width: float = 60, height: float = 28
) -> None:
    edges = x - width / 2, x + width / 2, y - height / 2, y + height / 2
    picture.box(*edges, "paper", outline=color, width=2, rounded=True)
    picture.text(x, y, words, bold=True)
