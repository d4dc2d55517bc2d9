"""The first leaf's flows on their way through the spines, from left to right, until the last has arrived."""

import string
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from aifabric_widgets import units
from aifabric_widgets.figures.leaf_spine_and_ecmp._sketch import spine_of_each_piece
from aifabric_widgets.models.network.routing import Routed
from aifabric_widgets.panels._leaf_spine_and_ecmp.link_loads import FLOW_BYTES, FULL, worth
from aifabric_widgets.ui import Diagram, shapes

Floats = NDArray[np.float64]

LETTERS = string.ascii_uppercase

_TOP = 22
_FRAMES, _SECONDS, _TRAVEL_S = 85, 14, 2
_ROOMY_PX = 30
# Where each thing stands, as a share of the picture's width.
_SENDER, _SPINE, _RECEIVER = 0.035, 0.535, 0.81
_FIRST_LEAF, _LAST_LEAF, _BAR = (0.135, 0.29), (0.63, 0.76), (0.86, 0.99)
_SPINE_WIDTH = 58
SPINE_LIFT = 6
"""A spine stands a little above its links, so that packets pass along its ports and not over its name."""


@dataclass(frozen=True, eq=False)
class Places:
    """Where to put a touch. Each row has one sender, one uplink and one spine."""

    ys: Floats
    sender_x: float
    uplink_x: float
    spine_x: float


def colors(flows: int) -> list[str]:
    return [f"origin{flow % 8}" for flow in range(flows)]


def spine_shares(routed: Routed) -> Floats:
    """A row for each flow of the first leaf: the share of its bytes that goes through each spine."""
    network, pieces = routed.network, routed._subflows
    spines = network.spines
    if network.fabric.routing in ("adaptive", "spray"):
        uplink_bytes = routed.link_bytes[network.links.tier == 1, 0][:spines]
        return np.tile(uplink_bytes / uplink_bytes.sum(), (spines, 1))
    shares, own = np.zeros((spines, spines)), pieces.flow < spines
    spine = spine_of_each_piece(routed)[own]
    np.add.at(shares, (pieces.flow[own], spine), pieces.size_bytes[own] / FLOW_BYTES)
    return shares


def draw(routed: Routed, picture: Diagram) -> Places:
    """The network has two tiers, and a leaf has one GPU and one uplink for each spine."""
    rows, width = routed.network.spines, picture.width
    pitch = (picture.height - _TOP - 6) / rows
    ys = _TOP + pitch * (np.arange(rows) + 0.5)
    places = Places(ys, _SENDER * width, _FIRST_LEAF[1] * width + 17, _SPINE * width)
    shares = spine_shares(routed)
    _draw_ends(routed, picture, ys, pitch)
    for row, load in enumerate(shares.sum(axis=0)):
        _draw_spine(routed, picture, places, row, load, pitch)
    _draw_flows(routed, picture, ys, shares, pitch)
    return places


def _draw_ends(routed: Routed, picture: Diagram, ys: Floats, pitch: float) -> None:
    width, size = picture.width, min(pitch - 9, 20)
    others = routed.rates_gbps.size > ys.size
    names = (f"first of {routed.network.leaves} that send", "next leaf") if others else ("first leaf", "last leaf")
    for (left, right), name in zip((_FIRST_LEAF, _LAST_LEAF), names, strict=True):
        middle, height = (left + right) / 2 * width, picture.height - _TOP
        shapes.switch(picture, middle, _TOP + height / 2 - 1, "", width=(right - left) * width, height=height)
        picture.text(middle, 9, name, size="small", bold=True)
    picture.text([_SENDER * width, _RECEIVER * width], 9, "GPUs", size="small", bold=True)
    picture.text(np.mean(_BAR) * width, 9, "arrived", size="small", bold=True)
    for letter, y in zip(LETTERS, ys, strict=False):
        shapes.cable(picture, (_SENDER * width, y), (_FIRST_LEAF[0] * width, y))
        shapes.cable(picture, (_LAST_LEAF[1] * width, y), (_RECEIVER * width, y))
        shapes.gpu(picture, _SENDER * width, y, letter if pitch > _ROOMY_PX else "", size=size)
        shapes.gpu(picture, _RECEIVER * width, y, "", size=size)


