"""What a step's figures do not say by themselves."""

from collections.abc import Iterator, Mapping, Sequence

from aifabric_widgets import units
from aifabric_widgets.models.fabric import Fabric
from aifabric_widgets.models.training import _exchange_times

# A fabric that leaves an exchange more than this is not worth a word.
_NOTICED_BELOW = 0.95
_LARGE_PART = 0.2

_WHY_UNEVEN = {
    "ecmp": "The hash puts several flows on one uplink while others stand idle.",
    "static": "Paths are fixed by the destination's port, so flows to like-numbered ports share one uplink.",
    "flowlet": "Flows stay whole, so some must share an uplink.",
}


def is_congested(exchanges: Sequence[_exchange_times.Timed]) -> bool:
    return any(each.fabric_share < _NOTICED_BELOW for each in exchanges)


def on_congestion(exchanges: Sequence[_exchange_times.Timed], fabric: Fabric | None) -> Iterator[str]:
    if fabric is None or not is_congested(exchanges):
        return
    worst = min(exchanges, key=lambda each: each.fabric_share)
    left = units.format_share(worst.fabric_share)
    opening = f"The fabric leaves the {worst.kind}-parallel traffic only {left} of its NICs' bandwidth."
    if fabric.routing not in _WHY_UNEVEN:
        yield f"{opening} Its packets are spread evenly, so the working uplinks are simply too few."
        return
    yield (
        f"{opening} {_WHY_UNEVEN[fabric.routing]} Which flows meet depends on how the NICs fall on the leaves, "
        "so a fabric with more NICs or more uplinks can be the slower one. Adaptive routing spreads them evenly."
    )


def on_experts(parts_s: Mapping[str, float]) -> Iterator[str]:
    share = parts_s["expert"] / sum(parts_s.values())
    if share > _LARGE_PART:
        yield (
            f"Expert traffic takes {units.format_share(share)} of this step. That depends on the software more than "
            "any other part does: some programs hide nearly all of it behind computing, and some hide none. Measure "
            "yours before you buy a network on this figure."
        )
