from dataclasses import replace
from typing import Any

from aifabric_widgets import _amounts, units
from aifabric_widgets.figures.design_a_cluster import _designs
from aifabric_widgets.formats._saving import FilePath
from aifabric_widgets.models import Design, Fault, Job, blame, step
from aifabric_widgets.models.planning.blame import Blame
from aifabric_widgets.models.planning.design import Evaluation, evaluate
from aifabric_widgets.panels._design_a_cluster import fault_drawing, shared
from aifabric_widgets.ui import Axis, Chart, Diagram, Panel, Readout, Stat, call, controls

_DESIGNS = {
    "Llama 3 70B": _designs.ROOMY,
    "Mixtral, with experts": replace(
        _designs.ROOMY, job=Job("Mixtral 8x7B", tensor=4, data=256, expert=8), tokens=3e12
    ),
}
_STACKS: dict[str, dict[str, Any]] = {
    "As designed": {},
    "InfiniBand": {"transport": "infiniband", "routing": "adaptive"},
    "Ultra Ethernet": {"transport": "ultra_ethernet", "routing": "spray"},
}
_HEIGHT = 280
_NONE = {"slowdown": 1, "loss": 0, "dead_spines": 0, "mispaired_nic": False}


def fault_cost(design: Design | FilePath | None = None, **start: Any) -> Panel:
    """What breaks it? `design` is a `Design` of your own, or its file. The controls replace any faults that it has."""
    offered = _DESIGNS
    if design is not None:
        own = evaluate(shared.opened(design))
        offered, start = (
            {"Your design": own.design} | offered,
            {"dead_spines": int(own.plan.network.spines > 1)} | start,
        )
    rows = ["Healthy", *(name for name, _ in fault_drawing.KINDS.values()), "With them all"]
    return Panel(
        "What breaks it?",
        controls={
            "slowdown": controls.steps("One GPU computes for", [1, 1.05, 1.1, 1.2, 1.5, 2], 1.2, _longer),
            "loss": controls.steps("Packets lost", [0, 1e-7, 1e-6, 1e-5, 1e-4, 1e-3], 1e-5, _one_in),
            "dead_spines": controls.steps("Dead spines", [0, 1, 2, 4, 8, 12, 14], 4),
            "mispaired_nic": controls.switch("One NIC is on the wrong socket", True),
            "job": controls.menu("Job", list(offered), next(iter(offered))),
            "stack": controls.menu("Network", list(_STACKS), "As designed"),
        },
        scenarios={
            "Only a dead spine": _NONE | {"dead_spines": 1},
            "Only the NIC": _NONE | {"mispaired_nic": True},
            "The same NIC, with experts": _NONE | {"mispaired_nic": True, "job": "Mixtral, with experts"},
            "Built for loss": {"stack": "Ultra Ethernet"},
        },
        model=lambda job, stack, **faults: call(
            blame.apportion, shared.as_call(_broken(offered[job], stack, **faults))
        ),
        more=["mispaired_nic", "job", "stack"],
        canvases=[
            Diagram("The cluster. Click a part to break it, or to mend it.", height=_HEIGHT, share=0.48),
            Chart(
                "Each fault's share of the delay",
                Axis("", 0, 1),
                Axis("", 5.6, -0.6, ticks=dict(enumerate(rows)), grid=False),
                share=0.52,
                height=_HEIGHT,
            ),
        ],
        draw=_draw,
        readout=readout,
        start=start,
    )


def _longer(slowdown: float) -> str:
    return f"{slowdown - 1:.0%} longer" if slowdown > 1 else "no longer"


def _one_in(loss: float) -> str:
    return f"1 in {units.format_number(1 / loss)}" if loss else "none"


