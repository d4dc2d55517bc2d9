"""Where each GPU of a job sits in a cluster."""

import numpy as np
from numpy.typing import NDArray

from aifabric_widgets import _checks
from aifabric_widgets.models._arrays import Ranks
from aifabric_widgets.models.cluster import Cluster
from aifabric_widgets.models.job import Job


def axis_sizes(job: Job) -> dict[str, int]:
    """From the axis whose GPUs are furthest apart to the one whose GPUs are neighbours."""
    return {
        "data": job.data // job._expert_copies,
        "pipeline": job.pipeline,
        "expert": job._expert_copies,
        "context": job.context,
        "tensor": job.tensor,
    }


def check_filled(job: Job, cluster: Cluster) -> None:
    if _checks.instance("cluster", cluster, Cluster).gpus != job.gpus:
        raise _checks.InputError(
            f"cluster must have the job's {job.gpus:,} GPUs (tensor × context × pipeline × data), not {cluster.gpus:,}."
        )


def domain_of(cluster: Cluster, gpu: NDArray[np.integer]) -> Ranks:
    """The nodes are spread as evenly as can be over the NVLink domains."""
    return (gpu // cluster.gpus_per_node).astype(np.int64) * cluster.domains // cluster.nodes


def first_nodes(nodes: int, groups: int) -> Ranks:
    """Where each group starts when nodes are spread as in `domain_of`, and last of all where they end.

    >>> first_nodes(nodes=37, groups=3).tolist()
    [0, 13, 25, 37]
    """
    return -(-np.arange(groups + 1, dtype=np.int64) * nodes // groups)
