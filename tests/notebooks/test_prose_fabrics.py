"""Each computed figure that lessons 06 and 07 quote, taken from the panel that a learner would be looking at."""

import numpy as np
import pytest

from aifabric_widgets import panels
from aifabric_widgets.exercises import rail_topologies
from aifabric_widgets.models import (
    Cluster,
    Fabric,
    collisions,
    dragonfly,
    loads,
    outage,
    rail_cost,
    routing,
    topology,
    wiring,
)
from aifabric_widgets.units import format_share, format_time
from tests.support import assert_quoted, result_after

LEAF_SPINE, RAILS = "06_leaf_spine_and_ecmp", "07_rail_topologies"


@pytest.fixture
def shown():
    made = {}

    def result(name, scenario=None, **values):
        panel = made.get(name) or made.setdefault(name, panels.ALL[name]())
        return result_after(panel, scenario, **values)

    yield result
    for panel in made.values():
        panel.close()


def test_switch_counts(shown):
    unit, full, next_up = (shown("switch_count", gpus=gpus) for gpus in (256, 2048, 4096))
    assert [each.part.switches * 64 / each.cluster.gpus for each in (full, next_up)] == [3, 5]
    assert max(shown("switch_count", spines=4, gpus=n).bisection_gbps for n in (768, 2048)) == unit.bisection_gbps
    assert [topology.clos_size(16 * 2048 + more, 4 * 64).tiers for more in (0, 1)] == [2, 3]
    assert dragonfly.dragonfly_size(16384, 64).switches * 64 / 16384 == 4
    with pytest.raises(ValueError, match="at most 262,656"):
        dragonfly.dragonfly_size(10**6, 64)
    paths = [routing.path(next_up, 0, target) for target in (1, 32, 4095)]
    thin, thick = topology.clos_size(3072, 64, 3), topology.clos_size(3072, 64)
    assert_quoted(
        LEAF_SPINE,
        f"2,048 GPUs need {full.switches} of them",
        f"✓ {next_up.switches}.",
        f"256 GPUs, {unit.leaves} leaves, {unit.spines} spines and {unit.part.leaf_spine_links} uplinks",
        *(f"| {path.switches} | {path.links} |" for path in paths),
        f"needs {thin.switches} switches where three tiers need {thick.switches}",
        f"1/{1 / dragonfly.dragonfly_size(33 * 512, 64).direct_share:.0f} of full rate",
    )


def test_collisions(shown):
    def slowest(**values):
        return f"| {shown('hash_collisions', '1,024 GPUs', **values).rates_gbps.min():.0f} Gb/s |"

    network = shown("hash_collisions", "1,024 GPUs").network
    shares = np.array([loads.route_pattern("random", 1, network, seed=seed).rates_gbps / 400 for seed in range(40)])
    assert 400 * shares.min(axis=1).mean() == pytest.approx(70, abs=5)
    assert all(shown("hash_collisions", seed=seed).rates_gbps.min() < 400 for seed in range(21))
    assert shown("hash_collisions", gpus=1024, pattern="next_leaf", routing="static").rates_gbps == pytest.approx(400)
    polarized = shown("hash_collisions", "Polarization")
    assert (polarized.link_bytes[polarized.network.links.tier == 2, 0] == 0).mean() == 3 / 4
    assert_quoted(
        LEAF_SPINE,
        f"only {collisions.odds(8, 8).no_collision:.2%} of the time",
        f"average flow gets {shares.mean():.0%} of full rate and the slowest {shares.min(axis=1).mean():.0%}",
        f"about {1 - collisions.odds(1024, 1024).used_share:.0%}, however large",
        f"By hash {slowest()}",
        f"each piece {slowest(queue_pairs=16)}",
        f"each destination {slowest(routing='static')}",
        f"to the emptiest path {slowest(routing='flowlet')}",
        f"by the emptiest path {slowest(routing='adaptive')}",
        f"all paths {slowest(routing='spray')}",
    )


def test_failures(shown):
    spine, link = shown("dead_spine", "One spine, static"), shown("dead_spine", "Just one link")
    assert spine.time_lost == link.time_lost == shown("dead_spine", "One spine, static", spines=16).time_lost
    assert_quoted(
        LEAF_SPINE,
        f"is {spine.capacity_lost:.1%} of the capacity",
        f"runs at {spine.after['static'].slowest_share:.0%}, and the step takes {spine.time_lost:.0%} longer",
        f"dead link, {link.capacity_lost:.1%} of the capacity",
        f"from {spine.before['ecmp'].slowest_share:.0%} of full rate to {spine.after['ecmp'].slowest_share:.0%}",
        f"would take {8 * outage.lose(spines=16, network_share=0.25).after['spray'].step:.2f} s",
    )


