"""What serving a model asks of the network.

One GPU reads the prompt (prefill) and hands its KV cache to another, which writes the reply (decode). If the model
has experts, every token of the reply also travels to them and back, in every layer that has them.

The hand-over is the M/M/1 queue of queueing theory. Assumed: requests arrive at random, the
lengths of prompts are exponential, and whole caches cross a GPU's NICs in turn once their prefill has ended.

The experts follow Zhao et al., "Insights into DeepSeek-V3" (ISCA 2025). A GPU's users form two microbatches, and one
computes while the other sends. Assumed: tokens choose experts evenly, and computing is never the slower of the two.
So the time for a token is the least that the network allows. The two kinds of traffic do not share a NIC here.
"""

import math
from dataclasses import dataclass, replace

from aifabric_widgets import _checks, catalog, units
from aifabric_widgets.models import _numbers
from aifabric_widgets.models.cluster import Cluster
from aifabric_widgets.models.communication import _algorithms, _group
from aifabric_widgets.models.penalty import Penalty

__all__ = ["Experts", "Handover", "Serving", "expert_limit", "kv_bytes", "serve"]

# A token goes to its experts at 8 bits a number, and their answers come back at 16.
_DISPATCH_BYTES, _COMBINE_BYTES = 1, 2
_MICROBATCHES = 2
# Fitted: the median of what DeepEP's ten measured all-to-alls take beyond their bytes (data/sharing.toml).
_START_S = 48.6e-6
_MAX_TOKENS = 2**30
_HEALTHY = Penalty()


@dataclass(frozen=True, kw_only=True)
class Handover:
    """The queue of KV caches that wait for one NIC."""

    size_bytes: float
    """The average KV cache."""
    alone_s: float
    """Its time on an idle link."""
    load: float
    """The share of the time that the link is busy."""

    @property
    def requests_per_s(self) -> float:
        return self.load / self.alone_s

    @property
    def mean_s(self) -> float:
        """Waiting and sending together."""
        return self.alone_s / (1 - self.load)

    @property
    def p99_s(self) -> float:
        return self.percentile_s(99)

    def percentile_s(self, percent: float) -> float:
        """The time within which that many requests in a hundred are handed over."""
        return -self.mean_s * math.log(1 - _checks.number("percent", percent, 1e-6, 99.9999) / 100)

    def most_load(self, target_s: float) -> float:
        """The highest load at which P99 meets the target, and 0 if even an idle link misses it."""
        return max(0, 1 - replace(self, load=0).p99_s / _checks.number("target_s", target_s, 1e-9, 1e9))


@dataclass(frozen=True, kw_only=True)
class Experts:
    """The two all-to-alls of one microbatch in one layer, and what they add up to."""

    layers: int
    dispatch_s: float
    combine_s: float
    start_s: float
    """The part of each that does not depend on its size."""
    slower_link: str

    @property
    def layer_s(self) -> float:
        return self.dispatch_s + self.combine_s

    @property
    def token_s(self) -> float:
        """The time between two tokens of one user's reply."""
        return _MICROBATCHES * self.layers * self.layer_s

    @property
    def bytes_alone_s(self) -> float:
        """`token_s` if starting an all-to-all cost nothing."""
        return _MICROBATCHES * self.layers * (self.layer_s - 2 * self.start_s)


@dataclass(frozen=True, kw_only=True)
class Serving:
    """What serving a model asks of a cluster's network, beside its targets."""

    model: str | catalog.ModelShape
    cluster: Cluster
    users: int
    handover: Handover
    experts: Experts | None
    """None if the model has none, or if one GPU holds them all."""
    handover_target_s: float
    token_target_s: float

    @property
    def meets_handover_target(self) -> bool:
        return self.handover.p99_s <= self.handover_target_s

    @property
    def meets_token_target(self) -> bool:
        return self.experts is None or self.experts.token_s <= self.token_target_s


def kv_bytes(model: str | catalog.ModelShape, tokens: int = 1) -> float:
    """The keys and values that all the layers keep for that many tokens.

    >>> kv_bytes("Llama 3 70B")
    327680.0
    """
    shape, tokens = catalog.model(model), _checks.count("tokens", tokens, 1, _MAX_TOKENS)
    return float(tokens) * shape.layers * _numbers.kv_width(shape) * _numbers.BYTES_EACH


