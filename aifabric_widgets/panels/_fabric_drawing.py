"""A network as rows of switches, with its links coloured by load. Long rows are drawn in groups."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from aifabric_widgets._amounts import counted
from aifabric_widgets.models.network.wiring import Network
from aifabric_widgets.ui import Diagram

Numbers = NDArray[np.intp]
Floats = NDArray[np.float64]

FULL = 1.0001
"""A load above this is more than a link can carry, and is not rounding."""

TIER_COLORS = ("first", "second", "third")

_MOST_BOXES = 16
_GUTTER = 80
_HALF_HEIGHT = 9
_GPU_Y = 262
_SWITCH_YS = {1: [130], 2: [196, 34], 3: [208, 118, 22]}
_KINDS = ("leaf", "spine", "core")
# With more lines than this between two rows, they are drawn fainter.
_CROWD = 40


@dataclass(frozen=True)
class _Look:
    label: str
    color: str
    width: float
    alpha: float


_PLAIN = _Look("", "muted", 0.9, 0.6)
_BY_LOAD = (
    _Look("idle", "wait", 0.8, 0.6),
    _Look("fits", "network", 1.7, 0.9),
    _Look("overloaded (the worst are thick)", "bottleneck", 1.7, 0.8),
    _Look("busiest", "bottleneck", 4, 1),
)


@dataclass(frozen=True, eq=False)
class Row:
    """The switches of one tier. `box` is the box in which each is drawn, and `x` is where each box stands."""

    box: Numbers
    x: Floats
    half_width: float
    edges: Floats
    """Where the pods, or the separate networks, begin and end."""

    @property
    def per_box(self) -> int:
        return int(np.bincount(self.box).max())


def rows(network: Network, left: float, right: float) -> list[Row]:
    """Leaves, then spines and cores if there are any. A box never mixes pods unless it holds whole ones."""
    size, parts = network.part, network.parts
    pods_per_block = math.ceil(size.pods / max(1, _MOST_BOXES // parts))
    blocks = math.ceil(size.pods / pods_per_block)
    tiers = [
        (size.leaves, size.leaves_per_pod * pods_per_block, blocks),
        (size.spines, size.spines // size.pods * pods_per_block, blocks),
        (size.cores, size.cores, 1),
    ]
    return [_row(parts, *tier, left, right) for tier in tiers[: size.tiers]]


def draw(network: Network, diagram: Diagram, load: Floats | None = None) -> None:
    """`load` has a row for each link: what it is asked to carry up and down, where 1 fills it."""
    tiers = rows(network, _GUTTER, diagram.width - 8)
    ys = _SWITCH_YS[len(tiers)]
    if len(tiers) > 1 and tiers[0].edges.size > 2:
        edges, top = tiers[0].edges, ys[1] - _HALF_HEIGHT - 6
        diagram.box(edges[:-1] + 1.5, edges[1:] - 1.5, top, _GPU_Y + 15, "card", behind=True)
    _draw_links(network, diagram, tiers, ys, load)
    for tier, (row, y) in enumerate(zip(tiers, ys, strict=True)):
        _draw_switches(network, diagram, tier, row, y, load)
    _draw_gpus(network, diagram, tiers[0])

    note = "Under each leaf are the rails that it serves." if network.cluster.nics_per_node > 1 else ""
    if any(row.per_box > 1 for row in tiers):
        note = "Switches are drawn in groups" + ("." if load is None else ", and a line shows its busiest link.")
    diagram.text(diagram.width - 8, 290, note, "muted", size="small", align="right")
    if load is not None:
        for look in _BY_LOAD[:3]:
            diagram.key(look.label, look.color, "solid")


def _row(parts: int, per_part: int, per_block: int, blocks: int, left: float, right: float) -> Row:
    part, place = np.divmod(np.arange(parts * per_part), per_part)
    block, place = np.divmod(place, per_block)
    per_box = math.ceil(per_block / max(1, _MOST_BOXES // (parts * blocks)))
    slots = math.ceil(per_block / per_box)
    slot, box = np.unique((part * blocks + block) * slots + place // per_box, return_inverse=True)
    block_width = (right - left) / (parts * blocks)
    margin = 0 if parts * blocks == 1 else 3
    pitch = (block_width - 2 * margin) / slots
    x = left + slot // slots * block_width + margin + (slot % slots + 0.5) * pitch
    return Row(box, x, min(0.4 * pitch, 19), np.linspace(left, right, parts * blocks + 1))


def _draw_links(network: Network, diagram: Diagram, tiers: list[Row], ys: list[int], load: Floats | None) -> None:
    links = network.links
    level = np.zeros(links.tier.size, np.intp)
    if load is not None:
        most = load.max(axis=1)
        worst = most > max(FULL, most.max() / FULL)
        level = (most > 0).astype(np.intp) + (most > FULL) + (worst & (worst.sum() <= 8))

    strokes = []
    for tier, above in enumerate(tiers):
        below, in_tier = tiers[max(tier - 1, 0)], links.tier == tier
        upper = above.box[links.upper[in_tier]]
        lower = below.box[links.lower[in_tier]] if tier else upper
        # Level 0 here is a dead link.
        seen = np.zeros((below.x.size, above.x.size, len(_BY_LOAD) + 1), np.bool_)
        seen[lower, upper, np.where(links.gbps[in_tier] > 0, level[in_tier] + 1, 0)] = True
        highest = (seen * np.arange(seen.shape[2])).max(axis=2)
        y = (ys[tier - 1] if tier else _GPU_Y) - _HALF_HEIGHT, ys[tier] + _HALF_HEIGHT
        for box, x in enumerate(below.x):
            for each in set(highest[box].tolist()) - {0}:
                rivals = np.count_nonzero(highest >= each) if each > 1 else np.count_nonzero(highest)
                strokes.append((each, x, above.x[highest[box] == each], y, min(1, _CROWD / rivals) ** 0.4))
            if tier == 1 and network.dead_uplinks:
                cut = np.intersect1d(network.dead_uplinks, np.flatnonzero(lower == box))
                for end in above.x[np.unique(upper[cut])]:
                    diagram.line([x, end], y, "ink", width=1.2, dash="dotted")
                    diagram.text(x + 0.7 * (end - x), y[0] + 0.7 * (y[1] - y[0]), "×", size="large", bold=True)

    # One stroke runs out and back along all the like links of a box, which keeps the picture small.
    for each, x, ends, y, strength in sorted(strokes, key=lambda stroke: stroke[0]):
        look = _PLAIN if load is None else _BY_LOAD[each - 1]
        xs = np.append(np.column_stack([np.full(ends.size, x), ends]), x)
        width, alpha = max(look.width * strength, 0.7), look.alpha * strength
        diagram.line(xs, np.resize(y, xs.size), look.color, width=width, alpha=alpha)


def _draw_switches(network: Network, diagram: Diagram, tier: int, row: Row, y: float, load: Floats | None) -> None:
    kind, links = _KINDS[tier], network.links
    held = np.bincount(row.box)
    first = np.cumsum(held) - held
    tips = [f"{kind.capitalize()} {a}" if n == 1 else counted(n, kind) for a, n in zip(first, held, strict=True)]
    labels = [""] * held.size
    if load is not None:
        below = links.tier == tier
        busiest = np.zeros(held.size)
        np.maximum.at(busiest, row.box[links.upper[below]], load[below].max(axis=1))
        tips = [
            f"{tip}: the busiest link below is asked for {most:.0%}" for tip, most in zip(tips, busiest, strict=True)
        ]
        if tier == 1 and row.per_box == 1 and np.unique(links.lower[below & (load[:, 0] > 0)]).size == 1:
            labels = [f"{flows:.1f}".removesuffix(".0") for flows in np.bincount(links.upper[below], load[below, 0])]

    dead = np.zeros(held.size, np.bool_)
    dead[row.box[list((network.dead_leaves, network.dead_spines, ())[tier])]] = True
    for box in np.flatnonzero(dead):
        labels[box], tips[box] = "×", f"{tips[box].split(':')[0]}: {'dead' if held[box] == 1 else 'some are dead'}"
    edges = row.x - row.half_width, row.x + row.half_width, y - _HALF_HEIGHT, y + _HALF_HEIGHT
    color = TIER_COLORS[tier] if load is None else "muted"
    diagram.box(*edges, np.where(dead, "paper", color).tolist(), outline=color, tip=tips)
    diagram.text(row.x, y + 1, labels, np.where(dead, "bottleneck", "paper").tolist(), bold=True)
    _name_row(diagram, y, counted(row.box.size, kind), f"{row.per_box} per box" if row.per_box > 1 else "")


def _draw_gpus(network: Network, diagram: Diagram, leaves: Row) -> None:
    nics = np.bincount(leaves.box[network._port_leaf], minlength=leaves.x.size)
    half_width = leaves.half_width * np.where(nics < nics.max() / 2, 0.7, 1)
    tips = [counted(count, "GPU port" if network._planes > 1 else "GPU") for count in nics]
    diagram.box(leaves.x - half_width, leaves.x + half_width, _GPU_Y - _HALF_HEIGHT, _GPU_Y + 8, "compute", tip=tips)
    if network.cluster.nics_per_node > 1 and leaves.per_box == 1:
        rail = np.arange(network._ports) % network.cluster.nics_per_node
        rails = [np.unique(rail[network._port_leaf == leaf]) for leaf in range(network.leaves)]
        names = ["all" if each.size > rail.max() else "-".join(map(str, each[[0, -1]][: each.size])) for each in rails]
        diagram.text(leaves.x, _GPU_Y + 1, names, "on_pale", size="small", bold=True)
    _name_row(diagram, _GPU_Y, f"{network.cluster.gpus:,}", "GPUs")


def _name_row(diagram: Diagram, y: float, name: str, detail: str) -> None:
    diagram.text(0, y - 6 * bool(detail), name, size="small", align="left", bold=True)
    diagram.text(0, y + 7, detail, "muted", size="small", align="left")
