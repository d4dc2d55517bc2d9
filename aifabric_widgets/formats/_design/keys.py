"""The keys of each format of a design file.

They are written out, and not read off the dataclasses, so that a new field cannot change a released format.
A released format's keys never change: add a format.
"""

from typing import Any

from aifabric_widgets.models import Cluster, Fabric, Job
from aifabric_widgets.models.planning.design import Floor, Prices, Running

NEWEST = 2

PARTS: dict[str, type[Any]] = {
    "job": Job,
    "cluster": Cluster,
    "fabric": Fabric,
    "floor": Floor,
    "running": Running,
    "prices": Prices,
}
"""The tables that each become a part of a `Design`."""

RECORDS = {"model": "job", "gpu": "cluster", "nic": "cluster"}
"""The tables that describe a user's own record, and the part that each belongs to."""

SWITCHES = frozenset(
    "sharded recompute sequence_parallel fused_attention sharp polarized pxn overlap mesh tied_embeddings".split()  # noqa: SIM905
)

_ADDED_BY = {
    1: {
        "": "format name job cluster fabric floor running prices fault",
        "job": """model tokens tensor context pipeline data expert sharded batch_sequences sequence_tokens
            microbatch_sequences interleave recompute sequence_parallel fused_attention""",
        "cluster": "gpu nodes gpus_per_node nics_per_node nic_gbps nvlink_domain sharp network_hop_s",
        "fabric": """wiring radix oversubscription core_oversubscription spines planes routing queue_pairs polarized pxn
            transport""",
        "floor": "servers_per_rack racks_per_row priority ports",
        "running": "overlap jitter storage_gbps token_bytes seed interval_s save_s restart_s gpu_mtbf_s",
        "prices": "gpu_usd nic_usd port_usd copper_factor optics_factor",
        "fault": "kind count slot share cores loss scheme slowdown",
    },
    2: {
        "": "model gpu nic",
        "job": "precision",
        "cluster": "nic",
        "model": """like name family layers hidden feed_forward heads kv_heads vocabulary positions experts
            experts_per_token shared_experts expert_layers expert_feed_forward latent head_size shared_feed_forward
            tied_embeddings expert_nodes source basis assumed""",
        "gpu": """like name architecture flops_per_s memory_bytes memory_bytes_per_s nvlink_bytes_per_s pcie_bytes_per_s
            nvlink_domain gpus_per_node nic_gbps mesh power_w fp8_flops_per_s fp4_flops_per_s matmul_share price_usd
            successor source basis assumed""",
        "nic": "like name gbps transports pcie_generation latency_s power_w price_usd source basis assumed",
    },
}


def of(format: int) -> dict[str, list[str]]:
    """The keys of each table, and under "" those above any table."""
    keys: dict[str, list[str]] = {}
    for number in range(1, format + 1):
        for table, added in _ADDED_BY[number].items():
            keys.setdefault(table, []).extend(added.split())
    return keys
