"""A fabric's spines, in summary."""

from aifabric_widgets._amounts import counted
from aifabric_widgets.models import wiring
from aifabric_widgets.ui import Diagram, shapes

SPINE_Y, SWITCH_HEIGHT = 16, 28


def draw_spines(picture: Diagram, network: wiring.Network, left: float, pitch: float, leaves: int) -> None:
    """One case for all the spines of each separate network, over those of its leaves that are drawn."""
    if not network.spines:
        picture.text(left + pitch * leaves / 2, SPINE_Y, "No spines: nothing joins one leaf to another", "muted")
        return
    size = network.part
    name = counted(size.spines, "spine") + (f" and {counted(size.cores, 'core')}" if size.cores else "")
    for part, first in enumerate(range(0, leaves, size.leaves)):
        width = pitch * min(size.leaves, leaves - first)
        whose = {"multi_plane": f"plane {part}: ", "rail_only": f"rail {part}: "}.get(network.fabric.wiring, "")
        middle = left + pitch * first + width / 2
        shapes.switch(picture, middle, SPINE_Y, whose + name, width=width - 8, height=SWITCH_HEIGHT)
