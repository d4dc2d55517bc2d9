"""The figures of lesson 09."""

from aifabric_widgets.figures.sharing_the_fabric._failures import dead_leaf, lost_work, two_wastes
from aifabric_widgets.figures.sharing_the_fabric._serving import cache, hand_over, queue, token_time, visit_experts
from aifabric_widgets.figures.sharing_the_fabric._tenants import (
    fair_to_flows,
    one_job_or_many,
    ring_on_uplinks,
    three_guards,
    tunnel,
)

__all__ = [
    "cache",
    "dead_leaf",
    "fair_to_flows",
    "hand_over",
    "lost_work",
    "one_job_or_many",
    "queue",
    "ring_on_uplinks",
    "three_guards",
    "token_time",
    "tunnel",
    "two_wastes",
    "visit_experts",
]
