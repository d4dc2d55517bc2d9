"""Every model refuses bad input with a ValueError that names the argument and what is allowed."""

import numpy as np
import pytest

from aifabric_widgets.models import (
    Cluster,
    Job,
    Penalty,
    bursts,
    collectives,
    schedules,
    slow_link,
    traffic,
    transfer,
    transformer,
)
from tests.support import assert_refused_by_name, every_argument

GOOD_CALLS = [
    (
        Cluster,
        {
            "gpu": "H100",
            "nodes": 4,
            "gpus_per_node": 8,
            "nics_per_node": 8,
            "nic_gbps": 400,
            "nvlink_domain": 8,
            "sharp": False,
            "network_hop_s": 5e-6,
        },
    ),
    (
        Job,
        {
            "model": "Mixtral 8x7B",
            "tensor": 2,
            "context": 2,
            "pipeline": 2,
            "data": 4,
            "expert": 2,
            "sharded": False,
            "batch_sequences": 64,
            "sequence_tokens": 4096,
            "microbatch_sequences": 1,
            "interleave": 2,
            "recompute": False,
        },
    ),
    (collectives.predict, {"collective": "all_reduce", "size_bytes": 1e6, "cluster": Cluster(), "algorithm": "ring"}),
    (collectives.predict, {"collective": "alltoall", "size_bytes": 8, "cluster": Cluster(), "penalty": Penalty()}),
    (Penalty, {"bandwidth_share": 0.5, "latency_s": 1e-6, "stall_s": 1}),
    (collectives.algorithms, {"collective": "all_reduce", "cluster": Cluster()}),
    (collectives.bus_factor, {"collective": "all_reduce", "gpus": 8}),
    (schedules.schedule, {"collective": "all_reduce", "gpus": 4, "algorithm": "tree"}),
    (schedules.progress, {"collective": "all_reduce", "gpus": 4, "step": 1, "algorithm": "tree"}),
    (schedules.run, {"schedule": schedules.schedule("all_reduce", 2), "buffers": np.ones((2, 2)), "steps": 1}),
    (traffic.exchanges, {"job": Job("Llama 3 8B", data=8)}),
    (traffic.place, {"job": Job("Llama 3 8B", data=8), "cluster": Cluster()}),
    (transformer.parameters, {"model": "Llama 3 8B"}),
    (transfer.move_model, {"parameters": 1e9, "link": "400G NIC", "bytes_per_parameter": 2}),
    (
        slow_link.ring_step,
        {"slow_gbps": 100, "link_gbps": 400, "slow_links": 1, "gradient_bytes": 1e9, "compute_s": 1, "gpus": 8},
    ),
    (
        bursts.offered_load,
        {"senders": 8, "duty": 0.2, "jobs": 1, "gpus_per_copy": 8, "oversubscription": 2, "seed": 1},
    ),
]
MAY_BE_ZERO = {"step", "steps", "seed", "slow_links", "bandwidth_share", "latency_s", "stall_s"}


@every_argument(GOOD_CALLS)
def test_a_bad_value_is_refused_by_name(function, good, name):
    assert_refused_by_name(function, good, name, may_be_zero=MAY_BE_ZERO)


def test_a_refusal_gives_the_range_or_the_nearest_name():
    with pytest.raises(ValueError, match=r"a whole number from 1 to 131,072, not 2\.5"):
        Cluster(nodes=2.5)
    with pytest.raises(ValueError, match=r"one of all_reduce, all_gather.*Did you mean 'all_reduce'"):
        collectives.predict("allreduce", 8, Cluster())


def test_numpy_numbers_are_accepted_and_stored_plain():
    cluster = Cluster(nodes=np.int32(4), nic_gbps=np.float32(400))
    assert cluster == Cluster(nodes=4) and type(cluster.nodes) is int


@pytest.mark.parametrize(
    ("attempt", "message"),
    [
        (lambda: Job("Llama 3 8B", expert=2, data=2), "has no experts"),
        (lambda: Job("Llama 3 8B", tensor=3), "tensor must divide the 32 attention heads"),
        (lambda: Job("Mixtral 8x7B", expert=8, data=4), "expert must divide the 4 copies"),
        (lambda: Job("Llama 3 8B", data=1024), "must divide the 512 sequences"),
        (lambda: traffic.place(Job("Llama 3 8B", data=4), Cluster()), "the job's 4 GPUs"),
        (
            lambda: traffic.place(
                Job("DeepSeek-V3", data=2**17, expert=256, batch_sequences=2**17), Cluster(nodes=2**14)
            ),
            "at most 5,000,000 flows",
        ),
        (lambda: collectives.predict("all_reduce", 8, Cluster(gpus_per_node=1)), "at least 2 GPUs"),
        (lambda: collectives.predict("all_reduce", 8, Cluster("A100"), "nvls"), "ring or tree .* NVSwitch"),
        (lambda: collectives.predict("all_reduce", 8, Cluster(nodes=2), "sharp"), "sharp=True"),
        (lambda: slow_link.ring_step(slow_gbps=800), "at most 400"),
    ],
)
def test_an_impossible_combination_is_explained(attempt, message):
    with pytest.raises(ValueError, match=message):
        attempt()
