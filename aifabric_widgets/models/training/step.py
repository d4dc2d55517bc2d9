"""Where the time of one training step goes. This is where all the other models meet.

    step = compute + communication that is not hidden + pipeline bubble + stragglers + timeouts + storage

- Compute comes from `_compute.py`, and each exchange's time from `_exchange_times.py`.
- Without `overlap`, a GPU either computes or sends. With it, `_overlap.py` says what hides behind computing: a stage
  computes one microbatch while it sends another, the next batch loads during this step, and gradients leave layer by
  layer. Tensor, context and expert traffic is needed by the very next piece of arithmetic, so only a part of it hides.
- A pipeline of p stages takes p - 1 turns to fill and drain. That is the bubble (Narayanan et al., SC 2021). The wait
  for the longest stage, when the layers do not divide evenly, is counted with it.
- All GPUs meet once a step, and wait for the slowest (`stragglers.py`).
- Faults and the transport act through `_fault_effects.py`. A timeout is never hidden.

Assumed: tuned software, and hidden communication that does not slow the arithmetic. Left out: schedules that fill the
bubble, experts that get more than their share of tokens, failures and checkpoints. docs/accuracy.md compares the model
with measured steps.
"""

import warnings
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from aifabric_widgets import _checks, catalog, units
from aifabric_widgets.models import _limits, _placement, _ranges
from aifabric_widgets.models.cluster import Cluster
from aifabric_widgets.models.communication.fault import Fault
from aifabric_widgets.models.fabric import Fabric
from aifabric_widgets.models.job import Job
from aifabric_widgets.models.penalty import Penalty
from aifabric_widgets.models.training import (
    _compute,
    _exchange_times,
    _fault_effects,
    _memory,
    _overlap,
    _remarks,
    _work,
    stragglers,
)
from aifabric_widgets.models.training._factors import FACTORS
from aifabric_widgets.models.transport import _rules

__all__ = ["PARTS", "Rent", "Step", "predict", "rent"]

PARTS = _overlap.PARTS

_HEALTHY = Penalty()


@dataclass(frozen=True, kw_only=True)
class Step:
    """The time of one training step, divided by cause."""

    job: Job
    cluster: Cluster
    fabric: Fabric | None
    faults: tuple[Fault, ...]
    overlap: bool
    jitter: float
    storage_gbps: float | None
    token_bytes: float
    parts_s: Mapping[str, float]
    """For each of `PARTS`, what it adds to the step."""
    hidden_s: Mapping[str, float]
    """For each of `PARTS`, what goes on behind other work and adds nothing."""
    memory: _memory.Memory
    """A job that does not fit is still timed."""
    exchanges: tuple[_exchange_times.Timed, ...] = field(repr=False)
    warnings: tuple[str, ...] = field(default=(), repr=False)
    """Choices that cannot be bought together, and what was timed in their place."""

    @property
    def notes(self) -> tuple[str, ...]:
        """Why this time may surprise, and whether real runs have checked it, in words."""
        return (
            *_remarks.on_congestion(self.exchanges, self.fabric),
            *_remarks.on_experts(self.parts_s),
            *self.unchecked,
        )

    @property
    def unchecked(self) -> tuple[str, ...]:
        """The ways in which this step is unlike every measured one, in words."""
        is_troubled = bool(self.faults) or _remarks.is_congested(self.exchanges)
        troubles = [_ranges.not_checked("against measured steps with a fault or a congested fabric")]
        return (*_ranges.unchecked("steps", self.cluster), *(troubles if is_troubled else ()))

    @property
    def time_s(self) -> float:
        return sum(self.parts_s.values())

    @property
    def range_s(self) -> tuple[float, float]:
        """Where four real runs in five would fall, judging by the model's errors on like runs that it had not seen."""
        return _ranges.of_step(self.time_s, _compute.terms(self.job, self.cluster.gpu).arithmetic_s)

    @property
    def busy_share(self) -> float:
        """The share of the step in which a GPU computes."""
        return self.parts_s["compute"] / self.time_s

    @property
    def flops_per_s(self) -> float:
        """Useful ones, for each GPU."""
        return _work.useful_flops(self.job) * self.job.batch_tokens / self.job.gpus / self.time_s

    @property
    def mfu(self) -> float:
        """Model FLOPs utilization: `flops_per_s` as a share of the GPU's peak."""
        return self.flops_per_s / catalog.gpu(self.cluster.gpu).flops_per_s

    def training_s(self, tokens: float) -> float:
        """How long that many tokens take, if nothing ever fails."""
        return _checks.number("tokens", tokens, 1, 1e18) / self.job.batch_tokens * self.time_s


