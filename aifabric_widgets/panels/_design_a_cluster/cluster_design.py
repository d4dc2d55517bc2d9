from typing import Any

from aifabric_widgets import _amounts, _checks, units
from aifabric_widgets.formats._design import part_names
from aifabric_widgets.formats._saving import FilePath
from aifabric_widgets.models import Design, Job
from aifabric_widgets.models import design as designs
from aifabric_widgets.models.planning.design import Evaluation
from aifabric_widgets.models.training import _memory
from aifabric_widgets.panels._design_a_cluster import choices, design_drawing, shared
from aifabric_widgets.ui import Axis, Chart, Diagram, Panel, Readout, Stat, _host, call

_SCENARIOS: dict[str, dict[str, Any]] = {
    "Tuned": {"wiring": "rail_optimized", "queue_pairs": 16, "tensor": 4, "pipeline": 4, "interleave": 4},
    "Llama 3": {
        **{"model": "Llama 3 405B", "gpus": 16384, "tokens": 15.6e12, "batch_sequences": 2048},
        **{"pipeline": 16, "interleave": 7, "sharded": True, "servers_per_rack": 2},
        **{"oversubscription": 1, "core_oversubscription": 7, "queue_pairs": 16},
    },
    "Experts": {
        **{"model": "DeepSeek-V3", "gpus": 2048, "batch_sequences": 4096, "recompute": True},
        **{"tensor": 1, "pipeline": 16, "interleave": 3, "expert": 32, "wiring": "rail_optimized"},
    },
}
_CURES = {
    "tensor": "Try a smaller tensor group, if memory allows.",
    "context": "Try fewer GPUs for each text.",
    "expert": "Keep each group of experts on NVLink, or buy faster NICs.",
    "pipeline": "Try less interleaving, or faster NICs.",
    "data": "Try faster NICs, or more interleaving.",
    "bubble": "Try interleaving, fewer stages or a larger batch.",
    "stragglers": "Find the slow GPU.",
    "timeouts": "Stop the loss, or repair it sooner.",
    "storage": "Feed the cluster faster.",
}


def cluster_design(design: Design | FilePath = shared.FIRST_DRAFT, **start: Any) -> Panel:
    """Will it train in time, within budget? `design` is a `Design` to open, or its file."""
    return _Workbench(shared.checked(shared.opened(design)), start)


class _Workbench(Panel):
    """A panel with too many controls for one view, which shows them a tab at a time."""

    def __init__(self, design: Design, start: dict[str, Any]) -> None:
        self._opened = self._base = design
        shown = choices.make([name for names in choices.TABS.values() for name in names])
        choices.make_room(shown, choices.of(design))
        super().__init__(
            "Will it train in time, within budget?",
            controls=shown,
            scenarios=_SCENARIOS,
            model=lambda **values: call(designs.evaluate, shared.as_call(choices.applied(self._base, values))),
            adapt=choices.adapt,
            canvases=[
                Chart("One step", Axis("Seconds", 0, 1), Axis("", 1, 0), share=0.47),
                Diagram("Bill of materials, at assumed prices", share=0.53),
            ],
            draw=design_drawing.draw,
            readout=readout,
            start=choices.of(design) | start,
        )
        if _host.notebook():
            from aifabric_widgets.panels._design_a_cluster import file_tab, widgets

            self._file = file_tab.FileTab(self._present, self._adopt)
            self._tabs = widgets.add_tabs(self, self._file)

    def show_scenario(self, name: str) -> None:
        name, self._base = _checks.choice("name", name, self.scenarios), shared.FIRST_DRAFT
        super().show_scenario(name)

    def reset(self) -> None:
        self._base = self._opened
        super().reset()

    def close(self) -> None:
        super().close()
        for name in ("_file", "_tabs"):
            self.__dict__.pop(name, None)

    def _present(self) -> Evaluation:
        if self.error:
            raise _checks.InputError("These settings cannot be built, so nothing was saved. Mend them first.")
        return _checks.instance("result", self.result, Evaluation)

    def _adopt(self, design: Design) -> None:
        values = choices.of(shared.checked(design))
        with self._held():
            self._base = design
            choices.make_room(self.controls, values)
            self._set(values)
        self._update()


def readout(result: Evaluation) -> Readout:
    return Readout(
        [
            shared.time_to_train(result),
            Stat("Cost", result.cost_usd, _amounts.dollars),
            Stat("Power", result.power_w, _amounts.watts),
            Stat("TFLOPS a GPU", result.step.flops_per_s / 1e12),
        ],
        _limit(result),
    )


def _congestion_cures(design: Design) -> str:
    """Only those that the design does not have already."""
    fabric = design.fabric
    left = {
        "rails": fabric.wiring == "top_of_rack",
        "better routing": fabric.routing not in ("adaptive", "spray"),
        "more uplinks": max(fabric.oversubscription, fabric.core_oversubscription) > 1,
    }
    *others, last = [cure for cure, untried in left.items() if untried] or ["faster NICs"]
    return f"Try {', '.join(others)} or {last}." if others else f"Try {last}."


def _cure(part: str, job: Job) -> str:
    return "Try faster NICs." if part == "data" and job.pipeline == 1 else _CURES[part]


def _limit(result: Evaluation) -> str:
    step, share = result.step, units.format_share
    if not step.memory.fits:
        needed = units.format_bytes(step.memory.needed_bytes)
        return f"It will not start: a GPU needs {needed} of memory. {_memory.cures(step.job)}"
    if result.warnings:
        return f"Check this first: {result.warnings[0]}"
    losses_s = {part: time_s for part, time_s in design_drawing.uncongested_s(result).items() if part != "compute"}
    worst, congestion_s = max(losses_s, key=losses_s.__getitem__), design_drawing.congestion_s(result)
    if congestion_s > losses_s[worst]:
        loss = f"congestion, at {share(congestion_s / step.time_s)}. {_congestion_cures(result.design)}"
    else:
        name = part_names.OF_A_STEP[worst].lower()
        loss = f"{name}, at {share(losses_s[worst] / step.time_s)}. {_cure(worst, result.design.job)}"
    return (
        f"The largest loss in a step of {units.format_time(step.time_s)} comes from {loss} "
        f"Failures and checkpoints take {share(1 - result.run.useful_share)} of the run, "
        f"and the network is {share(result.network_usd / (result.cost_usd or 1))} of the cost."
    )
