"""What a transport and some faults do to a training step.

Most faults end in a `Penalty` (`fault.py`). Three need to know more than a collective does:

- A dead spine is taken out of the fabric, and the job's flows are routed round it.
- A straggler slows the computing.
- Lost packets are repaired in the transport's way. One that is the last of its connection waits for a timer
  (`recovery.py`), and holds up its copy of the model. The step waits for the copy that was held up most often.

Assumptions: a GPU has one last packet in each collective, which is the fewest possible. Transports differ as in
`transport/_rules.py`. TCP has the cores that `host_path.compare` assumes. Congestion control is perfect, unless a
penalty says not.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from aifabric_widgets import _checks
from aifabric_widgets.models.cluster import Cluster
from aifabric_widgets.models.communication import _fault_costs
from aifabric_widgets.models.communication.fault import Fault
from aifabric_widgets.models.fabric import Fabric
from aifabric_widgets.models.host import _server_data, host_path
from aifabric_widgets.models.job import Job
from aifabric_widgets.models.penalty import Penalty
from aifabric_widgets.models.training import _exchange_times
from aifabric_widgets.models.transport import _rules, recovery

# With this many timeouts in a step, the unluckiest copy is within a few percent of the average.
_MANY_TIMEOUTS = 10_000


@dataclass(frozen=True, kw_only=True)
class _Loss:
    network: recovery.LossyNetwork
    scheme: str

    def timeouts_s(self, job: Job, exchanges: Sequence[_exchange_times.Timed]) -> float:
        """What one step loses, on average, to last packets that are lost and wait for a timer."""
        chance_among_all = self.network.timeout_chance("all_reduce")
        if not chance_among_all:
            return 0.0
        timer_s = self.network.penalty(self.scheme, "all_reduce").stall_s / chance_among_all
        crossing = [each for each in exchanges if each.link == "network"]

        # All the copies of the model exchange gradients together, so a timeout there holds up every one of them.
        gradient_calls = sum(each.calls for each in crossing if each.kind == "data")
        shared_timeouts = gradient_calls * chance_among_all

        # Any other exchange holds up only its own copy, and the step then waits for the unluckiest copy.
        copies = job.data // job._expert_copies
        one_copy = replace(self.network, gpus=max(job.gpus // copies, 2 * _server_data.GPUS))
        own_calls = sum(each.calls for each in crossing if each.kind != "data")
        average_copy_timeouts = own_calls * one_copy.timeout_chance("all_reduce")
        unluckiest_copy_timeouts = _most_of(average_copy_timeouts, copies)

        return (shared_timeouts + unluckiest_copy_timeouts) * timer_s


@dataclass(frozen=True, kw_only=True)
class Effects:
    extra: Penalty
    transport: _rules.Rules | None
    """None if there is no fabric."""
    hosts: Penalty
    """The worst of the faults in servers."""
    goodput_share: float
    dead_spines: int
    straggler_slowdown: float
    """0 if there is no straggler."""
    losses: tuple[_Loss, ...]

    def penalty(self, fabric_share: float, crosses_spines: bool) -> Penalty:
        """A server and the uplinks are in series, so the narrower sets the pace. Resent packets use the uplinks too."""
        switches = Penalty(latency_s=self.transport.added_hop_s(crosses_spines) if self.transport else 0)
        return (
            self.extra
            + switches
            + _fault_costs.worst([self.hosts, Penalty(bandwidth_share=fabric_share * self.goodput_share)])
        )

    def timeouts_s(self, job: Job, exchanges: Sequence[_exchange_times.Timed]) -> float:
        """On average, in one step."""
        calls = sum(each.calls for each in exchanges if each.link == "network")
        stall_s = self.penalty(fabric_share=1, crosses_spines=False).stall_s
        return calls * stall_s + max((each.timeouts_s(job, exchanges) for each in self.losses), default=0)


def of(cluster: Cluster, fabric: Fabric | None, faults: Sequence[Fault], extra: Penalty) -> Effects:
    transport = fabric.transport if fabric else "roce"
    routed_round = [each for each in faults if fabric and each.kind == "dead_spine"]
    losses = [_loss(each, cluster, transport) for each in faults if each.kind == "packet_loss"]
    hosts = [_penalty(each, cluster) for each in faults if each.kind != "packet_loss" and each not in routed_round]
    if transport == "tcp":
        hosts.append(host_path.compare(_fault_costs.link_gbps(cluster)).tcp.penalty)
    return Effects(
        extra=extra,
        transport=_rules.OF[transport] if fabric else None,
        hosts=_fault_costs.worst([Penalty(), *hosts]),
        goodput_share=min((each.network.goodput_share(each.scheme) for each in losses), default=1),
        dead_spines=sum(each.count or 0 for each in routed_round),
        straggler_slowdown=max((each.slowdown or 0 for each in faults), default=0),
        losses=tuple(losses),
    )


def _penalty(broken: Fault, cluster: Cluster) -> Penalty:
    try:
        return broken.penalty(cluster)
    except _checks.InputError as mistake:
        raise _checks.InputError(f"For the fault {broken.kind}, {mistake}") from None


def _loss(lossy: Fault, cluster: Cluster, transport: str) -> _Loss:
    rules = _rules.OF[transport]
    network = replace(_fault_costs.lossy(cluster, lossy._given["loss"]), timeout_s=rules.timeout_s)
    # How an RDMA NIC goes back depends on its age, so the fault may say. The other transports have one way.
    return _Loss(network=network, scheme=lossy._given["scheme"] if rules.repair == "go_back_n" else rules.repair)


def _most_of(mean: float, counts: int) -> float:
    """The average of the largest among independent Poisson counts.

    >>> round(_most_of(2, counts=1), 6), round(_most_of(0.001, counts=10), 3)
    (2.0, 0.01)
    """
    if not 0 < mean < _MANY_TIMEOUTS:
        return mean
    count = np.arange(1, mean + 10 * math.sqrt(mean) + 30)
    chances = np.exp(np.cumsum(np.append(-mean, np.log(mean / count))))
    return float(np.sum(1 - np.minimum(np.cumsum(chances), 1) ** counts))