def _broken(design: Design, stack: str, slowdown: float, loss: float, dead_spines: int, mispaired_nic: bool) -> Design:
    faults = [
        *([Fault("straggler", slowdown=slowdown)] if slowdown > 1 else []),
        *([Fault("packet_loss", loss=loss)] if loss else []),
        *([Fault("dead_spine", count=dead_spines)] if dead_spines else []),
        *([Fault("mispaired_nic")] if mispaired_nic else []),
    ]
    fabric = replace(design.fabric, **_STACKS[stack])
    cluster = replace(design.cluster, sharp=design.cluster.sharp and fabric.transport == "infiniband")
    return replace(design, cluster=cluster, fabric=fabric, faults=tuple(faults))


def _days_for_each_s(result: Blame) -> float:
    """What one second in every step adds to the run."""
    return result.healthy.training_s / result.healthy.step.time_s / _amounts.DAY_S


def _draw(result: Blame, cluster: Diagram, shares: Chart) -> None:
    fault_drawing.draw(result.faulty, cluster)
    scale = _days_for_each_s(result)
    healthy, faulty = (_designs.days(each) for each in (result.healthy, result.faulty))
    longest = max(2.4 * healthy, _designs.range_days(result.faulty)[1])
    shares.x = Axis("Days to train", 0, shared.round_up(longest))
    gap, reached = 0.015 * shares.x.high, healthy
    for row, each in ((0, result.healthy), (5, result.faulty)):
        shares.box(0, healthy, row - 0.25, row + 0.25, "wait")
        shares.text(gap, row, _amounts.days(each.training_s), align="left", bold=True)
        shared.draw_band(shares, *_designs.range_days(each), row, f"Likely: {_designs.range_words(each)} days")
    shares.text(_designs.range_days(result.healthy)[1] + gap, 0, "likely range", "second", size="small", align="left")
    shares.line([faulty, faulty], [4.55, 5.45], "ink", width=1.5, pin=True)
    by_kind = {each.fault.kind: each for each in result.shares}
    for row, (kind, (name, color)) in enumerate(fault_drawing.KINDS.items(), start=1):
        if not (share := by_kind.get(kind)):
            shares.text(reached + gap, row, "none", "muted", align="left")
            continue
        added, alone, saved = (scale * each_s for each_s in (share.share_s, share.alone_s, share.repair_s))
        tip = f"{name}: {alone:.1f} days if alone. Mending only this saves {saved:.1f}."
        for place in (row, 5):
            shares.box(reached, reached + added, place - 0.25, place + 0.25, color, tip=tip)
        reached += added
        shares.text(reached + gap, row, f"+{added:.1f}", align="left", bold=True)


def readout(result: Blame) -> Readout:
    scale = _days_for_each_s(result) * _amounts.DAY_S
    lost_s = max(result.faulty.training_s - result.healthy.training_s, 0)
    if not result.shares:
        sentence = "Nothing is wrong. Add a fault."
    elif result.slowdown < 1.01:
        sentence = "The job hardly notices: the fabric has room to spare, or the delay hides behind the computing."
    else:
        worst = max(result.shares, key=lambda each: each.share_s)
        share = units.format_share(worst.share_s * scale / lost_s)
        name, saved = fault_drawing.KINDS[worst.fault.kind][0], _amounts.days(worst.repair_s * scale)
        name = name[0].lower() + name[1:]
        sentence = (
            f"The job takes {units.format_share(result.slowdown - 1)} longer. "
            f"Start with the {name}, to blame for {share} of that. Its repair saves {saved}."
        )
    return Readout(
        [
            Stat("Healthy", result.healthy.training_s, _amounts.days),
            Stat("With these faults", result.faulty.training_s, _amounts.days),
            shared.likely_days(result.faulty),
            Stat("Lost, at $3 a GPU-hour", _rent_usd(result.faulty) - _rent_usd(result.healthy), _amounts.dollars),
        ],
        shared.with_caution(sentence, result.faulty),
    )


def _rent_usd(result: Evaluation) -> float:
    return step.rent(result.step, result.design.tokens, gpu_hour_usd=3).cost_usd / result.run.useful_share