def expert_limit(*, tokens: int, experts: int, hidden: int, layers: int, gbps: float) -> Experts:
    """The paper's estimate: each of a microbatch's `tokens` goes to `experts` others over one link, at its full rate.

    >>> limit = expert_limit(tokens=32, experts=9, hidden=7000, layers=61, gbps=400)
    >>> round(limit.layer_s * 1e6, 2), round(limit.token_s * 1e3, 2)
    (120.96, 14.76)
    """
    counts = {"tokens": tokens, "experts": experts, "hidden": hidden}
    numbers = math.prod(_checks.count(name, value, 1, _MAX_TOKENS) for name, value in counts.items())
    byte_s = numbers / units.bytes_per_s(_checks.number("gbps", gbps, 0.001, 1e6))
    return Experts(
        layers=_checks.count("layers", layers, 1, 10_000),
        dispatch_s=_DISPATCH_BYTES * byte_s,
        combine_s=_COMBINE_BYTES * byte_s,
        start_s=0,
        slower_link="network",
    )


def serve(
    model: str | catalog.ModelShape,
    cluster: Cluster,
    *,
    prompt_tokens: int = 8192,
    load: float = 0.5,
    users: int = 64,
    handover_target_s: float = 0.2,
    token_target_s: float = 0.025,
    penalty: Penalty = _HEALTHY,
) -> Serving:
    """Time the hand-over of KV caches and, if the model has experts, their all-to-alls.

    `prompt_tokens` is an average, and `users` is the replies that each GPU is writing. The targets are examples.

    >>> serving = serve("DeepSeek-V3", Cluster(nodes=8), load=0.9)
    >>> round(serving.handover.p99_s, 2), round(1 / serving.experts.token_s)
    (0.53, 44)

    The experts are spread over the cluster's nodes, or over as many as they can fill. Of a `penalty`, only the share
    of bandwidth counts.
    """
    shape, cluster = catalog.model(model), _checks.instance("cluster", cluster, Cluster)
    size_bytes = kv_bytes(model, _checks.count("prompt_tokens", prompt_tokens, 1, _MAX_TOKENS))
    load, users = _checks.number("load", load, 0, 0.999), _checks.count("users", users, 1, 2**20)
    own_nics = max(cluster.nics_per_node / cluster.gpus_per_node, 1)
    nic_gbps = own_nics * cluster.nic_gbps * _checks.instance("penalty", penalty, Penalty).bandwidth_share
    return Serving(
        model=model if isinstance(model, catalog.ModelShape) else shape.name,
        cluster=cluster,
        users=users,
        handover=Handover(size_bytes=size_bytes, alone_s=size_bytes / units.bytes_per_s(nic_gbps), load=load),
        experts=_experts(shape, cluster, users, penalty) if shape.experts and cluster.gpus > 1 else None,
        handover_target_s=_checks.number("handover_target_s", handover_target_s, 1e-9, 1e9),
        token_target_s=_checks.number("token_target_s", token_target_s, 1e-9, 1e9),
    )


def _experts(shape: catalog.ModelShape, cluster: Cluster, users: int, penalty: Penalty = _HEALTHY) -> Experts:
    group = replace(cluster, nodes=min(cluster.nodes, math.ceil(shape.experts / cluster.gpus_per_node)))
    numbers = users / _MICROBATCHES * shape.experts_per_token * shape.hidden
    # Serving does not use NCCL, so only what the links allow is taken from the collective model.
    cost = _algorithms.on_the_wire("alltoall", "direct", _group.penalized(_group.whole_cluster(group), penalty))
    return Experts(
        layers=shape.expert_layers,
        dispatch_s=_START_S + numbers * _DISPATCH_BYTES * cost.wire_s_per_byte,
        combine_s=_START_S + numbers * _COMBINE_BYTES * cost.wire_s_per_byte,
        start_s=_START_S,
        slower_link=cost.slower_link,
    )
