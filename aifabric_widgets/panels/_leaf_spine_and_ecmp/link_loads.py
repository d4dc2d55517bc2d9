"""How many flows' worth each link between switches is asked to carry."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from aifabric_widgets import units
from aifabric_widgets._amounts import counted
from aifabric_widgets.models.network.routing import Routed

FLOW_BYTES = 1e9

FULL = 1.0001
"""A load above this is more than a link can carry, and is not rounding."""

_STAGES = (
    ("Up from leaves to spines", "leaf", 1, 0),
    ("Up from spines to cores", "spine", 2, 0),
    ("Down from cores to spines", "spine", 2, 1),
    ("Down from spines to leaves", "leaf", 1, 1),
)


@dataclass(frozen=True, eq=False)
class Stage:
    """One leg of the journey. `flows` has a row for each switch of kind `owner`, and a column for each uplink."""

    name: str
    owner: str
    flows: NDArray[np.float64]


def stages(routed: Routed) -> list[Stage]:
    """Leaves and pods that take no part are left out."""
    network, found = routed.network, []
    for name, owner, tier, direction in _STAGES:
        flows = routed.link_bytes[network.links.tier == tier, direction] / FLOW_BYTES
        if flows.any():
            by_block = flows.reshape(network.leaves if tier == 1 else network.part.pods, -1)
            uplinks = network.part.leaf_uplinks if tier == 1 else network.part.spine_uplinks
            found.append(Stage(name, owner, by_block[by_block.any(axis=1)].reshape(-1, uplinks)))
    return found


def worth(flows: float) -> str:
    """
    >>> worth(1), worth(8 / 7)
    ('1 flow', "1.14 flows' worth")
    """
    shown = units.format_number(flows)
    return counted(round(flows), "flow") if shown.isdigit() else f"{shown} flows' worth"
