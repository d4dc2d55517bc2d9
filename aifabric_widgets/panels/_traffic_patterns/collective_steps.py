from collections.abc import Mapping
from typing import Any

import numpy as np

from aifabric_widgets import units
from aifabric_widgets.models import schedules
from aifabric_widgets.panels import _names
from aifabric_widgets.panels._traffic_patterns import buffers_drawing
from aifabric_widgets.ui import Diagram, Panel, Readout, Stat, call, controls

_ALGORITHMS = {"Ring": "ring", "Tree": "tree", "In the switch": "switch", "One GPU collects": "one_gpu"}
_CHUNKS = {f"Chunk {letter}": chunk for chunk, letter in enumerate(buffers_drawing.LETTERS)}

_GOALS = {
    "all_reduce": "Every GPU must end with all the buffers added up, chunk by chunk.",
    "reduce_scatter": "GPU 0 must end with the sum of the first chunks, GPU 1 of the second, and so on.",
    "all_gather": "Each GPU has one chunk, and every GPU must end with all of them.",
    "alltoall": "Each GPU has a different chunk for every other GPU, and nothing is added.",
    "broadcast": "GPU 0 has the data, and every GPU must end with a copy.",
    "sendrecv": "Each GPU must pass its whole buffer to the next.",
}


def collective_steps(**start: Any) -> Panel:
    """What does a collective do?"""
    return Panel(
        "What does a collective do?",
        controls={
            "collective": controls.menu("Collective", _names.COLLECTIVE_MENU, "all_reduce"),
            "algorithm": controls.menu("All-reduce by", _ALGORITHMS, "ring"),
            "gpus": controls.count("GPUs", 2, 6, 4),
            "step": controls.count("Stop after hop", 0, 6, 0),
            "follow": controls.menu("Follow", {"Every chunk": -1} | _CHUNKS, -1),
        },
        more=["step", "follow"],
        display=["follow"],
        adapt=_fit_controls,
        scenarios={
            "One GPU does it all": {"algorithm": "one_gpu", "gpus": 6, "step": 2},
            "The switch adds": {"algorithm": "switch", "gpus": 6, "step": 1},
            "All-to-all": {"collective": "alltoall", "step": 2},
            "The first sums are complete": {"step": 3},
        },
        model=_model,
        canvases=[
            Diagram("Each GPU's buffer, cut into chunks", share=0.72),
            Diagram("Buffers sent so far", share=0.28),
        ],
        draw=_draw,
        readout=readout,
        start=start,
    )


def _algorithm(collective: str, algorithm: str) -> str | None:
    return algorithm if collective == "all_reduce" else None


def _fit_controls(shown: Mapping[str, Any]) -> None:
    collective = shown["collective"].value
    algorithm = _algorithm(collective, shown["algorithm"].value)
    shown["algorithm"].disabled = algorithm is None
    shown["step"].max = len(schedules.schedule(collective, shown["gpus"].value, algorithm).steps)


def _model(collective: str, algorithm: str, gpus: int, step: int) -> object:
    named = {"algorithm": algorithm} if _algorithm(collective, algorithm) else {}
    return call(schedules.progress, collective, gpus=gpus, step=step, **named)


def _draw(progress: schedules.Progress, buffers: Diagram, sent: Diagram, follow: int) -> None:
    buffers_drawing.draw(progress, buffers, follow)
    _draw_sent(progress.schedule, sent)
    hops = len(progress.schedule.steps)
    for x, name, hop in ((62, "Previous hop", progress.step - 1), (172, "Next hop", progress.step + 1)):
        sent.box(x - 51, x + 51, 262, 290, "card", outline="muted", rounded=True)
        sent.text(x, 276, name, size="small", bold=True)
        sent.touch(name, x, 276, {"step": hop % (hops + 1)}, width=102, height=28)


def _draw_sent(plan: schedules.Schedule, sent: Diagram) -> None:
    hops, left = len(plan.steps), 54
    by_hop = np.array([plan.buffers_sent(hop) for hop in range(hops + 1)])
    in_all = by_hop[-1]
    frames = np.arange(hops * buffers_drawing.FRAMES_PER_HOP + 1) / buffers_drawing.FRAMES_PER_HOP
    px_per_buffer = 130 / max(in_all.max(), 2)
    for gpu in range(plan.gpus):
        y, end = 8 + 240 * (gpu + 0.5) / plan.gpus, left + px_per_buffer * in_all[gpu]
        # No GPU of a ring ever sends two buffers.
        color = "bottleneck" if in_all[gpu] == in_all.max() >= 2 else "network"
        so_far = np.interp(frames, np.arange(hops + 1), by_hop[:, gpu])
        sent.text(left - 6, y, f"GPU {gpu}", size="small", align="right")
        sent.box(left, end, y - 12, y + 12, "grid", tip=f"{_buffers(in_all[gpu])} by the end", pin=True)
        with sent.moving():
            sent.box(left, left + px_per_buffer * so_far, y - 12, y + 12, color)
            sent.text(end + 6, y, [units.format_number(by_hop[int(hop), gpu]) for hop in frames], align="left")


def _buffers(count: float) -> str:
    return f"{units.format_number(count)} buffer{'' if count == 1 else 's'}"


def readout(progress: schedules.Progress) -> Readout:
    plan = progress.schedule
    links = {(move.source, move.target) for step in plan.steps for move in step}
    return Readout(
        [
            Stat("Hops, one after another", len(plan.steps)),
            Stat("The busiest GPU sends, in all", max(plan.buffers_sent()), _buffers),
            Stat("Sender and receiver pairs", len(links)),
        ],
        f"{_what_happened(progress)} {_what_limits(plan)}",
    )


def _what_happened(progress: schedules.Progress) -> str:
    plan, hop = progress.schedule, progress.step
    if hop == 0:
        return _GOALS[plan.collective]
    if hop == len(plan.steps):
        return f"After hop {hop}, the collective is done."
    if not plan.steps[hop - 1][0].add:
        return f"In hop {hop}, chunks are copied, with nothing added."
    complete = sum(len(origins) == plan.gpus for row in progress.origins for origins in row)
    return (
        f"In hop {hop}, each receiver adds what arrives to what it has. "
        f"Then {complete} of {plan.gpus} sums are complete."
    )


def _what_limits(plan: schedules.Schedule) -> str:
    sent = plan.buffers_sent()
    if plan.algorithm == "switch":
        return "The switch does the adding, so each GPU sends its buffer just once."
    if plan.collective == "broadcast":
        return "Chunks follow each other down the line, so no GPU sends more than one buffer."
    if max(sent) > min(sent):
        busiest, times = sent.index(max(sent)), max(sent) / min(sent)
        return f"GPU {busiest} sends {times:g} times as much as the quietest GPU, and sets the pace."
    return "Every GPU sends the same amount, so no link is a hot spot."
