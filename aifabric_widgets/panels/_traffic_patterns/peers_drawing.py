"""A job's nodes as rows of GPUs, with packets flowing from one GPU to those that it talks to."""

import numpy as np

from aifabric_widgets.models import traffic
from aifabric_widgets.ui import Diagram

GPUS_PER_NODE = 8
PATHS = {
    "nvlink": ("NVLink", "nvlink"),
    "rail": ("along a rail", "network"),
    "cross_rail": ("across rails", "spine"),
}
_LEFT, _TOP, _PITCH, _HALF = 8, 30, 32, 12
# With more peers than this, their lines would hide the GPUs.
_MOST_LINES = 8


def peers(placed: traffic.Traffic, kind: str, sender: int) -> dict[int, str]:
    """Each GPU that `sender` sends to, and the path to it."""
    return {
        int(target): traffic.PATHS[path]
        for flows in placed.flows
        if kind in ("all", flows.exchange.kind)
        for target, path in zip(flows.target[flows.source == sender], flows.path[flows.source == sender], strict=True)
    }


def draw(placed: traffic.Traffic, picture: Diagram, kind: str, sender: int) -> None:
    nodes, paths = placed.cluster.nodes, peers(placed, kind, sender)
    row_pitch = min((picture.height - _TOP) / nodes, 68)

    def place(gpu: int) -> complex:
        node, rail = divmod(gpu, GPUS_PER_NODE)
        return complex(_LEFT + _PITCH * (rail + 0.5), _TOP + row_pitch * (node + 0.5))

    right = _LEFT + _PITCH * GPUS_PER_NODE
    picture.text((_LEFT + right) / 2, 10, "A row is a node. A column is a rail.", "muted", size="small")
    for node in range(nodes):
        y = place(node * GPUS_PER_NODE).imag
        picture.box(_LEFT - 2, right + 2, y - 15, y + 15, "card", outline="wait", behind=True)
        if nodes <= 4:
            picture.text(right, y - 23, f"node {node}", "muted", size="small", align="right")
    for gpu in range(placed.cluster.gpus):
        x, y = place(gpu).real, place(gpu).imag
        fill = "ink" if gpu == sender else PATHS[paths[gpu]][1] if gpu in paths else "paper"
        picture.box(x - _HALF, x + _HALF, y - _HALF, y + _HALF, fill, outline="compute", rounded=True)
        picture.text(x, y, str(gpu), "muted" if fill == "paper" else "paper", size="small", bold=fill != "paper")
        picture.touch(f"GPU {gpu}", x, y, {"sender": gpu}, tip=f"Show whom GPU {gpu} sends to")

    picture.play(["sending"] * 41, seconds=8)
    for target, path in paths.items():
        points = _arc(place(sender), place(target))
        if len(paths) <= _MOST_LINES:
            picture.line(points.real, points.imag, PATHS[path][1])
        route = list(zip(points.real.tolist(), points.imag.tolist(), strict=True))
        picture.stream(route, min(0.5, 2 / len(paths)), PATHS[path][1])


def _arc(start: complex, end: complex) -> np.ndarray[tuple[int, ...], np.dtype[np.complex128]]:
    """Bowed to one side, so that it clears the GPUs between its ends."""
    along = np.linspace(0, 1, 13)
    way = (end - start) / abs(end - start)
    first, last = start + _HALF * way * (0.6 - 1j), end - _HALF * way * (0.6 + 1j)
    bow = -1j * way * min(abs(end - start) / 3, 14)
    if start.real == end.real and (way.imag > 0) != (start.real < _LEFT + 4 * _PITCH):
        first, last, bow = 2 * start.real - first.conjugate(), 2 * end.real - last.conjugate(), -bow
    return np.asarray(first + along * (last - first) + bow * np.sin(np.pi * along), np.complex128)
