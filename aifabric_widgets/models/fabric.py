"""A fabric: the choices that make a back-end network, whatever the size of the cluster.

    top_of_rack     all the NICs of a server plug into one leaf
    rail_optimized  like-numbered NICs of many servers share a leaf, and spines join all the leaves
    rail_only       each rail is a network of its own, and nothing joins the rails
    multi_plane     every port is split into slower ones, each in its own rail-optimized network (a plane)

Where several paths are equally short, the routing chooses:

    ecmp      a hash picks one for each queue pair
    static    the destination's port on its leaf picks one (path pinning)
    flowlet   each burst takes the one that is least loaded; RDMA seldom pauses, so a flow stays whole
    adaptive  each packet takes the one that is least loaded, as in InfiniBand and Spectrum-X
    spray     the sender deals its packets over all of them, as in Ultra Ethernet
The last two need NICs that can take packets out of order. Both end in an even spread, and the models treat them alike.

Assumed: switch ports run at the NICs' speed. `wiring.build` lays a fabric over a cluster.
"""

from dataclasses import KW_ONLY, dataclass

from aifabric_widgets import _checks
from aifabric_widgets.models import _limits

__all__ = ["ROUTINGS", "TRANSPORTS", "WIRINGS", "Fabric"]

WIRINGS = ("top_of_rack", "rail_optimized", "rail_only", "multi_plane")
ROUTINGS = ("ecmp", "static", "adaptive", "spray", "flowlet")
TRANSPORTS = ("roce", "infiniband", "ultra_ethernet", "tcp")

_MAX_PLANES = 8
# The trade's words, where spelling alone would suggest a wrong name or none.
_LIKELY_MEANT = {
    **dict.fromkeys(("ethernet", "eth", "rdma", "rocev2", "spectrum_x"), "roce"),
    **dict.fromkeys(("ib", "ndr", "hdr", "xdr", "quantum"), "infiniband"),
    **dict.fromkeys(("uec", "uet", "srd", "efa"), "ultra_ethernet"),
    **dict.fromkeys(("tor", "leaf_spine", "clos", "fat_tree"), "top_of_rack"),
    **dict.fromkeys(("rail", "rails"), "rail_optimized"),
    **dict.fromkeys(("dlb", "dynamic"), "flowlet"),
    "ar": "adaptive",
    "hash": "ecmp",
}


@dataclass(frozen=True)
class Fabric:
    """The choices that make a back-end network: its wiring, its switches, its routing and its transport.

    >>> Fabric("Rail_Only", radix=128).wiring
    'rail_only'

    `radix` counts a switch's ports before any is split. The two ratios and `spines` are those of
    `topology.clos_size`, for each rail or plane that stands alone. `planes` matters only to `multi_plane`.

    With `ecmp`, a flow's bytes are shared equally among its `queue_pairs`, and `polarized` gives every tier the
    same hash. `pxn` lets a GPU pass data over NVLink to a neighbour whose NIC is on a better rail.

    `transport` moves no cable and no flow. It sets what hosts and lost packets cost in `step.predict`.
    """

    wiring: str = "rail_optimized"
    _: KW_ONLY
    radix: int = 64
    oversubscription: float = 1
    core_oversubscription: float = 1
    spines: int | None = None
    planes: int = 2
    routing: str = "ecmp"
    queue_pairs: int = 1
    polarized: bool = False
    pxn: bool = True
    transport: str = "roce"

    def __post_init__(self) -> None:
        _checks.settle(
            self,
            wiring=_checks.choice("wiring", self.wiring, WIRINGS, _LIKELY_MEANT),
            radix=_checks.count("radix", self.radix, _limits.RADIX[0], _limits.RADIX[1] // _MAX_PLANES),
            oversubscription=_checks.number("oversubscription", self.oversubscription, *_limits.OVERSUBSCRIPTION),
            core_oversubscription=_checks.number(
                "core_oversubscription", self.core_oversubscription, *_limits.OVERSUBSCRIPTION
            ),
            spines=None if self.spines is None else _checks.count("spines", self.spines, 1, _limits.RADIX[1]),
            planes=_checks.count("planes", self.planes, 1, _MAX_PLANES),
            routing=_checks.choice("routing", self.routing, ROUTINGS, _LIKELY_MEANT),
            queue_pairs=_checks.count("queue_pairs", self.queue_pairs, 1, 1024),
            polarized=_checks.flag("polarized", self.polarized),
            pxn=_checks.flag("pxn", self.pxn),
            transport=_checks.choice("transport", self.transport, TRANSPORTS, _LIKELY_MEANT),
        )