def test_rail_paths(shown):
    def servers_one_switch_away(scenario, **values):
        return sum(shown("rail_wiring", scenario, to_server=to, **values).switches < 3 for to in range(16))

    assert [servers_one_switch_away(each) for each in (None, "Along a rail")] == [2, 8]
    assert servers_one_switch_away("No spines, no PXN", pxn=True) == 16
    assert [shown("rail_wiring", each).switches for each in ("Across rails", "Across rails, with PXN")] == [3, 1]
    assert shown("rail_wiring", "No spines, no PXN").problem
    (switches,) = {shown("rail_wiring", each).network.switches for each in (None, "Along a rail")}
    assert_quoted(RAILS, f"the same {switches} switches", "reaches eight servers in place of two")


def test_rail_traffic(shown):
    def share(scenario=None, **values):
        return format_share(shown("rail_traffic", scenario, **values).spine_share)

    rack, rails = shown("rail_traffic"), shown("rail_traffic", "Rings on rails")
    assert shown("rail_traffic", routing="spray").time_s == pytest.approx(rails.time_s)
    assert_quoted(
        RAILS,
        f"falls from {share()} to {share('Rings on rails')}",
        f"from {format_time(rack.time_s)} to {rails.time_s * 1e3:.0f} ms",
        f"and {share('Servers in random order')} of the bytes are back",
        f"Without a relay, {share('Experts without PXN')} of",
        f"top-of-rack's {share(job='experts', pxn=False)}",
        f"With PXN it is {share('Experts without PXN', pxn=True)}",
        f"On rails, {share('Rings on rails', job='pipeline')} of the bytes",
        f"far worse, at {share(job='pipeline')}",
    )


@pytest.mark.parametrize(
    ("name", "who", "slowdown"),
    [
        ("top_of_rack", "4 servers 100%", None),
        ("rail_optimized", "32 servers 12.5%", 8 / 7),
        ("rail_only", "64 servers 12.5%", 8 / 7),
        ("multi_plane", "64 servers 6.25%", 2),
    ],
)
def test_the_table_of_dead_leaves(name, who, slowdown):
    panel = panels.rail_traffic(wiring=name, dead_leaf=True, routing="spray")
    step = panel.result
    panel.close()
    assert f"costs {who} of" in panel.readout
    assert step.problem if slowdown is None else step.time_s / step.ideal_time_s == pytest.approx(slowdown)


def test_rail_costs(shown):
    def saved(radix, domain, **prices):
        return rail_cost.compare(32768, radix, domain, **prices).cost_share

    assert shown("spine_cost", "Ordinary servers").cost_share == 0
    assert saved(256, 72) < 0
    assert 0.68 < saved(128, 256, port_usd=200, transceiver_usd=1200) < saved(128, 256, transceiver_usd=100) < 0.8
    largest = rail_cost.compare(65536, 128, 8)
    assert_quoted(
        RAILS,
        f"{saved(64, 256):.0%} from three tiers to two, {saved(256, 256):.0%} from two to one, "
        f"and {saved(128, 256):.0%} from three to one",
        f"{saved(64, 8):.0%}, {saved(128, 8):.0%} and {saved(256, 8):.0%} with 64, 128 and 256 ports",
        f"takes {largest.rail_only.switches:,} switches, where joining every GPU to every other takes "
        f"{largest.rail_optimized.switches:,}",
    )


def test_the_formula_for_shuffled_rings_is_what_routing_gives():
    names = {}
    exec(rail_topologies.shuffled_rings.solution, names)
    network = wiring.build(Cluster(nodes=512), Fabric())
    rings = [loads.route_collective("all_reduce", 1e9, network, shuffled=True, seed=seed) for seed in range(10)]
    share = np.mean([each.spine_bytes / each.network_bytes for each in rings])
    assert share == pytest.approx(names["answer"](512, 32), abs=0.01)
    assert_quoted(RAILS, f"For 512 servers that is {names['answer'](512, 32):.0%}")
