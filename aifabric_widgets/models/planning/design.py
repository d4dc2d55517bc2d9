"""A whole cluster on paper, and what it would cost and achieve.

    days = tokens / tokens a step x time of a step / useful share

The step comes from `step.py`, the share that failures and checkpoints leave from `checkpoints.py`, the switches and
cables from `floor.py`, and the servers from `_bill.py`.

Assumptions: the job has the cluster to itself, and its faults last for the whole run. Every price is assumed. The cost
is that of buying servers and the back end, and the power is theirs at full load. Left out: storage, the front end,
the building and its cooling, electricity, spares and staff.
"""

import math
from dataclasses import dataclass, field, fields

from aifabric_widgets import _checks, units
from aifabric_widgets.models import _limits
from aifabric_widgets.models.cabling import _on_sale, floor
from aifabric_widgets.models.cluster import Cluster
from aifabric_widgets.models.communication.fault import Fault
from aifabric_widgets.models.fabric import Fabric
from aifabric_widgets.models.job import Job
from aifabric_widgets.models.planning import _bill, _slips
from aifabric_widgets.models.training import checkpoints, step
from aifabric_widgets.models.training.step import Step
from aifabric_widgets.models.transport import _rules

__all__ = ["Design", "Evaluation", "Floor", "Prices", "Running", "evaluate"]

_MAX_FAULTS = 8
_LEAST_USEFUL_SHARE = 1e-6


@dataclass(frozen=True, kw_only=True)
class Floor:
    """How the servers stand in the hall, and how cables are chosen.

    As in `floor.plan`.
    """

    servers_per_rack: int | None = None
    racks_per_row: int | None = None
    priority: str = "cost"
    ports: str = "standard"

    def __post_init__(self) -> None:
        for name, most in {"servers_per_rack": _limits.SERVERS_PER_RACK, "racks_per_row": 1024}.items():
            if getattr(self, name) is not None:
                _checks.settle(self, **{name: _checks.count(name, getattr(self, name), 1, most)})
        _checks.settle(
            self,
            priority=_checks.choice("priority", self.priority, _on_sale.MEASURES),
            ports=_checks.choice("ports", self.ports, _on_sale.PORTS),
        )


@dataclass(frozen=True, kw_only=True)
class Running:
    """How the job is run from day to day.

    The first five are as in `step.predict`, and the rest as in `checkpoints.run`.
    """

    overlap: bool = True
    jitter: float = 0
    storage_gbps: float | None = None
    token_bytes: float = 4
    seed: int = 0
    interval_s: float | None = None
    save_s: float | None = None
    restart_s: float | None = None
    gpu_mtbf_s: float | None = None

    def __post_init__(self) -> None:
        _checks.settle(
            self,
            overlap=_checks.flag("overlap", self.overlap),
            jitter=_checks.number("jitter", self.jitter, 0, _limits.JITTER),
            token_bytes=_checks.number("token_bytes", self.token_bytes, 1, 1e9),
            seed=_limits.seed(self.seed),
        )
        _settle_numbers(self, ("storage_gbps", "interval_s", "save_s", "restart_s", "gpu_mtbf_s"), 1e12)


@dataclass(frozen=True, kw_only=True)
class Prices:
    """The prices to use in place of the assumed ones.

    `gpu_usd` includes a GPU's share of its server. `nic_usd` and `port_usd` are for 400G, and scale with speed.

    The two factors multiply the assumed prices of plugs and transceivers.
    """

    gpu_usd: float | None = None
    nic_usd: float | None = None
    port_usd: float | None = None
    copper_factor: float | None = None
    optics_factor: float | None = None

    def __post_init__(self) -> None:
        for each in fields(self):
            _settle_numbers(self, (each.name,), 1e6 if each.name.endswith("_usd") else 100)


