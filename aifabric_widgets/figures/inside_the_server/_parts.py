"""What this lesson's pictures have besides the kit's shapes."""

from collections.abc import Sequence

import numpy as np

from aifabric_widgets.ui import Diagram


def block(
    picture: Diagram, x: float, y: float, label: str, size: tuple[float, float], color: str = "ghost", tip: str = ""
) -> None:
    """A tinted box with its name in the middle."""
    edges = (x - size[0] / 2, x + size[0] / 2, y - size[1] / 2, y + size[1] / 2)
    picture.box(*edges, "paper", rounded=True)
    picture.box(*edges, color, alpha=0.2, outline=color, rounded=True, tip=tip)
    picture.text(x, y, label, size="small")


def network(picture: Diagram, left: float, right: float, top: float, label: str = "the network") -> None:
    """A band that stands for every switch and cable outside the server."""
    picture.box(left, right, top, top + 20, "network", alpha=0.18, behind=True)
    picture.text((left + right) / 2, top + 10, label, size="small")


def keep_flowing(picture: Diagram, seconds: int = 12) -> None:
    """A run for steady traffic, which has no clock to read."""
    picture.play([""] * (4 * seconds), seconds=seconds)


def flow(picture: Diagram, points: Sequence[tuple[float, float]], rate: float = 1, color: str = "network") -> None:
    """Packets on a pale track, so that their way shows while they stand still."""
    xs, ys = np.transpose(points)
    picture.line(xs, ys, color, width=7, alpha=0.3)
    picture.stream(points, 0.8 * rate, color)
