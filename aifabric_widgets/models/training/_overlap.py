"""Which of a step's waits hide behind computing. The head of `step.py` states the rules."""

from collections.abc import Mapping, Sequence

from aifabric_widgets.models.communication import traffic
from aifabric_widgets.models.job import Job
from aifabric_widgets.models.training import _exchange_times, _memory, _work
from aifabric_widgets.models.training._factors import Factors

PARTS = ("compute", *traffic.KINDS, "bubble", "stragglers", "timeouts", "storage")


def split_s(
    job: Job, exchanges: Sequence[_exchange_times.Timed], overlap: bool, factors: Factors, **known_s: float
) -> tuple[dict[str, float], dict[str, float]]:
    """What each part adds to the step, and what of it is hidden."""
    whole_s = dict.fromkeys(PARTS, 0.0) | known_s
    for each in exchanges:
        whole_s[each.kind] += each.time_s
    parts_s = dict(whole_s)
    if overlap:
        hideable_s = {part: whole_s[part] for part in _hideable(job)}
        covered = min(whole_s["compute"] / (sum(hideable_s.values()) or 1), 1)
        parts_s |= {part: time_s * (1 - factors.hidden * covered) for part, time_s in hideable_s.items()}

    parts_s["bubble"], whole_s["bubble"] = _bubble_s(job, parts_s), _bubble_s(job, whole_s)
    if overlap:
        layers_s = _layers_s(parts_s)
        parts_s["pipeline"] = max(whole_s["pipeline"] - layers_s, 0.0)
        parts_s["data"] = _gradients_left_s(job, whole_s["data"], layers_s)
        parts_s["storage"] = max(whole_s["storage"] - sum(parts_s[part] for part in PARTS if part != "storage"), 0.0)
    return parts_s, {part: whole_s[part] - parts_s[part] for part in PARTS}


def _layers_s(parts_s: Mapping[str, float]) -> float:
    return sum(parts_s[part] for part in ("compute", "tensor", "context", "expert"))


def _bubble_s(job: Job, parts_s: Mapping[str, float]) -> float:
    layers_s = _layers_s(parts_s)
    uneven_s = layers_s * (_memory.stage_layers(job) * job.pipeline / job.shape.layers - 1)
    turns = (job.pipeline - 1) / (job.interleave * job.microbatches)
    return uneven_s + turns * (layers_s + uneven_s + parts_s["pipeline"])


def _hideable(job: Job) -> list[str]:
    """A product can start on the slices that have arrived. Tokens travel while another microbatch is computed."""
    can_hide = {"tensor": job.sequence_parallel, "context": True, "expert": job.microbatches > 1}
    return [part for part, can in can_hide.items() if can]


def _gradients_left_s(job: Job, sending_s: float, layers_s: float) -> float:
    """Nothing can leave until one layer is done, and what the last layer sends has nothing to hide behind."""
    layers = _memory.stage_layers(job)
    cover_s = _cover_s(job, layers_s)
    return max(sending_s - cover_s * (1 - 1 / layers), sending_s / layers)


def _cover_s(job: Job, layers_s: float) -> float:
    """The work during which gradients, and any sharded weights, can travel."""
    if job._gathers_each_microbatch:
        return layers_s
    # An interleaved stage finishes each run of layers for several microbatches before it starts on the next run.
    microbatches = (1 + (job.interleave - 1) * min(job.microbatches, job.pipeline)) / job.interleave
    return layers_s * microbatches / job.microbatches * (1 if job.sharded else _work.backward_share(job))
