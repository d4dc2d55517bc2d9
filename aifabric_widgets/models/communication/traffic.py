"""Who sends how much to whom in one training step.

`exchanges` lists the collectives that each kind of parallelism calls. `place` lays them on a cluster and
sorts the bytes by how far they go: over NVLink, along a rail (between GPUs with the same place in
different NVLink domains), or across rails.

Tensor and pipeline volumes follow Narayanan et al. (SC 2021). Data, context and expert volumes
are counted here in the same way. Assumptions:

- Every number takes 2 bytes, except that a job in 8 or 4 bits sends tokens to their experts in 1. Stages are equal.
- Activations are spread over the tensor group, so each GPU sends only its slice to the next stage or expert.
- Tokens choose experts evenly, and a token goes separately to each of its experts. A router that keeps to a few
  nodes sends one copy to each of them instead, and the passing on inside those nodes is not counted.
- Sharded weights are gathered for the forward and the backward pass of each microbatch. In a pipeline, they are
  gathered only for the first forward and the last backward pass of a step.
- As in NCCL, several rings run at once, and each leaves a node on the rail on which it enters the next.
"""

import math
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from aifabric_widgets import _checks
from aifabric_widgets.models import _limits, _numbers, _placement, transformer
from aifabric_widgets.models._arrays import Floats, Indices
from aifabric_widgets.models.cluster import Cluster
from aifabric_widgets.models.communication import _patterns, collectives
from aifabric_widgets.models.job import Job

__all__ = ["KINDS", "PATHS", "Exchange", "Flows", "Traffic", "exchanges", "place"]

KINDS = ("tensor", "context", "expert", "pipeline", "data")
PATHS = ("nvlink", "rail", "cross_rail")


@dataclass(frozen=True)
class Exchange:
    """One collective that every GPU calls, `calls` times a step, in a group of `gpus`."""

    kind: str
    collective: str
    size_bytes: float
    calls: float
    gpus: int
    _axes: tuple[str, ...] = field(repr=False)

    @property
    def sent_bytes(self) -> float:
        """What the average GPU sends in a step."""
        return self.calls * self.size_bytes * collectives.bus_factor(self.collective, self.gpus)


@dataclass(frozen=True, eq=False)
class Flows:
    """One entry for each pair of GPUs in one exchange. `path` indexes `PATHS`."""

    exchange: Exchange
    source: NDArray[np.int64]
    target: NDArray[np.int64]
    size_bytes: Floats
    path: Indices


@dataclass(frozen=True)
class Traffic:
    """All the flows of one training step, between the GPUs of a cluster."""

    job: Job
    cluster: Cluster
    flows: tuple[Flows, ...] = field(repr=False, compare=False)

    def sent_bytes(self, kind: str | None = None, path: str | None = None) -> float:
        """What the average GPU sends in a step, of one kind and on one path, or of all."""
        kinds = KINDS if kind is None else [_checks.choice("kind", kind, KINDS)]
        by_path = np.zeros(len(PATHS))
        for each in self.flows:
            if each.exchange.kind in kinds:
                by_path += np.bincount(each.path, each.size_bytes, len(PATHS))
        total = by_path.sum() if path is None else by_path[PATHS.index(_checks.choice("path", path, PATHS))]
        return float(total) / self.job.gpus

    @property
    def talking_share(self) -> float:
        """The share of all pairs of sender and receiver that carry anything."""
        gpus = self.job.gpus
        if not self.flows:
            return 0.0
        pairs = np.concatenate([each.source * gpus + each.target for each in self.flows])
        return len(np.unique(pairs)) / (gpus * (gpus - 1))


