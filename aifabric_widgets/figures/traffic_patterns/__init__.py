"""The figures of lesson 02."""

from aifabric_widgets.figures.traffic_patterns._collectives import (
    before_and_after,
    buffers_sent,
    one_collector,
    switch_adds,
    three_kinds,
    tree,
    two_laps,
)
from aifabric_widgets.figures.traffic_patterns._cutting import (
    copies,
    experts,
    long_text,
    microbatches,
    pipeline_cuts,
    shards,
    stack,
    tensor_cuts,
)
from aifabric_widgets.figures.traffic_patterns._networks import in_step, on_servers, small_matrix, two_networks, uplinks
from aifabric_widgets.figures.traffic_patterns._timing import (
    beside_real_runs,
    chunks_in_a_chain,
    one_wire,
    ramp_valley,
    two_costs,
    two_servers,
)

__all__ = [
    "before_and_after",
    "beside_real_runs",
    "buffers_sent",
    "chunks_in_a_chain",
    "copies",
    "experts",
    "in_step",
    "long_text",
    "microbatches",
    "on_servers",
    "one_collector",
    "one_wire",
    "pipeline_cuts",
    "ramp_valley",
    "shards",
    "small_matrix",
    "stack",
    "switch_adds",
    "tensor_cuts",
    "three_kinds",
    "tree",
    "two_costs",
    "two_laps",
    "two_networks",
    "two_servers",
    "uplinks",
]
