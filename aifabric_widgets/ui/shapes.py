"""The things of this course, drawn the same way everywhere. Each stands with its middle at (x, y) on a `Diagram`."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from aifabric_widgets.ui import _motion
from aifabric_widgets.ui._canvas import Diagram, Point

__all__ = ["cable", "gpu", "nic", "packet", "queue", "switch"]


def gpu(picture: Diagram, x: float, y: float, label: str = "GPU", *, size: float = 34, tip: str = "") -> None:
    """A square chip, with pins on every side."""
    half, reach = size / 2, size / 2 + 4
    for offset in (-size / 4, 0, size / 4):
        picture.line([x + offset] * 2, [y - reach, y + reach], "compute", width=2)
        picture.line([x - reach, x + reach], [y + offset] * 2, "compute", width=2)
    picture.box(x - half, x + half, y - half, y + half, "paper", outline="compute", width=2, rounded=True, tip=tip)
    picture.text(x, y, label, size="small", bold=True)


def nic(
    picture: Diagram,
    x: float,
    y: float,
    label: str = "NIC",
    color: str = "network",
    *,
    width: float = 60,
    height: float = 24,
    tip: str = "",
) -> None:
    """A card, with a row of contacts along its lower edge."""
    left, right, bottom = x - width / 2, x + width / 2, y + height / 2
    picture.box(left, right, y - height / 2, bottom, "paper", outline=color, width=2, rounded=True, tip=tip)
    contacts = left + 7 + 5 * np.arange(4)
    picture.box(contacts, contacts + 3, bottom, bottom + 4, color)
    picture.text(x, y, label, size="small")


def switch(
    picture: Diagram, x: float, y: float, label: str = "switch", *, width: float = 76, height: float = 36, tip: str = ""
) -> None:
    """A case with a row of ports. A tall one has its name at the top, and room for a queue inside."""
    left, top, bottom = x - width / 2, y - height / 2, y + height / 2
    picture.box(left, left + width, top, bottom, "card", outline="muted", width=1.5, rounded=True, tip=tip)
    count = max(int((width - 12) // 9), 1)
    ports = x - 4.5 * count + 1.5 + 9 * np.arange(count)
    picture.box(ports, ports + 6, bottom - 8, bottom - 4, "ghost")
    picture.text(x, top + min(height / 2 - 4, 12), label, size="small", bold=True)


def queue(
    picture: Diagram,
    x: float,
    y: float,
    full: ArrayLike,
    color: str = "network",
    *,
    width: float = 40,
    height: float = 100,
    tip: str = "",
) -> None:
    """A tank that fills with packets from the bottom. `full` is a share of its height, or one for each frame."""
    left, right, top, bottom = x - width / 2, x + width / 2, y - height / 2, y + height / 2
    picture.box(left, right, top, bottom, "paper", outline="muted", tip=tip)
    level = bottom - height * np.clip(full, 0, 1)
    rows = np.arange(bottom - 8, top, -8)
    if not level.ndim:
        picture.box(left + 2, right - 2, level, bottom, color)
        picture.box(left + 2, right - 2, rows - 0.5, rows + 0.5, "paper")
        return
    with picture.moving():
        picture.box(left + 2, right - 2, level, bottom, color)
        for row in rows:
            picture.box(left + 2, right - 2, row - 0.5, row + 0.5, "paper")


def packet(picture: Diagram, x: ArrayLike, y: ArrayLike, color: str | Sequence[str] = "network") -> None:
    """One packet, or many, as `Diagram.stream` draws them."""
    dx, dy = (side / 2 for side in _motion.PACKET_SIZE)
    picture.box(np.subtract(x, dx), np.add(x, dx), np.subtract(y, dy), np.add(y, dy), color)


def cable(picture: Diagram, *points: Point, width: float = 2) -> None:
    """A link, through these points."""
    xs, ys = np.transpose(points)
    picture.line(xs, ys, "wait", width=width)
