"""The bill counts cables in groups. These tests count them again, one link at a time."""

import re
from collections import Counter

import networkx as nx
import pytest
from hypothesis import given, reject, settings
from hypothesis import strategies as st

from aifabric_widgets._checks import InputError
from aifabric_widgets.models import Cluster, Fabric, floor, graphs, rail_cost, wiring
from aifabric_widgets.models.fabric import WIRINGS
from tests.support import assert_refused_by_name, every_argument

KINDS = ["server", "leaf", "spine"]


@st.composite
def plans(draw):
    cluster = Cluster(nodes=draw(st.integers(1, 40)), nics_per_node=draw(st.sampled_from([1, 2, 8])))
    fabric = Fabric(
        draw(st.sampled_from(WIRINGS)),
        radix=draw(st.sampled_from([4, 6, 8, 12, 16, 64])),
        oversubscription=draw(st.sampled_from([1, 3])),
        core_oversubscription=draw(st.sampled_from([1, 2])),
        spines=draw(st.sampled_from([None, None, None, 2])),
    )
    try:
        wiring.build(cluster, fabric)
    except InputError:
        reject()
    return floor.plan(
        cluster,
        fabric,
        servers_per_rack=draw(st.sampled_from([1, 3, 4, 18])),
        racks_per_row=draw(st.integers(1, 12)),
        slack_m=draw(st.sampled_from([0, 0.5, 20])),
    )


def every_cable(plan):
    racks = map(plan._hall.name, range(plan.racks))
    return [cable for rack in racks for cable in plan.cables(rack) if cable.start_rack == rack]


@settings(derandomize=True, deadline=None, max_examples=80)
@given(plans())
def test_the_bill_has_one_cable_for_each_link_and_each_reaches(plan):
    cables, lines = every_cable(plan), plan.lines[1:]
    assert plan.cable_count == len(cables) == plan.network.link_count
    one_by_one = Counter((KINDS.index(cable.start.split()[0]), cable.length_m, cable.medium) for cable in cables)
    assert one_by_one == {(line.tier, line.length_m, line.medium.name): line.count for line in lines}
    assert all(plan.slack_m <= cable.run_m <= cable.length_m for cable in cables)
    assert all(line.length_m <= line.medium.reach_m for line in lines)

    ports = [end for cable in cables for end in (cable.start, cable.end)]
    assert len(set(ports)) == len(ports)
    on_switches = [int(port.split()[-1]) for port in ports if not port.startswith("server")]
    assert min(on_switches) >= 1 and max(on_switches) <= plan.network.part.radix
    assert len(set(zip(plan._hall.row, plan._hall.along_m, strict=True))) == plan.racks


@pytest.mark.parametrize("name", WIRINGS)
def test_cabling_from_the_labels_builds_the_fabric(name):
    plan = floor.plan(Cluster(nodes=40, nics_per_node=2), Fabric(name, radix=8))

    def box(label):
        kind, number, nic = re.match(r"(\w+) (\d+)(?: NIC (\d+))?", label).groups()
        return ("nic", 2 * int(number) + int(nic)) if kind == "server" else (kind, int(number))

    built = Counter(frozenset((box(cable.start), box(cable.end))) for cable in every_cable(plan))
    assert built == {frozenset(ends): links for *ends, links in graphs.as_graph(plan.network).edges(data="links")}


def test_runs_are_the_shortest_ways_along_the_trays():
    plan = floor.plan(Cluster(nodes=48), Fabric(radix=16), servers_per_rack=2, racks_per_row=5, slack_m=1)
    hall, trays = plan._hall, nx.Graph()
    for row in range(hall.row.max() + 1):
        trays.add_edge((row, 0), (row + 1, 0), metres=2.4)
        stops = sorted([0, *hall.along_m[hall.row == row]])
        for left, right in nx.utils.pairwise(stops):
            trays.add_edge((row, left), (row, right), metres=right - left)
    tray_m = dict(nx.all_pairs_dijkstra_path_length(trays, weight="metres"))
    for cable in every_cable(plan):
        start, end = hall.find(cable.start_rack), hall.find(cable.end_rack)
        kind, number = cable.start.split()[:2]
        height_m = 0.28 + 0.36 * (int(number) % 2) if kind == "server" else hall.switch_port_m[start]
        along_m = tray_m[hall.row[start], hall.along_m[start]][hall.row[end], hall.along_m[end]]
        assert cable.run_m == pytest.approx(2.6 - height_m + along_m + 2.6 - hall.switch_port_m[end] + 1)


