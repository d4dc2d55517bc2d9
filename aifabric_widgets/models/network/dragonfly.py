"""How many switches a dragonfly needs.

A dragonfly has no spines. Its switches form groups, every switch is joined to every other in its group, and
every group to every other group. That saves switches, but the links between two groups are few.

Assumptions: the dragonfly is balanced, which sizes it for traffic that is spread evenly. A switch gives a quarter
of its ports to endpoints, half to its group and a quarter to other groups. Several groups are all built whole.

Source: Kim, Dally, Scott and Abts, "Technology-driven, highly-scalable dragonfly topology" (ISCA 2008).
"""

import math
from dataclasses import dataclass

from aifabric_widgets import _checks
from aifabric_widgets.models import _limits

__all__ = ["DragonflySize", "dragonfly_size"]


@dataclass(frozen=True, kw_only=True)
class DragonflySize:
    """How many groups, switches and links a dragonfly has."""

    endpoints: int
    groups: int
    switches: int
    local_links: int
    global_links: int

    @property
    def links(self) -> int:
        """With one for each endpoint."""
        return self.endpoints + self.local_links + self.global_links

    @property
    def direct_share(self) -> float:
        """The share of line rate left if a whole group sends to one other group, and takes no detour."""
        return 1 / max(self.groups - 1, 1)


def dragonfly_size(endpoints: int, radix: int) -> DragonflySize:
    """The balanced dragonfly that joins this many endpoints.

    >>> size = dragonfly_size(endpoints=72, radix=7)
    >>> size.groups, size.switches, size.direct_share
    (9, 36, 0.125)
    """
    endpoints = _checks.count("endpoints", endpoints, 1, _limits.ENDPOINTS)
    radix = _checks.count("radix", radix, *_limits.RADIX)
    quarter = (radix + 1) // 4
    group_switches = 2 * quarter
    # A group has as many links to other groups as it has endpoints.
    group_ports = group_switches * quarter
    groups = math.ceil(endpoints / group_ports)
    if groups > group_ports + 1:
        raise _checks.InputError(
            f"endpoints must be at most {group_ports * (group_ports + 1):,} in a dragonfly of {radix}-port "
            f"switches, not {endpoints:,}."
        )
    if groups == 1:
        group_switches = math.ceil(endpoints / quarter)
    return DragonflySize(
        endpoints=endpoints,
        groups=groups,
        switches=groups * group_switches,
        local_links=groups * math.comb(group_switches, 2),
        global_links=groups * group_ports // 2 if groups > 1 else 0,
    )
