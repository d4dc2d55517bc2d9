from typing import Any

from aifabric_widgets import _checks, units
from aifabric_widgets._amounts import counted
from aifabric_widgets.models import Cluster, Fabric, dragonfly, wiring
from aifabric_widgets.panels._fabric_words import ratio
from aifabric_widgets.panels._leaf_spine_and_ecmp import tier_drawing
from aifabric_widgets.ui import Axis, Chart, Diagram, Panel, Readout, Stat, call, controls

_GPUS = [64, 128, 256, 512, 768, 1024, 2048, 4096, 8192, 16384, 32768, 65536, 131072]


def switch_count(**start: Any) -> Panel:
    """How many switches?"""
    designs = Axis("", -0.55, 1.55, ticks={0: "This fabric", 1: "A dragonfly"}, grid=False)
    return Panel(
        "How many switches?",
        controls={
            "gpus": controls.steps("GPUs, each with a 400G NIC", _GPUS, 1024, "{:,}".format),
            "radix": controls.steps("Radix", [16, 32, 64, 128, 256], 64, "{} ports".format),
            "oversubscription": controls.steps("Oversubscription at a leaf", [1, 2, 3, 7], 1, ratio),
            "spines": controls.steps("Spines", [0, 1, 2, 4, 8, 16], 0, lambda n: f"only {n}" if n else "as needed"),
            "core_oversubscription": controls.steps("Oversubscription between pods", [1, 3, 7, 15], 1, ratio),
            "planes": controls.steps("Planes", [1, 2, 4, 8], 1, lambda n: f"{n} × {400 / n:g}G"),
        },
        more=["spines", "core_oversubscription", "planes"],
        scenarios={
            "More leaves, same spines": {"gpus": 1024, "spines": 4},
            "16,384 GPUs": {"gpus": 16384},
            "Thin between pods": {"gpus": 16384, "core_oversubscription": 7},
            "Four planes": {"gpus": 16384, "planes": 4},
        },
        model=_model,
        canvases=[
            Diagram("The fabric: a wider band is more bandwidth", height=320, share=0.68),
            Chart("What you buy", designs, Axis("Switch ports for each GPU", 0, 5.6), share=0.32, height=320),
        ],
        draw=_draw,
        readout=readout,
        start=start,
    )


def _model(gpus: int, radix: int, spines: int, planes: int, **ratios: float) -> object:
    choices = {name: value for name, value in {**ratios, "planes": planes}.items() if value != 1}
    choices |= {"spines": spines} if spines else {}
    fabric = call(Fabric, "multi_plane" if planes > 1 else "top_of_rack", radix=radix, **choices)
    return call(wiring.build, call(Cluster, nodes=gpus, gpus_per_node=1), fabric)


def _draw(network: wiring.Network, diagram: Diagram, bars: Chart) -> None:
    tier_drawing.draw(network, diagram)
    gpus, radix = network.cluster.gpus, network.fabric.radix
    tiers = [(network.leaves, "leaf", "first"), (network.spines, "spine", "second"), (network.cores, "core", "third")]
    _draw_stack(bars, 0, tiers, radix / gpus, network.link_count)
    try:
        other = dragonfly.dragonfly_size(gpus, radix)
    except _checks.InputError:
        bars.text(1, 0.6, "cannot join\nso many", "muted", size="small")
    else:
        _draw_stack(bars, 1, [(other.switches, "switch", "ghost")], radix / gpus, other.links)


def _draw_stack(bars: Chart, x: float, tiers: list[tuple[int, str, str]], height_each: float, links: int) -> None:
    top = 0.0
    for count, kind, color in (tier for tier in tiers if tier[0]):
        bottom, top = top, top + count * height_each
        bars.box(x - 0.45, x + 0.45, bottom, top, color, outline="paper", tip=counted(count, kind))
        label = counted(count, kind)
        if top - bottom >= 0.35:
            label = label.replace(" ", "\n") if top - bottom > 1.5 else label
            bars.text(x, (bottom + top) / 2, label, "paper", size="small", bold=len(label) < 11 or "\n" in label)
    bars.box(x - 0.45, x + 0.45, 0, top, "paper", alpha=0, pin=True)
    bars.text(x, top + 0.3, counted(links, "link"), size="small")


def readout(network: wiring.Network) -> Readout:
    size = network.part
    longest = f"The longest path crosses {counted(2 * size.tiers - 1, 'switch')} and {2 * size.tiers} links."
    if size.tiers == 1:
        why = "One switch has a port for every GPU."
    elif size.tiers == 3:
        why = f"A spine's {size.radix} ports cannot reach {size.leaves:,} leaves, so cores join {size.pods} pods."
    else:
        each = counted(size.leaf_uplinks // size.spines, "link")
        why = f"A leaf has {size.leaf_down_ports} ports down and {size.leaf_uplinks} up, with {each} to each spine."
    if network.parts > 1:
        why = f"Split {network.parts} ways, a switch has {size.radix} ports of {network.link_gbps:g}G. {why}"
    return Readout(
        [
            Stat("Switches", network.switches, "{:,}".format),
            Stat("Links", network.link_count, "{:,}".format),
            Stat("Oversubscription", size.oversubscription * size.core_oversubscription, ratio),
            Stat("Bisection bandwidth", network.bisection_gbps, units.format_gbps),
        ],
        f"{why} {longest}",
    )
