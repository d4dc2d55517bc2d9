"""A design's step by cause, and its fabric tier by tier with the bill beside it."""

from collections.abc import Mapping, Sequence
from itertools import pairwise
from typing import Any

import numpy as np

from aifabric_widgets import _amounts, units
from aifabric_widgets._amounts import counted
from aifabric_widgets.formats._design import part_names
from aifabric_widgets.models import design as designs
from aifabric_widgets.models.planning.design import Evaluation
from aifabric_widgets.panels._design_a_cluster import shared
from aifabric_widgets.panels._fabric_words import ratio
from aifabric_widgets.ui import Axis, Chart, Diagram

_ALWAYS_SHOWN = ("compute", "tensor", "expert", "pipeline", "data", "bubble")
_TOP, _BOTTOM = 16, 214
_SKETCH = (14, 122)
_GAUGE = (80, 428)
_BOXES = {"core": 2, "spine": 3}


def draw(result: Evaluation, causes: Chart, bill: Diagram) -> None:
    _draw_causes(result, causes)
    _draw_bill(result, bill)
    _draw_memory(result, bill)


def uncongested_s(result: Evaluation) -> Mapping[str, float]:
    """Each part of the step, if the NICs shared one huge switch."""
    return designs.evaluate(result.design, congestion=False).step.parts_s


def congestion_s(result: Evaluation) -> float:
    return result.step.time_s - sum(uncongested_s(result).values())


def _draw_causes(result: Evaluation, causes: Chart) -> None:
    step, clear_s = result.step, uncongested_s(result)
    parts = [
        part for part in part_names.OF_A_STEP if part in _ALWAYS_SHOWN or step.parts_s[part] or step.hidden_s[part]
    ]
    longest_s = max(step.parts_s[part] + step.hidden_s[part] for part in parts)
    causes.x = Axis("Seconds", 0, shared.round_up(1.35 * longest_s))
    causes.y = Axis(
        "",
        len(parts) - 0.4,
        -1.2,
        ticks={row: part_names.OF_A_STEP[part] for row, part in enumerate(parts)},
        grid=False,
    )
    steps = units.format_number(result.design.tokens / step.job.batch_tokens)
    causes.text(0, -0.8, f" {units.format_time(step.time_s)} in all, {steps} times over", "muted", align="left")
    links = {"compute": "compute"} | {each.kind: each.link for each in sorted(step.exchanges, key=lambda e: e.time_s)}
    for row, part in enumerate(parts):
        time_s, hidden_s, color = step.parts_s[part], step.hidden_s[part], links.get(part, "wait")
        edges, jam_s = (row - 0.32, row + 0.32), max(time_s - clear_s[part], 0)
        causes.box(0, time_s, *edges, color, tip=f"{units.format_share(time_s / step.time_s)} of the step", pin=True)
        causes.box(time_s - jam_s, time_s, *edges, "bottleneck", tip=f"Congestion adds {units.format_time(jam_s)}")
        tip = f"{units.format_time(hidden_s)} is hidden behind computing"
        causes.box(time_s, time_s + hidden_s, *edges, color, alpha=0.25, tip=tip)
        if time_s + hidden_s:
            causes.text(causes.x.high, row, units.format_time(time_s) if time_s else "hidden", align="right")
    for label, color in (("NVLink", "nvlink"), ("NICs (pale if hidden)", "network"), ("congestion", "bottleneck")):
        causes.key(label, color)