def test_totals_are_the_sums_of_their_lines_at_the_prices_given():
    prices = {"DAC": 10, "ACC": 20, "AEC": 30, "AOC": 40}
    plan = floor.plan(Cluster(nodes=128), Fabric("top_of_rack"), prices_usd=prices, port_usd=100)
    sold = {line.medium.name: line.medium for line in plan.lines[1:]}
    cables = every_cable(plan)
    cables_usd = sum(2 * prices[cable.medium] + cable.length_m * sold[cable.medium].usd_per_m for cable in cables)
    assert plan.cable_cost_usd == pytest.approx(cables_usd)
    assert plan.cost_usd == pytest.approx(cables_usd + 48 * 64 * 100)
    assert plan.cost_usd == pytest.approx(sum(line.cost_usd for line in plan.lines))
    # Two ends, each with half of a plug's lanes.
    assert plan.cable_power_w == pytest.approx(sum(sold[cable.medium].plug_w for cable in cables))
    assert plan.power_w == pytest.approx(plan.cable_power_w + plan.lines[0].power_w)
    kg = sum(cable.length_m * (0.009 if cable.medium == "AOC" else 0.045) for cable in cables)
    assert plan.cable_weight_kg == pytest.approx(kg)


def test_switches_cost_what_they_do_in_lesson_07():
    bill = rail_cost.compare(4096, 64, 8, transceiver_usd=0.001, transceiver_w=0.001).rail_optimized
    switches = floor.plan(Cluster(nodes=512), Fabric()).lines[0]
    assert (switches.cost_usd, switches.power_w) == pytest.approx((bill.cost_usd, bill.power_w), rel=1e-4)


@pytest.mark.parametrize("name", WIRINGS)
def test_131072_gpus_are_counted_in_groups(name):
    plan = floor.plan(Cluster(nodes=16384), Fabric(name, radix=128))
    assert plan.cable_count == plan.network.link_count >= 8 * plan._bundles.count.size
    assert "links" not in vars(plan.network)


@pytest.mark.parametrize(("gpu", "servers", "lane_gbps"), [("A100", 4, 50), ("GB200", 18, 100), ("B300", 4, 200)])
def test_what_is_left_out_suits_the_hardware(gpu, servers, lane_gbps):
    plan = floor.plan(Cluster(gpu, nodes=144), Fabric())
    assert (plan.servers_per_rack, plan.lane_gbps) == (servers, lane_gbps)


def test_a_split_port_keeps_its_lanes():
    rates = [floor.plan(Cluster(nodes=8), Fabric("multi_plane", planes=n)).lane_gbps for n in (1, 2, 4, 8)]
    assert rates == [100, 100, 100, 50]


GOOD = {"cluster": Cluster(nodes=16), "fabric": Fabric(), "servers_per_rack": 2, "racks_per_row": 4, "slack_m": 1}
GOOD |= {"lane_gbps": 100, "priority": "power", "ports": "linear", "prices_usd": {}, "port_usd": 1}


@every_argument([(floor.plan, GOOD), (floor.plan(**GOOD).cables, {"rack": " a1 "})])
def test_a_bad_value_is_refused_by_name(function, good, name):
    assert_refused_by_name(function, good, name, may_be_zero={"slack_m", "port_usd"})


@pytest.mark.parametrize(
    ("cluster", "choices", "words"),
    [
        (Cluster(nodes=8192), {"servers_per_rack": 1, "racks_per_row": 1}, "Make it squarer"),
        (Cluster(nodes=8192), {"racks_per_row": 2, "ports": "co_packaged"}, "reaches only 500 m"),
        (Cluster("A100", nodes=8), {"ports": "co_packaged"}, "not sold at 50G"),
        (Cluster(nodes=8, nic_gbps=10), {}, "nic_gbps"),
        (Cluster(nodes=8, nic_gbps=300), {}, "cables are sold .25, 50.*not 300"),
    ],
)
def test_a_floor_that_cannot_be_cabled_is_explained(cluster, choices, words):
    with pytest.raises(InputError, match=words):
        floor.plan(cluster, Fabric(), **choices)