def _draw_spine(routed: Routed, picture: Diagram, places: Places, row: int, load: float, pitch: float) -> None:
    network, x, y, roomy = routed.network, places.spine_x, places.ys[row], pitch > _ROOMY_PX
    start, end = _FIRST_LEAF[1] * picture.width, _LAST_LEAF[0] * picture.width
    spine_is_dead, link_is_dead = row in network.dead_spines, row in network.dead_uplinks
    name = "" if spine_is_dead or not roomy else f"spine {row}"
    shapes.switch(
        picture, x, y - SPINE_LIFT * roomy, name, width=_SPINE_WIDTH, height=min(pitch - 3, 27), tip=f"Spine {row}"
    )
    if spine_is_dead or link_is_dead:
        picture.line([start, end], [y, y], "ghost", dash="dotted")
        if spine_is_dead:
            picture.text(x, y - (SPINE_LIFT + 4) * roomy, "× dead" if roomy else "×", "bottleneck", bold=True)
        else:
            picture.text(places.uplink_x, y, "×", "bottleneck", size="large", bold=True)
        return
    overloaded = load > FULL
    shapes.cable(picture, (start, y), (end, y))
    if overloaded:
        picture.line([start, end], [y, y], "bottleneck", width=11)
    if roomy:
        words = worth(load).removesuffix("' worth") if load else "idle"
        color = "bottleneck" if overloaded else "muted"
        picture.text(x - _SPINE_WIDTH / 2 - 11, y - 13, words, color, size="small", align="right", bold=overloaded)


def _draw_flows(routed: Routed, picture: Diagram, ys: Floats, shares: Floats, pitch: float) -> None:
    rows, width, pieces = ys.size, picture.width, routed._subflows
    rates_gbps = routed.rates_gbps[:rows]
    finish_s = FLOW_BYTES / units.bytes_per_s(1) / rates_gbps
    # The clock and the bars keep the receivers' time, which starts when the first packets have crossed the picture.
    on_screen_s = np.linspace(0, _SECONDS, _FRAMES)
    scale = finish_s.max() / (_SECONDS - _TRAVEL_S)
    sending_s, arriving_s = on_screen_s * scale, np.maximum(on_screen_s - _TRAVEL_S, 0) * scale
    still = max(int(np.searchsorted(sending_s, finish_s.min())) - 1, 1)
    picture.play([f"{each * 1e3:.0f} ms" for each in arriving_s], seconds=_SECONDS, still=still)

    xs = width * np.array([_SENDER + 0.03, *_FIRST_LEAF, *_LAST_LEAF, _RECEIVER - 0.03])
    receivers = np.zeros(rows, np.intp)
    own = pieces.flow < rows
    receivers[pieces.flow[own]] = pieces.routes[own, 5] // 2 % rows
    if np.unique(receivers).size == 1:
        picture.line(xs[4:], [ys[receivers[0]]] * 2, "bottleneck", width=11)
    for flow, color in enumerate(colors(rows)):
        rate = rates_gbps[flow] / routed.network.link_gbps * (sending_s < finish_s[flow])
        for spine in np.flatnonzero(shares[flow]).tolist():
            share, heights = shares[flow, spine], ys[[flow, flow, spine, spine, receivers[flow], receivers[flow]]]
            for inside in (slice(1, 3), slice(3, 5)):
                _ribbon(picture, xs[inside], heights[inside], color, share)
            picture.stream(list(zip(xs, heights, strict=True)), rate * share, color, travel_s=_TRAVEL_S)
        _draw_progress(picture, ys[flow], min(pitch / 2 - 2, 9), arriving_s / finish_s[flow], color)


def _ribbon(picture: Diagram, xs: Floats, ys: Floats, color: str, share: float) -> None:
    """A switch covers lines, so a path through one is a thin polygon."""
    across = complex(ys[0] - ys[1], xs[1] - xs[0])
    offset = across / abs(across) * max(1.5 * share, 0.4)
    ends = xs + 1j * ys
    corners = np.concatenate([ends + offset, ends[::-1] - offset])
    picture.area(corners.real, corners.imag, color, alpha=0.9)


def _draw_progress(picture: Diagram, y: float, half: float, arrived: Floats, color: str) -> None:
    left, right = (share * picture.width for share in _BAR)
    picture.box(left, right, y - half, y + half, "pale", outline="ghost")
    words = np.where(arrived < 1 / FULL, "", "waits" if arrived[-1] > FULL else "done").tolist()
    with picture.moving():
        picture.box(left, left + (right - left) * np.minimum(arrived, 1), y - half, y + half, color)
        picture.text((left + right) / 2, y, words, "on_pale", size="small", bold=True)
