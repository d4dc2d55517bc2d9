import networkx as nx
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from aifabric_widgets.models import deadlock, headroom, pauses
from tools import packet_incast

chains = {"senders": st.integers(1, 32), "switches": st.integers(2, 8), "buffer_bytes": st.floats(2**21, 2**27)}


def delivered_bytes(spread):
    return np.diff(spread.time_s, prepend=0) @ spread.victim_gbps * 1e9 / 8


@settings(max_examples=40)
@given(scheme=st.sampled_from(["pfc_only"] * 4 + ["dcqcn"]), **chains)
def test_the_victim_gets_all_its_bytes_and_no_buffer_overflows(scheme, senders, switches, buffer_bytes):
    spread = pauses.incast(scheme, senders, switches, buffer_bytes)
    assert delivered_bytes(spread) == pytest.approx(104.8e6, rel=1e-4)
    assert spread.held_bytes.min() >= 0 and spread.held_bytes.max() <= buffer_bytes
    assert spread.victim_s >= spread.alone_s * (1 - 1e-9)
    assert spread.paused_share.min() > -1e-9 and spread.paused_share.max() <= 1


def test_pauses_reach_the_switches_one_by_one_from_the_last():
    spread = pauses.incast(senders=3, switches=4)
    first_s = spread.time_s[(spread.paused_share > 0.01).argmax(axis=0)]
    senders_s, _, *trunks_s = first_s
    assert senders_s > trunks_s[0] > trunks_s[1] > trunks_s[2]
    # Two senders' worth of excess fills each trunk's third of the pool.
    assert np.diff(trunks_s[::-1]) == pytest.approx(11.1e6 / 25e9, rel=0.05)


@pytest.mark.parametrize("senders", [2, 3, 8, 16])
def test_the_victim_settles_at_one_senders_share(senders):
    spread = pauses.incast(senders=senders)
    assert np.interp(8e-3, spread.time_s, spread.victim_gbps) == pytest.approx(100 / senders, rel=0.02)


@settings(max_examples=20)
@given(senders=st.integers(1, 8), switches=st.integers(2, 4), watchdog_s=st.floats(0.05, 1))
def test_a_storm_lasts_until_the_watchdog_acts(senders, switches, watchdog_s):
    endless, ended = (pauses.storm(each, senders, switches) for each in (None, watchdog_s))
    assert endless.victim_s is None and endless.victim_gbps[-1] < 1e-6 and endless.penalty.bandwidth_share < 1e-6
    assert watchdog_s < ended.victim_s < watchdog_s + 0.03
    assert delivered_bytes(ended) == pytest.approx(104.8e6, rel=1e-4)


@pytest.mark.parametrize(("link_gbps", "senders"), [(25, 4), (100, 2), (100, 9)])
def test_the_cable_and_two_packets_are_what_the_packet_simulator_needs(link_gbps, senders):
    """Its links are 1 µs long, which is 200 m, and its senders stop at once."""
    plan = headroom.plan(link_gbps, cable_m=200, mtu_bytes=1048)

    def drops(headroom_bytes):
        switch = {"buffer_bytes": 1e4 * link_gbps, "kmin_bytes": 0, "kmax_bytes": 0, "headroom_bytes": headroom_bytes}
        return packet_incast.Run(
            packet_incast.Settings("pfc_only", senders, link_gbps, **switch, duration_ns=2e5)
        ).drops

    assert drops(plan.needed_bytes - plan.reaction_bytes + 1048) == 0 < drops(0.4 * plan.cable_bytes)


@given(st.floats(10, 800), st.floats(0, 1000), st.integers(1, 8), st.floats(0.1, 2), st.floats(1 / 16, 8))
def test_headroom_and_thresholds_fit_the_buffer(link_gbps, cable_m, priorities, share, pool_share):
    needed_bytes = headroom.plan(link_gbps, cable_m, buffer_bytes=1e10).needed_bytes
    switch = {"priorities": priorities, "buffer_bytes": 2e9, "pool_share": pool_share}
    plan = headroom.plan(link_gbps, cable_m, headroom_bytes=share * needed_bytes, **switch)
    queues = plan.ports * priorities
    assert queues * (plan.headroom_bytes + plan.static_pause_bytes) == pytest.approx(plan.buffer_bytes)
    assert (plan.dropped_bytes > 0) == (share < 1) and (share > 0.99 or plan.penalty.bandwidth_share < 1)
    # With every egress queue at the ECN threshold, one input that feeds them all is just about to be paused.
    free_bytes = plan.pool_bytes - queues * plan.largest_ecn_bytes
    assert plan.ports * plan.largest_ecn_bytes == pytest.approx(pool_share * free_bytes)


def can_jam(routes):
    """Fill every buffer, then keep freeing any that waits for nothing. What is left is stuck."""
    turns = {(route[i : i + 2], route[i + 1 : i + 3]) for route in routes for i in range(len(route) - 2)}
    while (stuck := {turn for turn in turns if any(turn[1] == other[0] for other in turns)}) != turns:
        turns = stuck
    return bool(turns)


@given(st.lists(st.permutations("ABCDE").flatmap(lambda p: st.integers(0, 5).map(lambda n: tuple(p[:n]))), max_size=8))
def test_a_cycle_is_found_just_when_buffers_can_jam(routes):
    cycle = deadlock.find_cycle(routes)
    assert bool(cycle) == can_jam(routes)
    assert not cycle or nx.is_path(deadlock.dependencies(routes), [*cycle, cycle[0]])


@pytest.mark.parametrize("leaves", [4, 5, 8])
@pytest.mark.parametrize("failed_links", [0, 1, 2, 3])
def test_only_detours_through_two_leaves_in_one_priority_can_deadlock(leaves, failed_links):
    for detours in ("any_leaf", "one_leaf", "second_priority", "none"):
        routing = deadlock.leaf_spine(leaves, failed_links, detours)
        two_leaves_have_both_spines = leaves - failed_links >= 2
        assert bool(routing.cycle) == (detours == "any_leaf" and failed_links >= 2 and two_leaves_have_both_spines)
        assert bool(routing.cut_off) == (detours == "none" and failed_links >= 2)
        used = {frozenset(name.rstrip("'") for name in link) for link in deadlock.dependencies(routing.routes)}
        assert not used & set(map(frozenset, routing.failed))
