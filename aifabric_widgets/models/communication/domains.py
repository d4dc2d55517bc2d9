"""Where the network starts: the part of a job's bytes that leaves its NVLink domains.

`traffic.place` lays the job's flows on the cluster. Those between two domains go through the NICs, and the rest stay on
NVLink, as NCCL routes them by default. Each part is then divided by the rate that the collective model gives that link.

Assumed: every GPU is the average one, and links run flat out. So the times are the least that each link is busy in a
training step. They leave out latency, and say nothing of how much is hidden behind computing.
"""

from dataclasses import dataclass

from aifabric_widgets.models.cluster import Cluster
from aifabric_widgets.models.communication import _group, traffic
from aifabric_widgets.models.job import Job

__all__ = ["Split", "split"]


@dataclass(frozen=True, kw_only=True)
class Split:
    """What the average GPU sends in a training step, and for how long that keeps each link busy."""

    traffic: traffic.Traffic
    nvlink_bytes: float
    network_bytes: float
    nvlink_s: float
    network_s: float

    @property
    def network_share(self) -> float:
        return self.network_bytes and self.network_bytes / (self.network_bytes + self.nvlink_bytes)


def split(job: Job, cluster: Cluster) -> Split:
    """Divide a job's bytes into those that stay on NVLink and those that go through the NICs.

    >>> split(Job("Llama 3 8B", data=64), Cluster(nodes=8)).network_share
    0.125
    """
    placed, group = traffic.place(job, cluster), _group.whole_cluster(cluster)
    nvlink_bytes = placed.sent_bytes(path="nvlink")
    network_bytes = placed.sent_bytes(path="rail") + placed.sent_bytes(path="cross_rail")
    return Split(
        traffic=placed,
        nvlink_bytes=nvlink_bytes,
        network_bytes=network_bytes,
        nvlink_s=nvlink_bytes / group.nvlink_bytes_per_s,
        network_s=network_bytes and network_bytes / group.shared_nic_bytes_per_s,
    )
