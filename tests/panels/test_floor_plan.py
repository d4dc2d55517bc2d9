"""What is written beside the floor must be enough, and right, to cable from."""

from collections import Counter

import pytest

from aifabric_widgets import panels
from aifabric_widgets.models import Cluster, Fabric, floor
from aifabric_widgets.models.fabric import WIRINGS
from aifabric_widgets.panels._interconnect_selection import floor_lists


@pytest.mark.parametrize("wiring", WIRINGS)
def test_every_rack_lists_exactly_its_cables(wiring):
    plan = floor.plan(Cluster(nodes=24), Fabric(wiring, radix=16), servers_per_rack=2, racks_per_row=5)
    for rack in range(plan.racks):
        cables, listed = plan.cables(plan._hall.name(rack)), Counter()
        for count, line, _ in floor_lists.pulls(plan, rack):
            listed[line.length_m, line.medium.name] += count
        assert listed == Counter((cable.length_m, cable.medium) for cable in cables)
        total_m = float(floor_lists.working(plan, rack).split()[-2])
        assert total_m == pytest.approx(max(cable.run_m for cable in cables), abs=0.016)


def test_a_rack_of_leaves_names_the_racks_at_the_other_ends():
    plan = floor.plan(Cluster(nodes=128), Fabric())
    assert [(count, line.length_m, ends) for count, line, ends in floor_lists.pulls(plan, 4)] == [
        (32, 4, "from A04, A06"),
        (96, 5, "from A02–04, A06–08"),
        (128, 7, "from A01–03, A07–09"),
        (256, 10, "uplinks to C01"),
    ]


def test_the_slider_reaches_every_rack_and_no_more():
    panel = panels.floor_plan(gpus=4096, servers_per_rack=1, rack=400)
    for name, value in (("rack", 400), ("wiring", "rail_only"), ("gpus", 256), ("racks_per_row", 4)):
        panel.controls[name].value = value
        assert panel.error is None and panel.controls["rack"].max == panel.result.racks
    panel.close()
