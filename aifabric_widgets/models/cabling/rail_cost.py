"""What it saves to leave the rails unconnected.

Joining every GPU to every other takes one Clos of all the GPUs. Rail-only takes a small Clos for each rail, with
one GPU from each NVLink domain. Each tier costs about the same for each GPU, so the saving is the tiers that go.

Assumptions: both networks are non-blocking. Every link is optical, with a transceiver at each end, and every port of
a switch is paid for. NICs, fibre and NVLink are left out. The prices and watts in `data/fabrics.toml` are assumed.

Source: Wang et al., "Rail-only" (arXiv 2307.12169).
"""

import math
from dataclasses import dataclass

from aifabric_widgets import _checks, _data
from aifabric_widgets.models import _limits, _rails, topology
from aifabric_widgets.models.fabric import Fabric

__all__ = ["Bill", "Saving", "compare"]

# Assumed: a larger NVLink domain is a rack of trays, as for GB200.
_LARGEST_SERVER = 8
_GPUS_IN_A_TRAY = 4


@dataclass(frozen=True, kw_only=True)
class Bill:
    """What one network's switches and transceivers add up to."""

    tiers: int
    switches: int
    transceivers: int
    cost_usd: float
    power_w: float


@dataclass(frozen=True, kw_only=True)
class Saving:
    """The bills of a rail-optimized and a rail-only network for the same GPUs."""

    asked_gpus: int
    radix: int
    nvlink_domain: int
    port_usd: float
    transceiver_usd: float
    rail_optimized: Bill
    rail_only: Bill

    @property
    def gpus(self) -> int:
        """Rounded down to whole NVLink domains."""
        return self.asked_gpus // self.nvlink_domain * self.nvlink_domain

    @property
    def cost_share(self) -> float:
        """Negative if rounding up to whole switches makes rail-only the dearer."""
        return 1 - self.rail_only.cost_usd / self.rail_optimized.cost_usd

    @property
    def power_share(self) -> float:
        return 1 - self.rail_only.power_w / self.rail_optimized.power_w


def compare(
    gpus: int,
    radix: int,
    nvlink_domain: int,
    *,
    port_usd: float | None = None,
    transceiver_usd: float | None = None,
    port_w: float | None = None,
    transceiver_w: float | None = None,
) -> Saving:
    """Price the same GPUs with their rails joined, and with each rail on its own.

    `gpus` is rounded down to whole NVLink domains. A price or power that is left out takes its assumed value.

    >>> saving = compare(gpus=32768, radix=64, nvlink_domain=256)
    >>> saving.rail_optimized.switches, saving.rail_only.switches, saving.power_share
    (2560, 1536, 0.375)
    """
    nvlink_domain = _checks.count("nvlink_domain", nvlink_domain, 1, _limits.DOMAIN_GPUS)
    asked_gpus = _checks.count("gpus", gpus, nvlink_domain, _limits.GPUS)
    domains = asked_gpus // nvlink_domain
    fabric, usual = Fabric("rail_only", radix=radix), _data.figure("fabrics", "unit_costs")
    given = {"port_usd": port_usd, "transceiver_usd": transceiver_usd, "port_w": port_w, "transceiver_w": transceiver_w}
    each = {name: _checks.number(name, usual[name] if n is None else n, 0.001, 1e6) for name, n in given.items()}
    gpus = domains * nvlink_domain
    per_server = nvlink_domain if nvlink_domain <= _LARGEST_SERVER else math.gcd(nvlink_domain, _GPUS_IN_A_TRAY)

    def bill(parts: int, size: topology.ClosSize) -> Bill:
        ports = parts * size.switches * size.radix
        transceivers = 2 * (gpus + parts * (size.leaf_spine_links + size.spine_core_links))
        return Bill(
            tiers=size.tiers,
            switches=parts * size.switches,
            transceivers=transceivers,
            cost_usd=ports * each["port_usd"] + transceivers * each["transceiver_usd"],
            power_w=ports * each["port_w"] + transceivers * each["transceiver_w"],
        )

    return Saving(
        asked_gpus=asked_gpus,
        radix=fabric.radix,
        nvlink_domain=nvlink_domain,
        port_usd=each["port_usd"],
        transceiver_usd=each["transceiver_usd"],
        rail_optimized=bill(*_rails.networks(gpus // per_server, per_server, Fabric("rail_optimized", radix=radix))),
        rail_only=bill(*_rails.networks(domains, nvlink_domain, fabric)),
    )
