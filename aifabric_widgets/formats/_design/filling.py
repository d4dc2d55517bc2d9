"""A job with as many copies of its model as fill a cluster."""

import math
from collections.abc import Mapping
from typing import Any

from aifabric_widgets import _checks
from aifabric_widgets.models import Cluster, Job, _limits


def one_copy(chosen: Mapping[str, Any]) -> Job:
    """The smallest such job. A mistake that it has is not the cluster's."""
    if "data" in chosen:
        return Job(**chosen)
    experts = _checks.count("expert", chosen.get("expert", 1), 1, _limits.GPUS)
    return Job(**chosen, data=experts)


def job(chosen: Mapping[str, Any], cluster: Cluster) -> Job:
    """Unless `data` is among the chosen, it is worked out. So a refusal names `nodes`, which the user did set."""
    smallest = one_copy(chosen)
    if "data" in chosen:
        return smallest
    gpus_in_a_copy = smallest.gpus // smallest.data
    sizes = _sizes_that_work(smallest, cluster.gpus_per_node)
    if cluster.nodes in sizes:
        return Job(**chosen, data=cluster.gpus // gpus_in_a_copy)

    copies, left_over = divmod(cluster.gpus, gpus_in_a_copy)
    if left_over:
        why = f"{cluster.gpus:,} GPUs do not make whole copies of the model, at {gpus_in_a_copy:,} GPUs each"
        other_key = "tensor, context or pipeline"
    elif copies % smallest.expert:
        why = f"{copies:,} copies of the model do not make whole groups of {smallest.expert:,} for its experts"
        other_key = "expert"
    else:
        why = f"{copies:,} copies of the model cannot share a batch of {smallest.batch_sequences:,} sequences evenly"
        other_key = "batch_sequences"
    nearest = [*[n for n in sizes if n < cluster.nodes][-1:], *[n for n in sizes if n > cluster.nodes][:1]]
    advice = f"Try nodes = {' or '.join(map(str, nearest))}, or change" if nearest else "Change"
    raise _checks.InputError(
        f"With nodes = {cluster.nodes}, {why}. {advice} {other_key}.",
        plain=f"{why}. Change the number of GPUs, the layout or the batch.",
    )


def _sizes_that_work(smallest: Job, gpus_per_node: int) -> list[int]:
    """The numbers of nodes among whose copies the batch divides evenly."""
    most_groups = smallest.microbatches
    low = [each for each in range(1, math.isqrt(most_groups) + 1) if most_groups % each == 0]
    divisors = sorted({*low, *(most_groups // each for each in low)})
    sizes = (smallest.gpus * groups for groups in divisors)
    return [gpus // gpus_per_node for gpus in sizes if gpus % gpus_per_node == 0 and gpus <= _limits.GPUS]