@dataclass(frozen=True, kw_only=True)
class Design:
    """A job, and the cluster, fabric, floor and prices that it would run on.

    `tokens` is how many the job trains on in all.
    """

    name: str = "Untitled"
    job: Job
    tokens: float = 1e12
    cluster: Cluster
    fabric: Fabric = field(default_factory=Fabric)
    floor: Floor = field(default_factory=Floor)
    running: Running = field(default_factory=Running)
    prices: Prices = field(default_factory=Prices)
    faults: tuple[Fault, ...] = ()

    def __post_init__(self) -> None:
        parts = {"job": Job, "cluster": Cluster, "fabric": Fabric, "floor": Floor, "running": Running, "prices": Prices}
        for name, kind in parts.items():
            _checks.instance(name, getattr(self, name), kind)
        tokens, faults = _checks.number("tokens", self.tokens, 1, 1e18), _checks.listed("faults", self.faults, Fault)
        _checks.settle(self, name=_checks.title("name", self.name), tokens=tokens, faults=faults)
        _checks.count("The number of faults", len(faults), 0, _MAX_FAULTS)
        for clash in _rules.clashes(self.cluster, self.fabric):
            raise clash.refusal


@dataclass(frozen=True, kw_only=True)
class Evaluation:
    """What a design would achieve, and what it would cost."""

    design: Design
    step: Step = field(repr=False)
    run: checkpoints.Run = field(repr=False)
    plan: floor.Plan = field(repr=False)
    bill: tuple[floor.Line, ...] = field(repr=False)

    @property
    def training_s(self) -> float:
        """On the clock, with failures and checkpoints."""
        return self.step.training_s(self.design.tokens) / self.run.useful_share

    @property
    def training_range_s(self) -> tuple[float, float]:
        """`training_s`, at each end of the step's `range_s`."""
        low, high = (self.training_s * step_s / self.step.time_s for step_s in self.step.range_s)
        return low, high

    @property
    def cost_usd(self) -> float:
        return sum(item.cost_usd for item in self.bill)

    @property
    def network_usd(self) -> float:
        """NICs, switches and cables."""
        return sum(item.cost_usd for item in self.bill if item.group != "servers")

    @property
    def power_w(self) -> float:
        return sum(item.power_w for item in self.bill)

    @property
    def warnings(self) -> tuple[str, ...]:
        """Values that are allowed, but that look like slips."""
        return tuple(_slips.likely(self))


def evaluate(design: Design, *, congestion: bool = True) -> Evaluation:
    """A job that does not fit in memory is still timed: look at `step.memory.fits`.

    >>> job = Job("Llama 3 70B", tensor=8, pipeline=4, data=8)
    >>> result = evaluate(Design(job=job, cluster=Cluster("H100", nodes=32)))
    >>> round(result.training_s / 86_400), result.plan.network.switches
    (48, 12)

    Without `congestion`, no link between switches ever fills.
    """
    design = _checks.instance("design", design, Design)
    plan = _bill.plan(design.cluster, design.fabric, design.floor, design.prices)
    return Evaluation(
        design=design,
        step=_step(design, congestion),
        run=_run(design),
        plan=plan,
        bill=_bill.lines(plan, design.prices),
    )


def _step(design: Design, congestion: bool) -> Step:
    running = design.running
    return step.predict(
        design.job,
        design.cluster,
        design.fabric,
        faults=design.faults,
        overlap=running.overlap,
        jitter=running.jitter,
        storage_gbps=running.storage_gbps,
        token_bytes=running.token_bytes,
        seed=running.seed,
        congestion=congestion,
    )


def _run(design: Design) -> checkpoints.Run:
    names = ("interval_s", "save_s", "restart_s", "gpu_mtbf_s")
    given = {name: value for name in names if (value := getattr(design.running, name)) is not None}
    run = checkpoints.run(design.job.gpus, **given)
    if not math.isfinite(run.useful_share) or run.useful_share < _LEAST_USEFUL_SHARE:
        raise _checks.InputError(
            f"This job fails every {units.format_time(run.mtbf_s)}, and would hardly ever finish a checkpoint. "
            "Shorten interval_s, save_s or restart_s."
        )
    return run


def _settle_numbers(record: object, names: tuple[str, ...], most: float) -> None:
    for name in names:
        if getattr(record, name) is not None:
            _checks.settle(record, **{name: _checks.number(name, getattr(record, name), 0, most)})
