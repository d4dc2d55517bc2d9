"""Strokes that many of the course's own pictures use, and that are not part of the kit's public face."""

from collections.abc import Sequence

import numpy as np

from aifabric_widgets.ui._canvas import Canvas, Diagram, Point


def keep_flowing(picture: Canvas, seconds: int = 12) -> None:
    """A run for steady traffic, which has no clock to read."""
    picture.play([""] * (4 * seconds + 1), seconds=seconds, still=2 * seconds)


def block(
    picture: Diagram, x: float, y: float, label: str, size: tuple[float, float], color: str = "ghost", tip: str = ""
) -> None:
    """A tinted box with its name in the middle."""
    edges = (x - size[0] / 2, x + size[0] / 2, y - size[1] / 2, y + size[1] / 2)
    picture.box(*edges, "paper", rounded=True)
    picture.box(*edges, color, alpha=0.2, outline=color, rounded=True, tip=tip)
    picture.text(x, y, label, size="small")


def flow(picture: Diagram, points: Sequence[Point], rate: float = 1, color: str = "network") -> None:
    """Packets on a pale track, so that their way shows while they stand still."""
    xs, ys = np.transpose(points)
    picture.line(xs, ys, color, width=7, alpha=0.3)
    picture.stream(points, 0.8 * rate, color)


def bar(canvas: Canvas, start: float, end: float, y: float, half: float, color: str, words: str = "") -> None:
    """A stretch of a timeline, with what happens in it written on it."""
    canvas.box(start, end, y - half, y + half, color)
    if words:
        canvas.text((start + end) / 2, y, words, "ink" if color == "wait" else "paper", size="small", bold=True)
