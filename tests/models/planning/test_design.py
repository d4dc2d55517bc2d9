from dataclasses import replace
from itertools import permutations

import pytest

from aifabric_widgets import catalog
from aifabric_widgets.models import (
    Cluster,
    Design,
    Fabric,
    Fault,
    Job,
    blame,
    design,
    frontier,
    step,
)
from aifabric_widgets.models.planning.design import Floor, Prices, Running, evaluate
from tests.support import assert_refused_by_name, every_argument

JOB = Job("Llama 3 70B", tensor=8, pipeline=2, data=16, batch_sequences=64)
DESIGN = Design(job=JOB, cluster=Cluster(nodes=32), fabric=Fabric("top_of_rack"))


@pytest.mark.parametrize("gpu", catalog.gpus())
def test_no_design_beats_its_gpus_arithmetic_or_forgets_a_part(gpu):
    cluster = Cluster(gpu, nodes=256 // catalog.gpu(gpu).gpus_per_node)
    result = evaluate(replace(DESIGN, cluster=cluster, prices=Prices(gpu_usd=1000)))
    # Six operations for each parameter and token, and Llama 3 70B has 69.5 billion that are multiplied.
    assert result.training_s > 6 * 69.5e9 * 1e12 / (256 * catalog.gpu(gpu).flops_per_s)
    counts = {line.group: sum(each.count for each in result.bill if each.group == line.group) for line in result.bill}
    assert (counts["servers"], counts["nics"]) == (cluster.nodes, 256)
    assert result.cost_usd - result.network_usd == pytest.approx(256_000)


def test_a_small_bill_worked_by_hand():
    """Two servers, sixteen NICs and one 64-port switch: with cables at no cost, 16 × 30,000 + 16 × 1,000 + 64 × 500."""
    prices = Prices(gpu_usd=30_000, nic_usd=1000, port_usd=500, copper_factor=0, optics_factor=0)
    result = evaluate(Design(job=Job("Llama 3 8B", data=16), cluster=Cluster(nodes=2), prices=prices))
    assert (result.cost_usd, result.network_usd) == pytest.approx((528_000, 48_000), rel=0.005)


@pytest.mark.parametrize(
    ("change", "figure"),
    [
        ({"prices": Prices(port_usd=2000)}, "cost_usd"),
        ({"prices": Prices(copper_factor=1.2)}, "cost_usd"),
        ({"prices": Prices(optics_factor=0.01)}, "power_w"),
        ({"floor": Floor(servers_per_rack=1)}, "cost_usd"),
        ({"fabric": Fabric("top_of_rack", transport="infiniband")}, "cost_usd"),
        ({"fabric": Fabric("top_of_rack", transport="tcp")}, "training_s"),
        ({"fabric": Fabric("top_of_rack", oversubscription=7)}, "training_s"),
        ({"cluster": Cluster(nodes=32, nics_per_node=1)}, "training_s"),
        ({"running": Running(overlap=False)}, "training_s"),
        ({"running": Running(jitter=0.01)}, "training_s"),
        ({"running": Running(storage_gbps=0.1, token_bytes=600)}, "training_s"),
        ({"running": Running(interval_s=60)}, "training_s"),
        ({"running": Running(gpu_mtbf_s=1e6)}, "training_s"),
    ],
)
def test_a_dearer_or_worse_choice_shows_as_dollars_watts_or_days(change, figure):
    assert getattr(evaluate(replace(DESIGN, **change)), figure) > getattr(evaluate(DESIGN), figure)


def test_shares_are_the_average_over_every_order_and_add_up():
    faults = (Fault("straggler"), Fault("slow_port"), Fault("mispaired_nic"), Fault("dead_spine"))
    added_s = dict.fromkeys(faults, 0)
    for order in permutations(faults):
        times_s = [evaluate(replace(DESIGN, faults=order[:count])).step.time_s for count in range(5)]
        for each, before, after in zip(order, times_s, times_s[1:], strict=False):
            added_s[each] += (after - before) / 24
    result = blame.apportion(replace(DESIGN, faults=faults))
    assert {each.fault: each.share_s for each in result.shares} == pytest.approx(added_s)
    assert sum(added_s.values()) == pytest.approx(result.faulty.step.time_s - result.healthy.step.time_s)
    assert result.shares[1].alone_s > 0 == result.shares[1].repair_s


def test_the_frontier_is_exactly_what_nothing_beats():
    told = []
    found = frontier.search(DESIGN, lambda done, total: told.append((done, total)))
    assert len(found.points) >= 1000 and told[-1] == (len(found.points) + found.passed_over,) * 2
    places = {(each.cost_usd, each.training_s) for each in found.points}
    unbeaten = [a for a in places if not any(b != a and b[0] <= a[0] and b[1] <= a[1] for b in places)]
    assert [(each.cost_usd, each.training_s) for each in found.frontier] == sorted(unbeaten)
    for point in found.frontier:
        again = evaluate(point.design)
        assert (again.cost_usd, again.training_s, again.step.memory.fits) == (point.cost_usd, point.training_s, True)


def test_advice_passes_over_what_cannot_be_built_and_prefers_work_for_each_dollar():
    advice = frontier.advise(replace(DESIGN, job=replace(JOB, batch_sequences=16)))
    assert "Twice the servers" not in [each.name for each in advice.upgrades]
    assert advice.best is min(advice.upgrades, key=lambda each: each.point.cost_usd * each.point.training_s)


@every_argument(
    [
        (design.Design, {"job": JOB, "cluster": DESIGN.cluster, "tokens": 1e9, "floor": Floor(), "prices": Prices()}),
        (Floor, {"servers_per_rack": 2, "racks_per_row": 8, "priority": "power", "ports": "linear"}),
        (Running, {"overlap": True, "jitter": 0.1, "token_bytes": 4, "seed": 1, "restart_s": 60}),
        (Prices, {"gpu_usd": 1, "optics_factor": 2}),
        (evaluate, {"design": DESIGN}),
        (blame.apportion, {"design": DESIGN}),
        (frontier.advise, {"design": DESIGN}),
        (step.rent, {"step": evaluate(DESIGN).step, "tokens": 1e9, "gpu_hour_usd": 2}),
    ]
)
def test_bad_arguments_are_refused_by_name(function, good, name):
    may_be_zero = ("jitter", "seed", "restart_s", "gpu_usd", "optics_factor", "gpu_hour_usd")
    assert_refused_by_name(function, good, name, may_be_zero)
