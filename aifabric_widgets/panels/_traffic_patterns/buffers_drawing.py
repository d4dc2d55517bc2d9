"""GPUs drawn as cards of chunks, with a whole schedule played on them.

A chunk has one stripe for each GPU whose number is in it.
"""

from collections.abc import Sequence
from typing import Literal, NamedTuple, cast

import numpy as np

from aifabric_widgets.models import schedules
from aifabric_widgets.ui import Diagram

# A hop is one frame at rest, and then three in flight.
FRAMES_PER_HOP = 4
_SECONDS_PER_HOP = 2.2
_STRIPE_SHARE = 0.42
LETTERS = "ABCDEF"
_OUTLINES = {"wait": 1, "network": 3, "first": 4}
_HEADER = 19
_PADDING = 5
_RINGS: dict[int, list[complex]] = {
    2: [-0.85, 0.85],
    3: [-0.9j, 0.85 + 0.9j, -0.85 + 0.9j],
    4: [-0.9 - 0.9j, 0.9 - 0.9j, 0.9 + 0.9j, -0.9 + 0.9j],
    5: [-1j, 1, 0.6 + 1j, -0.6 + 1j, -1],
    6: [-0.6 - 1j, 0.6 - 1j, 1, 0.6 + 1j, -0.6 + 1j, -1],
}


class _Chunk(NamedTuple):
    """What one chunk looks like in one frame."""

    centre: complex
    value: int
    origins: tuple[int, ...]
    outline: str
    is_seen: bool = True


def draw(progress: schedules.Progress, canvas: Diagram, follow: int) -> None:
    plan = progress.schedule
    hops = len(plan.steps)
    follow = follow if follow < plan.gpus else -1
    states = [schedules.progress(plan.collective, plan.gpus, hop, plan.algorithm) for hop in range(hops + 1)]
    frames = [divmod(frame, FRAMES_PER_HOP) for frame in range(hops * FRAMES_PER_HOP + 1)]
    clock = [f"hop {hop + 1} of {hops}" if part else f"{hop} of {hops} done" for hop, part in frames]
    canvas.play(clock, seconds=_SECONDS_PER_HOP * hops, still=progress.step * FRAMES_PER_HOP)

    scene = _Scene(canvas, plan)
    pairs = {(move.source, move.target) for step in plan.steps for move in step}
    for source, target in sorted(pairs):
        if (target, source) not in pairs or source < target:
            scene.link(source, target, two_way=(target, source) in pairs)

    def resting(row: int, chunk: int, hop: int) -> _Chunk:
        is_new = hop > 0 and any((move.target, move.into) == (row, chunk) for move in plan.steps[hop - 1])
        outline = "first" if chunk == follow else "network" if is_new and follow < 0 else "wait"
        return _Chunk(
            scene.chunk_centre(row, chunk), states[hop].values[row][chunk], states[hop].origins[row][chunk], outline
        )

    def flying(slot: int, hop: int, part: int) -> _Chunk:
        """At rest it is hidden at the end of its last flight, so that it glides all the way there."""
        step = max(hop - (not part), 0)
        move = plan.steps[step][slot % len(plan.steps[step])]
        start, end = resting(move.source, move.chunk, step), scene.chunk_centre(move.target, move.into)
        way = (part - 1) / (FRAMES_PER_HOP - 1) if part else 1
        is_seen = bool(part) and slot < len(plan.steps[step]) and follow in (-1, move.chunk)
        return start._replace(centre=start.centre + way * (end - start.centre), outline="network", is_seen=is_seen)

    for row in range(len(progress.values)):
        scene.card(row)
        for chunk in range(plan.gpus):
            by_hop = [resting(row, chunk, hop) for hop in range(hops + 1)]
            scene.chunk([by_hop[hop] for hop, _ in frames])
    for slot in range(max(map(len, plan.steps))):
        scene.chunk([flying(slot, hop, part) for hop, part in frames])
    for chunk in range(plan.gpus):
        scene.offer(chunk, is_followed=chunk == follow)
    for gpu in range(plan.gpus):
        canvas.key(f"{'from ' if gpu == 0 else ''}GPU {gpu}", f"origin{gpu}")