@dataclass(frozen=True, kw_only=True)
class Rent:
    """What a whole job costs on rented GPUs."""

    step: Step
    time_s: float
    gpu_hour_usd: float

    @property
    def cost_usd(self) -> float:
        return self.step.job.gpus * self.time_s / 3600 * self.gpu_hour_usd

    @property
    def idle_usd(self) -> float:
        """The part of the cost that pays for GPUs that are not computing."""
        return self.cost_usd * (1 - self.step.busy_share)


def predict(
    job: Job,
    cluster: Cluster,
    fabric: Fabric | None = None,
    *,
    faults: Fault | Sequence[Fault] = (),
    penalty: Penalty = _HEALTHY,
    overlap: bool = True,
    jitter: float = 0,
    storage_gbps: float | None = None,
    token_bytes: float = 4,
    seed: int = 0,
    congestion: bool = True,
) -> Step:
    """One step of a job, on a cluster that it fills exactly. With no `fabric`, the NICs share one huge switch.

    >>> step = predict(Job("Llama 3 70B", tensor=8, pipeline=4, data=8), Cluster(nodes=32), Fabric())
    >>> round(step.time_s, 1), round(step.busy_share, 2), step.memory.fits
    (17.2, 0.87, True)

    `penalty` slows all that crosses the network, as in `collectives.predict`. `jitter` is the standard deviation of a
    GPU's computing time, over its mean. `storage_gbps` feeds the whole cluster with `token_bytes` for each token, and
    is no limit if left out. `seed` changes the switches' hash. Without `congestion`, the fabric keeps its transport
    but is one huge switch, so no link between switches ever fills.

    Spraying or SHARP on a transport that lacks it gets a `UserWarning`. A `Design` refuses the same.
    """
    job, cluster = _checks.instance("job", job, Job), _checks.instance("cluster", cluster, Cluster)
    _placement.check_filled(job, cluster)
    fabric = None if fabric is None else _checks.instance("fabric", fabric, Fabric)
    faults, overlap = _checks.listed("faults", faults, Fault), _checks.flag("overlap", overlap)
    jitter = _checks.number("jitter", jitter, 0, _limits.JITTER)
    load_s = _load_s(job, storage_gbps, token_bytes)
    effects = _fault_effects.of(cluster, fabric, faults, _checks.instance("penalty", penalty, Penalty))
    seed = _limits.seed(seed)
    routed_on = fabric if _checks.flag("congestion", congestion) else None
    clashes = tuple(f"{each.refusal} {each.timed_as}" for each in _rules.clashes(cluster, fabric)) if fabric else ()
    for clash in clashes:
        warnings.warn(clash, stacklevel=2)
    able = _rules.OF[fabric.transport].able(cluster) if fabric else cluster
    exchanges = _exchange_times.timed(job, able, routed_on, effects.penalty, effects.dead_spines, seed)

    compute_s = _compute.time_s(job, cluster.gpu)
    slowest = stragglers.barrier(job.gpus, 1, jitter, straggler_s=effects.straggler_slowdown).mean_step_s
    waits_s = {"stragglers": max(slowest - 1, 0) * compute_s, "timeouts": effects.timeouts_s(job, exchanges)}
    parts_s, hidden_s = _overlap.split_s(job, exchanges, overlap, FACTORS, compute=compute_s, storage=load_s, **waits_s)
    return Step(
        job=job,
        cluster=cluster,
        fabric=fabric,
        faults=faults,
        overlap=overlap,
        jitter=jitter,
        storage_gbps=storage_gbps,
        token_bytes=token_bytes,
        parts_s=parts_s,
        hidden_s=hidden_s,
        memory=_memory.needed(job, cluster.gpu),
        exchanges=exchanges,
        warnings=clashes,
    )


def rent(step: Step, tokens: float, gpu_hour_usd: float = 3) -> Rent:
    """A whole job on rented GPUs, if nothing fails. The price is an assumption."""
    return Rent(
        step=step,
        time_s=_checks.instance("step", step, Step).training_s(tokens),
        gpu_hour_usd=_checks.number("gpu_hour_usd", gpu_hour_usd, 0, 1e6),
    )


def _load_s(job: Job, storage_gbps: float | None, token_bytes: float) -> float:
    batch_bytes = job.batch_tokens * _checks.number("token_bytes", token_bytes, 1, 1e9)
    if storage_gbps is None:
        return 0.0
    return batch_bytes / units.bytes_per_s(_checks.number("storage_gbps", storage_gbps, 0.001, 1e9))
