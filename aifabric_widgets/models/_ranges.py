"""How sure a prediction is.

Each publisher's runs were predicted with constants fitted without that publisher. For each kind of run, those errors
give one *spread*: the factor, up or down, within which four runs in five fell. `python -m tools.calibrate` finds it.
"""

from collections.abc import Iterator, Mapping

import numpy as np

from aifabric_widgets import _data, catalog
from aifabric_widgets.models.cluster import Cluster

Spreads = Mapping[str, float]

# What limits a collective, by the share of its time that is transfer: from and to.
_LIMITS = {"latency": (0.0, 0.1), "both": (0.1, 0.7), "bandwidth": (0.7, 1.0)}
# Assumed: the model leaves about a tenth of a link's rate unused, and no real run can gain more than that.
_LEAST_TRANSFER = 0.9
# Assumed: a check still says something about a cluster twice as large.
_REACH = 2
_CAUTION = "Real runs may well fall outside the range given."


def collective_kind(domains: int, transfer_share: float) -> str:
    return _collective_kind(domains, next(name for name, (_, top) in _LIMITS.items() if transfer_share <= top))


def of_collective(
    domains: int, time_s: float, transfer_s: float, spreads: Spreads | None = None
) -> tuple[float, float]:
    """The spread is blended from one kind to the next, so that a curve's band has no steps."""
    spreads = spreads or _data.fitted("collectives")["spreads"]
    middles = [sum(ends) / 2 for ends in _LIMITS.values()]
    by_limit = [spreads[_collective_kind(domains, limit)] for limit in _LIMITS]
    spread = float(np.interp(transfer_s / time_s, middles, by_limit))
    return max(time_s / spread, _LEAST_TRANSFER * transfer_s), time_s * spread


def step_kind(arithmetic_share: float) -> str:
    """Arithmetic is the best known part of a step. The rest depends more on the software."""
    return "mostly arithmetic" if arithmetic_share > 0.5 else "mostly other work"


def of_step(time_s: float, arithmetic_s: float, spreads: Spreads | None = None) -> tuple[float, float]:
    spread = (spreads or _data.fitted("steps")["spreads"])[step_kind(arithmetic_s / time_s)]
    return time_s / spread, time_s * spread


def family(cluster: Cluster) -> str:
    """Hardware that one check speaks for."""
    is_cards = cluster.gpus_on_nvlink < cluster.gpus_per_node
    return f"{catalog.gpu(cluster.gpu).architecture} {'cards on PCIe' if is_cards else 'GPUs'}"


def unchecked(model: str, cluster: Cluster) -> Iterator[str]:
    """`model` is "collectives" or "steps"."""
    most_gpus = _data.fitted(model)["most_gpus"]
    largest = max(most_gpus.values())
    if family(cluster) not in most_gpus:
        yield not_checked(f"against measured {model} on {family(cluster)}")
    elif cluster.gpus > _REACH * largest:
        yield not_checked(f"against {model} on more than {largest:,} GPUs, and this cluster has {cluster.gpus:,}")


def not_checked(what: str) -> str:
    return f"The model has not been checked {what}. {_CAUTION}"


def _collective_kind(domains: int, limit: str) -> str:
    return f"{'one domain' if domains == 1 else 'between domains'}, {limit}"
