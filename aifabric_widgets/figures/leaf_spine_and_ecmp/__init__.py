"""The figures of lesson 06."""

from aifabric_widgets.figures.leaf_spine_and_ecmp._building import (
    bisection,
    leaf_spine,
    one_switch,
    ports_down_and_up,
    tree,
)
from aifabric_widgets.figures.leaf_spine_and_ecmp._failing import dead_leaf, displaced_flow
from aifabric_widgets.figures.leaf_spine_and_ecmp._growing import (
    dragonfly_groups,
    full_spines,
    planes,
    ports_for_each_gpu,
    scalable_units,
    three_tiers,
)
from aifabric_widgets.figures.leaf_spine_and_ecmp._hashing import (
    busiest_link_odds,
    header_hash,
    many_small_flows,
    polarization,
    queue_pairs,
)
from aifabric_widgets.figures.leaf_spine_and_ecmp._spreading import (
    overtaking,
    pieces,
    slowest_flows,
    static_rule,
    step_times,
    uplink_counters,
)

__all__ = [
    "bisection",
    "busiest_link_odds",
    "dead_leaf",
    "displaced_flow",
    "dragonfly_groups",
    "full_spines",
    "header_hash",
    "leaf_spine",
    "many_small_flows",
    "one_switch",
    "overtaking",
    "pieces",
    "planes",
    "polarization",
    "ports_down_and_up",
    "ports_for_each_gpu",
    "queue_pairs",
    "scalable_units",
    "slowest_flows",
    "static_rule",
    "step_times",
    "three_tiers",
    "tree",
    "uplink_counters",
]
