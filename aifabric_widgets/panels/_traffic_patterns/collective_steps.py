from collections.abc import Mapping
from typing import Any

from aifabric_widgets import units
from aifabric_widgets.models import schedules
from aifabric_widgets.panels import _names
from aifabric_widgets.panels._traffic_patterns import buffers_drawing
from aifabric_widgets.ui import Axis, Chart, Diagram, Panel, Readout, Stat, call, controls

_ALGORITHMS = {"Ring": "ring", "Tree": "tree", "In the switch": "switch", "One GPU collects": "one_gpu"}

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
            "step": controls.player("Step", 6),
        },
        adapt=_fit_controls,
        scenarios={
            "The first sums are complete": {"step": 3},
            "One GPU does it all": {"algorithm": "one_gpu", "gpus": 6, "step": 2},
            "The switch adds": {"algorithm": "switch", "gpus": 6, "step": 1},
            "All-to-all": {"collective": "alltoall", "step": 2},
        },
        model=_model,
        canvases=[
            Diagram("Each GPU's buffer, cut into chunks", share=0.72),
            Chart("Sent so far", Axis("Whole buffers", 0, 3), _gpu_axis(4), share=0.28),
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


def _gpu_axis(gpus: int) -> Axis:
    return Axis("", 5.5, -0.5, ticks={gpu: f"GPU {gpu}" for gpu in range(gpus)}, grid=False)


def _draw(progress: schedules.Progress, buffers: Diagram, sent: Chart) -> None:
    buffers_drawing.draw(progress, buffers)

    plan = progress.schedule
    so_far, in_all = plan.buffers_sent(progress.step), plan.buffers_sent()
    sent.y = _gpu_axis(plan.gpus)
    # No GPU of a ring ever sends two buffers.
    hot_spots = [gpu for gpu in range(plan.gpus) if in_all[gpu] == max(in_all) >= 2]
    for gpu in range(plan.gpus):
        color = "bottleneck" if gpu in hot_spots else "network"
        tip = f"GPU {gpu}: {_buffers(so_far[gpu])} so far, {_buffers(in_all[gpu])} by the end"
        sent.box(0, in_all[gpu], gpu - 0.3, gpu + 0.3, "grid", tip=tip, pin=True)
        sent.box(0, so_far[gpu], gpu - 0.3, gpu + 0.3, color)
    sent.key("sent", "network")
    sent.key("to go", "grid")
    if hot_spots:
        sent.key("hot", "bottleneck")


def _buffers(count: float) -> str:
    return f"{units.format_number(count)} buffer{'' if count == 1 else 's'}"


def readout(progress: schedules.Progress) -> Readout:
    plan = progress.schedule
    links = {(move.source, move.target) for step in plan.steps for move in step}
    return Readout(
        [
            Stat("Steps done", f"{progress.step} of {len(plan.steps)}"),
            Stat("The busiest GPU sends, in all", max(plan.buffers_sent()), _buffers),
            Stat("Sender and receiver pairs", len(links)),
        ],
        f"{_what_happened(progress)} {_what_limits(plan)}",
    )


def _what_happened(progress: schedules.Progress) -> str:
    plan = progress.schedule
    if progress.step == 0:
        return f"Press Next. {_GOALS[plan.collective]}"
    if progress.step == len(plan.steps):
        return "Done."
    if not plan.steps[progress.step - 1][0].add:
        return "Chunks are copied, with nothing added."
    complete = sum(len(origins) == plan.gpus for row in progress.origins for origins in row)
    return f"Each receiver adds what arrives to what it has. {complete} of {plan.gpus} sums are complete."


def _what_limits(plan: schedules.Schedule) -> str:
    sent = plan.buffers_sent()
    if plan.algorithm == "switch":
        return "The switch does the adding, so each GPU sends its buffer just once."
    if plan.collective == "broadcast":
        return "Chunks follow each other down the line, so no GPU sends more than one buffer."
    if max(sent) > min(sent):
        busiest, times = sent.index(max(sent)), max(sent) / min(sent)
        return f"GPU {busiest} sends {times:g} times as much as a quiet one, and sets the pace."
    return "Every GPU sends the same amount, so no link is a hot spot."
