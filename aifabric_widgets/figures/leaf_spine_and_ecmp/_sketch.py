"""What the figures of this lesson draw alike."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike, NDArray

from aifabric_widgets.models.network.routing import Routed
from aifabric_widgets.ui import Diagram, shapes

LINK_GBPS = 400


def spaced(count: int, left: float, right: float) -> NDArray[np.float64]:
    """The middles of `count` equal parts."""
    return left + (right - left) * (np.arange(count) + 0.5) / count


def along(path: ArrayLike) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """The xs and the ys of these points."""
    xs, ys = np.asarray(path, np.float64).T
    return xs, ys


def spine_of_each_piece(routed: Routed) -> NDArray[np.intp]:
    """For flows that are kept whole, or cut into queue pairs. A route counts each link twice, once each way."""
    uplinks = routed._subflows.routes[:, 1] // 2
    return np.asarray(routed.network.links.upper[uplinks], np.intp)


def leaf_with_gpus(picture: Diagram, x: float, y: float, width: float, label: str = "leaf") -> NDArray[np.float64]:
    """Four GPUs hang under it. Returns where they stand."""
    gpu_xs = spaced(4, x - width / 2, x + width / 2)
    for gpu_x in gpu_xs:
        shapes.cable(picture, (gpu_x, y), (gpu_x, y + 62))
        shapes.gpu(picture, gpu_x, y + 62, "", size=min(width / 4 - 9, 18))
    shapes.switch(picture, x, y, label, width=width, height=30)
    return gpu_xs


def stack(picture: Diagram, x: float, floor: float, flow_px: float, pieces: Sequence[tuple[int, float]]) -> None:
    """What one uplink is asked to carry. Each piece is a flow's number, and the share of that flow which it holds."""
    for flow, share in pieces:
        top = floor - share * flow_px
        picture.box(x - 14, x + 14, top, floor, f"origin{flow}", outline="paper", width=0.5)
        if share * flow_px > 16:
            picture.text(x, (top + floor) / 2, "ABCDEFGH"[flow], "on_pale", size="small", bold=True)
        floor = top