def exchanges(job: Job) -> tuple[Exchange, ...]:
    """The collectives that every GPU of a job calls in one step.

    >>> (gradients,) = exchanges(Job("Llama 3 8B", data=8))
    >>> gradients.collective, round(gradients.size_bytes / 1e9), round(gradients.sent_bytes / 1e9)
    ('all_reduce', 16, 28)
    """
    shape = _checks.instance("job", job, Job).shape
    sizes = _placement.axis_sizes(job)
    found: list[Exchange] = []

    def add(kind: str, collective: str, numbers: float, calls: float, *axes: str) -> None:
        gpus = math.prod(sizes[axis] for axis in axes)
        if gpus > 1 and numbers:
            found.append(Exchange(kind, collective, numbers * _numbers.BYTES_EACH, calls, gpus, axes))

    tokens = job.microbatch_sequences * job.sequence_tokens / job.context
    activations = tokens * shape.hidden
    own_slice = activations / job.tensor
    layer_visits = job.microbatches * shape.layers / job.pipeline
    passes = 3 if job.recompute else 2

    # Attention and the feed-forward block each end in a sum over the tensor group.
    add("tensor", "all_reduce", activations, 2 * passes * layer_visits, "tensor")

    # Attention needs the keys and values of the whole sequence, and their gradients go back.
    keys_and_values = tokens * job.context * _numbers.kv_width(shape) / min(job.tensor, shape.kv_heads)
    add("context", "all_gather", keys_and_values, passes * layer_visits, "context")
    add("context", "reduce_scatter", keys_and_values, layer_visits, "context")

    # Tokens travel to their experts and back.
    expert_visits = layer_visits * shape.expert_layers / shape.layers
    copies = min(shape.experts_per_token, shape.expert_nodes or shape.experts_per_token)
    there_and_back = 1 if job.precision == "bf16" else (1 + _numbers.BYTES_EACH) / (2 * _numbers.BYTES_EACH)
    among = ("expert", "tensor") if job._folded else ("expert",)
    add("expert", "alltoall", own_slice * copies * there_and_back, 2 * passes * expert_visits, *among)

    boundaries = job.pipeline * job.interleave - 1
    add("pipeline", "sendrecv", own_slice, 2 * job.microbatches * boundaries / job.pipeline, "pipeline")

    # A gradient is summed over every GPU that holds the same weights.
    counted = transformer.parameters(shape)
    spread = counted.in_experts if job.expert > 1 else 0
    rounds = job.microbatches if job._gathers_each_microbatch else 1
    for weights, axes in (
        (counted.total - spread, ("data", "expert", "context")),
        (spread / job._expert_copies, ("data", "context")),
    ):
        own_weights = weights / (job.tensor * job.pipeline)
        if job.sharded:
            add("data", "all_gather", own_weights, 2 * rounds, *axes)
            add("data", "reduce_scatter", own_weights, rounds, *axes)
        else:
            add("data", "all_reduce", own_weights, 1, *axes)
    return tuple(found)


def place(job: Job, cluster: Cluster) -> Traffic:
    """The job's flows on a cluster that it fills exactly.

    >>> traffic = place(Job("Llama 3 70B", tensor=8, data=4), Cluster(nodes=4))
    >>> traffic.sent_bytes("tensor", "rail"), traffic.sent_bytes(path="cross_rail")
    (0.0, 0.0)
    """
    listed = exchanges(job)
    _placement.check_filled(job, cluster)
    peers = sum(_patterns.peers(each.collective, each.gpus) for each in listed)
    if job.gpus * peers > _limits.FLOWS:
        raise _checks.InputError(
            f"job must make at most {_limits.FLOWS:,} flows, not {job.gpus * peers:,}: lower expert or data."
        )
    gpu = np.arange(job.gpus, dtype=np.int64)
    domain = _placement.domain_of(cluster, gpu)
    rail = gpu - _placement.first_nodes(cluster.nodes, cluster.domains)[domain] * cluster.gpus_per_node
    return Traffic(job, cluster, tuple(_flows(job, each, domain, rail) for each in listed))


def _flows(job: Job, exchange: Exchange, domain: NDArray[np.int64], rail: NDArray[np.int64]) -> Flows:
    groups = _patterns.groups(_placement.axis_sizes(job), exchange._axes)
    source, target, share = _patterns.of(exchange.collective, groups, domain, job.interleave)
    path = np.select([domain[source] == domain[target], rail[source] == rail[target]], [0, 1], default=2)
    return Flows(exchange, source, target, share * exchange.sent_bytes, path.astype(np.intp))
