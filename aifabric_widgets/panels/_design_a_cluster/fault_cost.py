from dataclasses import replace
from typing import Any

from aifabric_widgets import _amounts, units
from aifabric_widgets.formats._saving import FilePath
from aifabric_widgets.models import Design, Fabric, Fault, Job, blame, step
from aifabric_widgets.models.planning.blame import Blame
from aifabric_widgets.models.planning.design import Evaluation, evaluate
from aifabric_widgets.panels._design_a_cluster import shared
from aifabric_widgets.ui import Axis, Chart, Panel, Readout, Stat, call, controls

_TUNED = replace(
    shared.FIRST_DRAFT,
    job=Job("Llama 3 70B", tensor=8, pipeline=2, data=64, interleave=4),
    fabric=Fabric("top_of_rack", spines=16, queue_pairs=16),
)
_DESIGNS = {
    "Llama 3 70B": _TUNED,
    "Mixtral, with experts": replace(_TUNED, job=Job("Mixtral 8x7B", tensor=4, data=256, expert=8), tokens=3e12),
}
_STACKS: dict[str, dict[str, Any]] = {
    "As designed": {},
    "InfiniBand": {"transport": "infiniband", "routing": "adaptive"},
    "Ultra Ethernet": {"transport": "ultra_ethernet", "routing": "spray"},
}
_KINDS = {
    "straggler": ("Straggler", "first"),
    "packet_loss": ("Packet loss", "second"),
    "dead_spine": ("Dead spines", "third"),
    "mispaired_nic": ("Mis-paired NIC", "fourth"),
}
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
    rows = ["Healthy", *(name for name, _ in _KINDS.values()), "With them all"]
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
        canvases=[
            Chart(
                "Each fault's share",
                Axis("", 0, 1),
                Axis("", 5.6, -0.6, ticks=dict(enumerate(rows)), grid=False),
                share=0.58,
            ),
            Chart("Alone, and among the others", Axis("", 0, 1), Axis("", 5.6, -0.6, ticks={}, grid=False), share=0.42),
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


def _draw(result: Blame, shares: Chart, alone: Chart) -> None:
    scale = _days_for_each_s(result)
    healthy, faulty = (each.step.time_s * scale for each in (result.healthy, result.faulty))
    shares.x = Axis("Days to train", 0, shared.round_up(max(2 * healthy, 1.15 * faulty)))
    longest = max([0.5 * healthy, *(scale * max(each.alone_s, each.repair_s) for each in result.shares)])
    alone.x = Axis("Days", 0, shared.round_up(1.2 * longest))
    gap, reached = 0.015 * shares.x.high, healthy
    for row, total in ((0, healthy), (5, faulty)):
        shares.box(0, healthy, row - 0.33, row + 0.33, "wait")
        shares.text(total + gap, row, units.format_number(total), align="left", bold=True)
    shares.line([faulty, faulty], [4.4, 5.6], "ink", width=1.5, pin=True)
    by_kind = {each.fault.kind: each for each in result.shares}
    for row, (kind, (name, color)) in enumerate(_KINDS.items(), start=1):
        if not (share := by_kind.get(kind)):
            shares.text(reached + gap, row, "none", "muted", align="left")
            continue
        added = share.share_s * scale
        for place in (row, 5):
            shares.box(reached, reached + added, place - 0.33, place + 0.33, color, tip=f"{name}: {added:.2f} days")
        reached += added
        shares.text(reached + gap, row, f"+{added:.1f}", align="left")
        for offset, time_s, alpha in ((-0.2, share.alone_s, 0.35), (0.2, share.repair_s, 1)):
            alone.box(0, time_s * scale, row + offset - 0.17, row + offset + 0.17, color, alpha=alpha)
            alone.text(
                time_s * scale + 0.02 * alone.x.high, row + offset, f"{time_s * scale:.1f}", size="small", align="left"
            )
    alone.key("costs if alone", "wait")
    alone.key("repairing only it saves", "ink")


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
        name, saved = _KINDS[worst.fault.kind][0], _amounts.days(worst.repair_s * scale)
        name = name[0].lower() + name[1:]
        sentence = f"Start with the {name}, to blame for {share} of the slowdown. That repair saves {saved}."
    return Readout(
        [
            Stat("Healthy", result.healthy.training_s, _amounts.days),
            Stat("With these faults", result.faulty.training_s, _amounts.days),
            Stat("Slowdown", result.slowdown, units.format_ratio),
            Stat("Lost, at $3 a GPU-hour", _rent_usd(result.faulty) - _rent_usd(result.healthy), _amounts.dollars),
        ],
        sentence,
    )


def _rent_usd(result: Evaluation) -> float:
    return step.rent(result.step, result.design.tokens, gpu_hour_usd=3).cost_usd / result.run.useful_share
