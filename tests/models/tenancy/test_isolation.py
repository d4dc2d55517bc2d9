import itertools

import pytest

from aifabric_widgets.models import isolation
from aifabric_widgets.models.tenancy.isolation import HOSTS

VRFS, RULES = ("none", "shared_services", "separate"), ("none", "deny_east_west", "only_needed")


def opened(**choices):
    return {pair for pair, why in isolation.reach(**choices).blocked_by.items() if not why}


def test_what_is_needed_written_out():
    needed = {("management", host) for host in HOSTS[1:-1]}
    for web, one, two in (HOSTS[1:4], HOSTS[4:7]):
        needed |= {("users", web), (web, one), (web, two), (one, two), (two, one), (one, "storage"), (two, "storage")}
    assert isolation.reach().needed == needed == opened(rules="only_needed")
    assert len(opened()) == 8 * 7 + 2


def test_a_defence_only_ever_closes_and_two_close_what_either_does():
    assert opened(vrfs="separate") < opened(vrfs="shared_services") < opened()
    for vrfs, rules in itertools.product(VRFS, RULES):
        assert opened(vrfs=vrfs, rules=rules) == opened(vrfs=vrfs) & opened(rules=rules)


@pytest.mark.parametrize("vrfs", VRFS[1:])
def test_vrfs_part_the_tenants_and_work_both_ways(vrfs):
    inside = {pair for pair in opened(vrfs=vrfs) if "users" not in pair}
    assert inside == {pair[::-1] for pair in inside}
    assert not [pair for pair in inside if {pair[0][0], pair[1][0]} == {"A", "B"}]


def test_the_intruder_goes_as_far_as_repeated_connections_lead():
    for vrfs, rules, breached in itertools.product(VRFS, RULES, HOSTS):
        hops, pairs = {breached: 0}, opened(vrfs=vrfs, rules=rules)
        for turn in range(1, len(HOSTS)):
            hops = {target: turn for source, target in pairs if source in hops} | hops
        assert {breached: 0, **isolation.reach(vrfs=vrfs, rules=rules, breached=breached).intruder_hops} == hops


def test_the_storm_on_a_shared_back_end_traced_by_hand():
    cloud = isolation.reach(lossless="back_end")
    way_in = {("leaf 1", "A GPU 1"), ("spine", "leaf 1"), ("leaf 2", "spine"), ("A GPU 2", "leaf 2")}
    assert cloud.paused == way_in | {("B GPU 2", "leaf 2")}
    assert cloud.stalled_hosts == ("A GPU 2", "B GPU 1", "B GPU 2")


def test_a_storm_shrinks_with_what_is_lossless_and_ignores_defences_that_break_nothing():
    for own_leaves in (False, True):
        storms = [isolation.reach(lossless=each, own_leaves=own_leaves) for each in ("back_end", "rdma", "everything")]
        assert storms[0].stalled < storms[1].stalled < storms[2].stalled
    assert isolation.reach(vrfs="shared_services", rules="only_needed").stalled == isolation.reach().stalled


def test_a_storm_goes_back_link_by_link_and_then_stops():
    storms = [isolation.reach(lossless="back_end", spread=links) for links in (1, 2, 3, 4)]
    assert [len(each.paused) for each in storms] == [1, 2, 3, 5]
    assert ["B GPU 1" in each.stalled_hosts for each in storms] == [False, True, True, True]
    assert [each.still_spreading for each in storms] == [True, True, True, False]
    assert not any(isolation.reach(own_leaves=each).still_spreading for each in (False, True))


def test_with_no_traffic_to_the_stuck_nic_nothing_spreads():
    cloud = isolation.reach(vrfs="separate", rules="deny_east_west")
    assert cloud.paused == {("leaf 1", "A GPU 1")} and not cloud.stalled
