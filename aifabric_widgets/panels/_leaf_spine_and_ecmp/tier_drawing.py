"""A Clos in summary: a row of switches for each tier, and a band for all the links between two rows."""

import numpy as np

from aifabric_widgets import units
from aifabric_widgets._amounts import counted
from aifabric_widgets.models.network.wiring import Network
from aifabric_widgets.ui import Diagram, shapes
from aifabric_widgets.ui._sketch import keep_flowing

_GUTTER = 128
_MOST_PODS = 4
_YS = {1: [270, 110], 2: [296, 176, 40], 3: [296, 212, 122, 26]}
_HALF_ROW = 11
_ICON_PX = 26
_LANE_PX = 44
_KINDS = ("leaf", "spine", "core")


def draw(network: Network, picture: Diagram) -> None:
    size, ys = network.part, _YS[network.part.tiers]
    keep_flowing(picture)
    links = np.bincount(network.links.tier)
    _name_rows(network, picture, ys, links)
    widths = np.minimum(links / links[0], 1)
    edges = np.linspace(_GUTTER, picture.width - 14, min(size.pods, _MOST_PODS) + 1)
    for pod, (left, right) in enumerate(zip(edges[:-1] + 4, edges[1:] - 4, strict=True)):
        is_last = pod == edges.size - 2
        number = size.pods - 1 if is_last else pod
        leaves = min(size.leaves_per_pod, size.leaves - number * size.leaves_per_pod)
        if size.pods > 1:
            picture.box(left - 2, right + 2, ys[2] - 16, ys[0] + 22, "card", outline="grid", behind=True)
            skipped = "… " if number > pod else ""
            picture.text((left + right) / 2, ys[0] + 15, f"{skipped}pod {number + 1}", size="small", bold=True)
        _draw_gpus(picture, left + 6, right - 6, ys[0] - 4)
        for tier, count in enumerate((leaves, size.spines // size.pods)[: size.tiers]):
            _draw_band(picture, left + 6, right - 6, ys[tier], ys[tier + 1], widths[tier], widths.min())
            inset = min((1 - widths[tier]) * (right - left), right - left - 4 * _ICON_PX) / 2
            _draw_switches(picture, left + max(inset, 0), right - max(inset, 0), ys[tier + 1], count)
        if size.cores:
            _draw_band(picture, left + 6, right - 6, ys[2] - 5, ys[3], widths[2], widths.min())
    if size.cores:
        _draw_switches(picture, edges[0], edges[-1], ys[3], size.cores)
    if size.spines and network.fabric.spines is None:
        middle, half = (edges[-2] + edges[-1]) / 2, (edges[1] - edges[0]) / 2 - 10
        picture.handle("Uplinks", "oversubscription", lambda ratio: middle + half / ratio, (ys[1] + ys[2]) / 2)
    if network.parts > 1 and size.pods == 1:
        for shift in 4 * np.arange(min(network.parts, _MOST_PODS))[::-1]:
            top, bottom = ys[-1] - 18 - shift, ys[1] + 22 - shift
            picture.box(edges[0] + shift, edges[-1] + shift, top, bottom, "paper", outline="ghost", behind=True)


def _name_rows(network: Network, picture: Diagram, ys: list[int], links: np.ndarray) -> None:
    picture.text(0, ys[0] - 4, counted(network.cluster.gpus, "GPU"), align="left", bold=True)
    for tier, count in enumerate((network.leaves, network.spines, network.cores)[: links.size]):
        picture.text(0, ys[tier + 1], counted(count, _KINDS[tier]), align="left", bold=True)
        if network.parts > 1:
            picture.text(0, ys[tier + 1] + 14, f"in {network.parts} planes", size="small", align="left")
        words = f"{counted(links[tier], 'link')}\n{units.format_gbps(links[tier] * network.link_gbps)}"
        picture.text(12, (ys[tier] + ys[tier + 1]) / 2 + 3, words, "muted", size="small", align="left")


def _draw_gpus(picture: Diagram, left: float, right: float, y: float) -> None:
    count = int((right - left) // 22)
    for x in (left + right) / 2 + 22 * (np.arange(count) - (count - 1) / 2):
        shapes.gpu(picture, x, y, "", size=11)


def _draw_switches(picture: Diagram, left: float, right: float, y: float, count: int) -> None:
    """Every switch if there is room, and otherwise the two ends of the row."""
    room = max(int((right - left) // _ICON_PX), 3)
    slots = min(count, room - 1 + room % 2 if count > room else room)
    pitch = (right - left) / slots
    for slot, x in enumerate(left + pitch * (np.arange(slots) + 0.5)):
        if count > slots and slot == slots // 2:
            picture.text(x, y - 3, "…", bold=True)
        else:
            shapes.switch(picture, x, y, "", width=min(pitch - 3, 70), height=2 * _HALF_ROW - 4)


def _draw_band(
    picture: Diagram, left: float, right: float, low: float, high: float, share: float, narrowest: float
) -> None:
    """All the GPUs send as far as they can, so the narrowest band is full and the others are not."""
    middle, half = (left + right) / 2, (right - left) / 2 * share
    top, bottom = high + _HALF_ROW, low - _HALF_ROW - 2
    color = "bottleneck" if share == narrowest < 1 else "network"
    picture.box(middle - half, middle + half, top, bottom, color, alpha=0.22, pin=True)
    lanes = max(round(2 * half / _LANE_PX), 1)
    for x in middle - half + 2 * half * (np.arange(lanes) + 0.5) / lanes:
        picture.stream([(x, bottom - 4), (x, top + 4)], 0.7 * narrowest / share, travel_s=(bottom - top) / 45)
