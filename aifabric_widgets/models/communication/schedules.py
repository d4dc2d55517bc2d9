"""What a collective does, as a list of who sends which chunk to whom at each step.

Each of n GPUs holds a buffer of n chunks. The transfers of one step happen at once, and each either
overwrites the receiver's chunk or adds to it. `run` carries a schedule out on real arrays.

These are the textbook forms. NCCL runs many rings at once, pairs each tree with a second one, and streams
chunks through trees and broadcasts. The ring is from Patarasuk and Yuan, "Bandwidth optimal all-reduce
algorithms for clusters of workstations" (2009).
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from aifabric_widgets import _checks
from aifabric_widgets.models._arrays import Floats

__all__ = ["Progress", "Schedule", "Transfer", "progress", "run", "schedule"]

_MAX_GPUS = 64
_EXAMPLE_SEED = 5


@dataclass(frozen=True)
class Transfer:
    """One chunk on the move. In the "switch" algorithm, the switch is numbered after the last GPU."""

    source: int
    target: int
    chunk: int
    into: int
    add: bool = False


_Steps = list[list[Transfer]]


@dataclass(frozen=True)
class Schedule:
    """The transfers of one collective, grouped into steps that happen one after another."""

    collective: str
    algorithm: str
    gpus: int
    steps: tuple[tuple[Transfer, ...], ...]

    def buffers_sent(self, steps: int | None = None) -> list[float]:
        """How much each GPU has sent after that many steps (or all), in whole buffers."""
        sources = [transfer.source for step in self.steps[:steps] for transfer in step]
        return [sources.count(gpu) / self.gpus for gpu in range(self.gpus)]


@dataclass(frozen=True)
class Progress:
    """A schedule part-way through a small example. Both tables have a row a GPU and a column a chunk."""

    schedule: Schedule
    step: int
    values: tuple[tuple[int, ...], ...]
    origins: tuple[tuple[tuple[int, ...], ...], ...]
    """The GPUs whose numbers went into each chunk."""


def schedule(collective: str, gpus: int, algorithm: str | None = None) -> Schedule:
    """The steps of a collective. all_reduce offers "ring", "tree", "switch" and "one_gpu".

    >>> len(schedule("all_reduce", 4).steps)
    6
    """
    collective = _checks.choice("collective", collective, _BUILDERS)
    offered = _BUILDERS[collective]
    algorithm = next(iter(offered)) if algorithm is None else _checks.choice("algorithm", algorithm, offered)
    gpus = _checks.count("gpus", gpus, 2, _MAX_GPUS)
    return Schedule(collective, algorithm, gpus, tuple(tuple(step) for step in offered[algorithm](gpus)))


def run(schedule: Schedule, buffers: ArrayLike, steps: int | None = None) -> Floats:
    """The buffers after that many steps (or all). `buffers[gpu, chunk]` is a number or an array.

    >>> run(schedule("all_reduce", 2), [[1, 2], [10, 20]]).tolist()
    [[11.0, 22.0], [11.0, 22.0]]

    For all_gather GPU i brings chunk i, and for reduce_scatter it ends with the sum of chunk i. Broadcast
    starts from GPU 0.
    """
    gpus = _checks.instance("schedule", schedule, Schedule).gpus
    return _run_with_switch(schedule, _as_buffers(buffers, gpus), steps)[:gpus]


def progress(collective: str, gpus: int, step: int, algorithm: str | None = None) -> Progress:
    """A worked example after `step` steps. The "switch" algorithm has one more row, for the switch."""
    plan = schedule(collective, gpus, algorithm)
    step = _checks.count("step", step, 0, len(plan.steps))
    gpu, chunk = np.indices((plan.gpus, plan.gpus))
    held = {"all_gather": gpu == chunk, "broadcast": gpu == 0}.get(plan.collective, gpu >= 0)
    digits = np.random.default_rng(_EXAMPLE_SEED).integers(1, 10, (_MAX_GPUS, _MAX_GPUS))[gpu, chunk]
    # One mark for each GPU travels with the numbers, so the same run shows whose data ends up where.
    marked = np.dstack([digits, np.eye(plan.gpus)[gpu]]) * held[..., None]
    state = _run_with_switch(plan, marked, step)[: plan.gpus + (plan.algorithm == "switch")]
    values = tuple(tuple(int(cell[0]) for cell in row) for row in state)
    origins = tuple(tuple(tuple(np.flatnonzero(cell[1:]).tolist()) for cell in row) for row in state)
    return Progress(plan, step, values, origins)


def _run_with_switch(plan: Schedule, buffers: Floats, steps: int | None) -> Floats:
    if steps is not None:
        steps = _checks.count("steps", steps, 0, len(plan.steps))
    state = np.concatenate([buffers, np.zeros_like(buffers[:1])])
    for step in plan.steps[:steps]:
        before = state.copy()
        for move in step:
            kept = state[move.target, move.into] if move.add else 0
            state[move.target, move.into] = kept + before[move.source, move.chunk]
    return state


def _as_buffers(buffers: ArrayLike, gpus: int) -> Floats:
    refusal = _checks.InputError(f"buffers must be finite numbers, in {gpus} rows of {gpus} equal chunks.")
    try:
        array = np.array(buffers, dtype=np.float64)
    except (TypeError, ValueError, OverflowError):
        raise refusal from None
    if array.shape[:2] != (gpus, gpus) or not np.isfinite(array).all():
        raise refusal
    return array


def _ring_lap(gpus: int, add: bool) -> _Steps:
    """Each GPU passes on the chunk that it has just received."""

    def send(gpu: int, step: int) -> Transfer:
        # Sums start one place further back, so that the sum of chunk i is completed on GPU i.
        chunk = (gpu - step - add) % gpus
        return Transfer(gpu, (gpu + 1) % gpus, chunk, chunk, add)

    return [[send(gpu, step) for gpu in range(gpus)] for step in range(gpus - 1)]


def _up_and_down(gpus: int, levels: list[dict[int, int]]) -> _Steps:
    """Sum whole buffers towards a root, then copy the total back. A level maps children to parents."""

    def whole_buffers(level: dict[int, int], up: bool) -> list[Transfer]:
        pairs = [(child, parent) if up else (parent, child) for child, parent in level.items()]
        return [Transfer(*pair, chunk, chunk, add=up) for pair in pairs for chunk in range(gpus)]

    up = [whole_buffers(level, up=True) for level in reversed(levels)]
    return up + [whole_buffers(level, up=False) for level in levels]


def _binary_tree(gpus: int) -> _Steps:
    depths = range(1, gpus.bit_length())
    rows = [range(2**depth - 1, min(2 ** (depth + 1) - 1, gpus)) for depth in depths]
    return _up_and_down(gpus, [{child: (child - 1) // 2 for child in row} for row in rows])


def _pairwise_swaps(gpus: int) -> _Steps:
    """A round-robin tournament: at each meeting, two GPUs swap the chunks meant for each other."""
    rounds = gpus - 1 + gpus % 2

    def partner(gpu: int, turn: int) -> int:
        if gpu == rounds:
            return turn
        return rounds if gpu == turn else (2 * turn - gpu) % rounds

    meetings = [[(gpu, partner(gpu, turn)) for gpu in range(gpus)] for turn in range(rounds)]
    return [[Transfer(a, b, chunk=b, into=a) for a, b in pairs if b < gpus] for pairs in meetings]


def _pipelined_chain(gpus: int) -> _Steps:
    """GPU 0 starts one chunk a step down the line, so that soon every link is busy."""
    return [
        [Transfer(gpu, gpu + 1, step - gpu, step - gpu) for gpu in range(gpus - 1) if 0 <= step - gpu < gpus]
        for step in range(2 * gpus - 2)
    ]


def _shift(gpus: int) -> _Steps:
    return [[Transfer(gpu, (gpu + 1) % gpus, chunk, chunk) for gpu in range(gpus) for chunk in range(gpus)]]


_BUILDERS: dict[str, dict[str, Callable[[int], _Steps]]] = {
    "all_reduce": {
        "ring": lambda gpus: _ring_lap(gpus, add=True) + _ring_lap(gpus, add=False),
        "tree": _binary_tree,
        "switch": lambda gpus: _up_and_down(gpus, [dict.fromkeys(range(gpus), gpus)]),
        "one_gpu": lambda gpus: _up_and_down(gpus, [dict.fromkeys(range(1, gpus), 0)]),
    },
    "reduce_scatter": {"ring": lambda gpus: _ring_lap(gpus, add=True)},
    "all_gather": {"ring": lambda gpus: _ring_lap(gpus, add=False)},
    "alltoall": {"direct": _pairwise_swaps},
    "broadcast": {"ring": _pipelined_chain},
    "sendrecv": {"direct": _shift},
}