def _draw_bill(result: Evaluation, bill: Diagram) -> None:
    items, size = {item.group: item for item in result.bill}, result.plan.network.part
    levels = [("NIC", "nics"), ("leaf", "leaves"), ("spine", "spines"), ("core", "cores")][: size.tiers + 1]
    pitch = (_BOTTOM - _TOP) / max(2 * size.tiers + 1, 5)
    places = {name: _places(name, items[group].count) for name, group in levels}
    ratios = (1, size.oversubscription, size.core_oversubscription)
    jammed = congestion_s(result) > 0.02 * result.step.time_s
    for tier, ((below, _), (above, _)) in enumerate(pairwise(levels)):
        y, lines = _BOTTOM - pitch * (2 * tier + 2), [line for line in result.plan.lines if line.tier == tier]
        color, width = "network" if not tier else "bottleneck" if jammed else "spine", 2.6 / ratios[tier] ** 0.7
        _draw_links(bill, places[below], places[above], y, pitch, color, width, result, tier)
        media = ", ".join(dict.fromkeys(line.medium.name for line in lines if line.medium))
        words = counted(sum(line.count for line in lines), "cable") + (f", {ratio(ratios[tier])}" if tier else "")
        _draw_row(bill, y, words, lines, note=media)
    for level, (name, group) in enumerate(levels):
        y, x = _BOTTOM - pitch * (2 * level + 1), places[name]
        half = 10 if level else 5
        bill.box(x - half, x + half, y - 6, y + 6, "card", outline="ink" if level else "network", tip=items[group].item)
        _draw_row(bill, y, counted(items[group].count, name), [items[group]])
    x, servers = places["NIC"], items["servers"]
    bill.box(x - 12, x + 12, _BOTTOM - pitch + 6, _BOTTOM + 12, "card", outline="compute", width=2, tip=servers.item)
    _draw_row(
        bill,
        _BOTTOM,
        counted(servers.count, "server"),
        [servers],
        f"{counted(result.plan.racks, 'rack')}, with switches",
    )


def _places(name: str, count: int) -> Any:
    """A few boxes stand for a tier, but never more than it has."""
    boxes = min(_BOXES.get(name, 4), count)
    return np.linspace(*_SKETCH, 4) if boxes == 4 else np.linspace(*_SKETCH, 2 * boxes + 1)[1::2]


def _draw_links(
    bill: Diagram,
    below: Any,
    above: Any,
    y: float,
    pitch: float,
    color: str,
    width: float,
    result: Evaluation,
    tier: int,
) -> None:
    """A sketch of four servers. Rails join each to every leaf, and rail-only joins no leaf to another's spine."""
    wiring = result.design.fabric.wiring
    straight = wiring == ("rail_only" if tier else "top_of_rack")
    for x in below:
        for top in [above[np.abs(above - x).argmin()]] if straight else above:
            bill.line([x, top], [y + pitch - 6, y - pitch + 6], color, width=width if tier or straight else 1.2)


def _draw_row(bill: Diagram, y: float, words: str, items: Sequence[Any], note: str = "") -> None:
    bill.text(146, y - 6 * bool(note), words, align="left", bold="cable" not in words)
    if note:
        bill.text(146, y + 8, note, "muted", size="small", align="left")
    bill.text(364, y, _amounts.dollars(sum(each.cost_usd for each in items)), align="right")
    bill.text(_GAUGE[1], y, _amounts.watts(sum(each.power_w for each in items)), "muted", align="right")


def _draw_memory(result: Evaluation, bill: Diagram) -> None:
    memory, (left, right), y = result.step.memory, _GAUGE, 262
    px_per_byte = (right - left) / max(memory.needed_bytes, memory.capacity_bytes)
    full = left + memory.capacity_bytes * px_per_byte
    bill.line([2, right], [y - 22] * 2, "grid", width=1)
    bill.text(2, y, "Memory", align="left", bold=True)
    bill.box(left, full, y - 9, y + 9, "card", outline="wait", behind=True)
    held = {"weights": ("origin0", memory.weights_bytes), "optimizer": ("origin2", memory.optimizer_bytes)}
    held["activations"] = ("origin7", memory.activations_bytes)
    start = float(left)
    for name, (color, size_bytes) in held.items():
        end = start + size_bytes * px_per_byte
        whole_name = "Weights and their gradients" if name == "weights" else name.capitalize()
        bill.box(start, end, y - 9, y + 9, color, tip=f"{whole_name}: {units.format_bytes(size_bytes)}")
        if end - start > 6.5 * len(name):
            bill.text((start + end) / 2, y, name, "on_pale", size="small")
        start = end
    words = f"{units.format_bytes(memory.needed_bytes)} of a GPU's {units.format_bytes(memory.capacity_bytes)}"
    if not memory.fits:
        bill.box(full, right, y - 11, y + 11, "paper", alpha=0, outline="bottleneck", width=3)
    bill.text(left, y + 22, words, "muted" if memory.fits else "bottleneck", align="left", bold=not memory.fits)