class _Scene:
    """Points are complex numbers, x + yj."""

    def __init__(self, canvas: Diagram, plan: schedules.Schedule) -> None:
        self.canvas = canvas
        self._plan = plan
        roomy = plan.gpus <= 4 and plan.algorithm in ("ring", "direct")
        self._chunk = 50 + 54j if roomy else complex(min(40, 162 / plan.gpus), 40)
        inside = complex(plan.gpus * self._chunk.real, self._chunk.imag)
        self._half = (inside + complex(2 * _PADDING, _HEADER + _PADDING)) / 2
        self._text_size: Literal["large", "normal"] = "large" if roomy else "normal"
        self._centres = self._layout()
        self._sums = any(move.add for move in plan.steps[0])

    def card(self, row: int) -> None:
        corner, opposite = self._centres[row] - self._half, self._centres[row] + self._half
        self.canvas.box(corner.real, opposite.real, corner.imag, opposite.imag, "card", outline="wait")
        name = "Switch" if row == self._plan.gpus else f"GPU {row}"
        self.canvas.text(corner.real + _PADDING, corner.imag + 11, name, size="small", align="left", bold=True)

    def chunk_centre(self, row: int, chunk: int) -> complex:
        across = (chunk - (self._plan.gpus - 1) / 2) * self._chunk.real
        return self._centres[row] + complex(across, (_HEADER - _PADDING) / 2)

    def chunk(self, looks: Sequence[_Chunk]) -> None:
        """One chunk, as it looks in each frame."""
        centres = np.array([look.centre for look in looks])
        x, y = (side if np.ptp(side) else side[0] for side in (centres.real, centres.imag))
        left, right = x - self._chunk.real / 2 + 1, x + self._chunk.real / 2 - 1
        top, bottom = y - self._chunk.imag / 2, y + self._chunk.imag / 2
        stripe_top = bottom - _STRIPE_SHARE * self._chunk.imag if self._sums else bottom
        stripe = (self._chunk.real - 2) / self._plan.gpus
        fills = [f"origin{look.origins[0]}" if look.origins and not self._sums else "pale" for look in looks]
        with self.canvas.moving():
            self.canvas.box(left, right, top, bottom, fills, alpha=[float(look.is_seen) for look in looks])
            for gpu in range(self._plan.gpus if self._sums else 0):
                holds = [float(look.is_seen and gpu in look.origins) for look in looks]
                if any(holds):
                    start = left + gpu * stripe
                    self.canvas.box(start, start + stripe, stripe_top, bottom, f"origin{gpu}", alpha=holds)
            for outline in sorted({look.outline for look in looks}):
                width = np.array([look.is_seen and look.outline == outline for look in looks]) * _OUTLINES[outline]
                self.canvas.box(left, right, top, bottom, "pale", alpha=0, outline=outline, width=cast(float, width))
            values = [str(look.value) if look.is_seen and look.origins else "" for look in looks]
            self.canvas.text(x, (top + stripe_top) / 2 + 1, values, "on_pale", size=self._text_size, bold=True)

    def offer(self, chunk: int, is_followed: bool) -> None:
        """A click on one of GPU 0's chunks follows it, and a second click lets it go."""
        centre, size = self.chunk_centre(0, chunk), self._chunk
        tip = "Show all the chunks again" if is_followed else "Follow this chunk"
        sets = {"follow": -1 if is_followed else chunk}
        self.canvas.touch(
            f"Chunk {LETTERS[chunk]}", centre.real, centre.imag, sets, width=size.real, height=size.imag, tip=tip
        )

    def link(self, source: int, target: int, two_way: bool) -> None:
        start, end = self._edges(source, target)
        if two_way:
            self.canvas.line([start.real, end.real], [start.imag, end.imag], "wait", width=2)
        else:
            self.canvas.arrow((start.real, start.imag), (end.real, end.imag), "ghost", width=2)

    def _edges(self, source: int, target: int) -> tuple[complex, complex]:
        """Where the line between two cards leaves one and meets the other."""
        way = self._centres[target] - self._centres[source]
        inside = 1 / max(abs(way.real) / (self._half.real + 5), abs(way.imag) / (self._half.imag + 5))
        return self._centres[source] + inside * way, self._centres[target] - inside * way

    def _layout(self) -> list[complex]:
        middle = complex(self.canvas.width / 2 - 6, self.canvas.height / 2)
        reach = middle - self._half - (4 + 6j)
        places = _places(self._plan.algorithm, self._plan.gpus)
        return [middle + complex(place.real * reach.real, place.imag * reach.imag) for place in places]


def _places(algorithm: str, gpus: int) -> list[complex]:
    """Where each card goes, from -1 to 1 across and down."""
    if algorithm == "tree":
        return [0.2 - 1j, -0.5, 0.9, -1 + 1j, -0.05 + 1j, 0.9 + 1j][:gpus]
    if algorithm == "switch":
        return [*_two_rows(gpus), 0]
    if algorithm == "one_gpu":
        return [0, *_two_rows(gpus - 1)]
    return _RINGS[gpus]


def _two_rows(cards: int) -> list[complex]:
    across = [[], [0.0], [-0.6, 0.6], [-1.0, 0.0, 1.0]]
    return [x - 1j for x in across[cards - cards // 2]] + [x + 1j for x in across[cards // 2]]
