import itertools

import numpy as np
import pytest

from aifabric_widgets._checks import InputError
from aifabric_widgets.models import Cluster, Fabric, collectives, flows, loads, tenants, wiring
from aifabric_widgets.models.fabric import ROUTINGS, WIRINGS
from aifabric_widgets.models.tenancy.tenants import Tenant


def thin(nodes=32, routing="spray", **cluster):
    fabric = Fabric("top_of_rack", radix=40, oversubscription=4, routing=routing)
    return wiring.build(Cluster(nodes=nodes, **cluster), fabric)


def test_two_jobs_that_overlap_in_part_worked_by_hand():
    # Two leaves, each with three one-GPU servers and one uplink. Both jobs straddle them.
    network = wiring.build(Cluster(nodes=6, gpus_per_node=1), Fabric("top_of_rack", radix=4, oversubscription=3))
    jobs = [Tenant(2, step_s=2, network_share=0.5), Tenant(2, step_s=2, network_share=0.5, start_s=0.5)]
    first, second = next(
        shares
        for seed in range(50)
        for shares in [tenants.share(network, jobs, placement="scattered", steps=1, seed=seed).shares]
        if all(each.nodes[0] < 3 <= each.nodes[1] for each in shares)
    )
    # The first sends half alone, and half at half speed. The second does the same in the other order.
    assert first.bursts_s[0] == pytest.approx((1, 2.5)) and second.bursts_s[0] == pytest.approx((1.5, 3))
    assert (first.slowdown, first.slowdown_alone, first.penalty.bandwidth_share) == pytest.approx((1.25, 1, 2 / 3))


def ticked(sharing, tick_s, until_s):
    """When each burst ends, by a fixed clock, on server-sized links that are written out here."""
    jobs = [each.tenant for each in sharing.shares]
    routes = [
        [
            [a, 32 + b] + ([64 + a // 4, 72 + b // 4] if a // 4 != b // 4 else [])
            for a, b in zip(each.nodes, each.nodes[1:] + each.nodes[:1], strict=True)
        ]
        for each in sharing.shares
    ]
    done_s, ends_s, speeds = [-each.start_s for each in jobs], [[] for _ in jobs], {}
    for now_s in np.arange(tick_s, until_s, tick_s):
        sending = tuple(i for i, each in enumerate(jobs) if done_s[i] >= each.compute_s)
        if sending and sending not in speeds:
            rates = flows.fair_rates_gbps([1] * 80, [route for i in sending for route in routes[i]])
            speeds[sending] = dict(zip(sending, rates.reshape(len(sending), -1).min(axis=1), strict=True))
        for i, each in enumerate(jobs):
            done_s[i] += tick_s * speeds.get(sending, {}).get(i, 1)
            if done_s[i] >= each.step_s:
                done_s[i] = 0
                ends_s[i].append(now_s)
    return ends_s


@pytest.mark.parametrize("count", [4, 8])
def test_a_clock_that_ticks_agrees(count):
    sharing = tenants.example(tenants=count, placement="scattered", seed=count)
    assert max(each.slowdown for each in sharing.shares) > 1.3
    for share, ends_s in zip(sharing.shares, ticked(sharing, 5e-4, 5.5), strict=True):
        assert [end for _, end in share.bursts_s[:2]] == pytest.approx(ends_s[:2], abs=0.02)


@pytest.mark.parametrize(("routing", "collective"), list(itertools.product(ROUTINGS, ["all_reduce", "alltoall"])))
def test_a_sole_tenant_gets_what_the_fabric_models_give(routing, collective):
    network = thin(12, routing)
    (share,) = tenants.share(network, [Tenant(12, collective=collective)], seed=3).shares
    expected = loads.route_collective(collective, 1e9, network, seed=3).penalty.bandwidth_share
    assert share.penalty.bandwidth_share == pytest.approx(expected) and share.slowdown == share.slowdown_alone


@pytest.mark.parametrize("seed", range(12))
def test_on_any_fabric_neighbours_never_help_and_servers_are_not_shared(seed):
    rng = np.random.default_rng(seed)
    fabric = Fabric(WIRINGS[seed % 4], radix=16, oversubscription=3, routing=str(rng.choice(ROUTINGS)))
    jobs = [
        Tenant(int(nodes), collective=str(rng.choice(["all_reduce", "alltoall"])), step_s=rng.uniform(0.5, 2))
        for nodes in rng.integers(1, 6, 4)
    ]
    network = wiring.build(Cluster(nodes=20, gpus_per_node=4), fabric)
    shares = tenants.share(network, jobs, placement="scattered", steps=5, seed=seed).shares
    seats = [node for each in shares for node in each.nodes]
    assert len(set(seats)) == len(seats) == sum(each.nodes for each in jobs)
    for each in shares:
        assert 1 <= each.slowdown_alone <= each.slowdown <= each.worst_slowdown and len(each.bursts_s) >= 5


def test_jobs_in_step_are_stretched_by_the_load_on_the_uplinks():
    for ratio in (1, 2, 4, 8):
        sharing = tenants.example(placement="scattered", oversubscription=ratio, in_step=True, network_share=0.5)
        assert sharing.uplink_load == ratio
        assert {each.slowdown for each in sharing.shares} == {0.5 + 0.5 * ratio}


def test_jobs_that_take_turns_do_not_meet():
    jobs = [Tenant(4, network_share=0.1, start_s=turn / 8) for turn in range(8)]
    sharing = tenants.share(thin(), jobs, placement="scattered")
    assert sharing.uplink_load == 4 and {each.worst_slowdown for each in sharing.shares} == {1}


def test_a_job_inside_one_nvlink_domain_needs_no_network():
    sharing = tenants.share(thin(36, gpu="GB200"), [Tenant(18, collective="alltoall")] * 2)
    assert sharing.uplink_load == 0 and [each.slowdown for each in sharing.shares] == [1, 1]


def test_the_penalty_slows_a_collective():
    penalty = tenants.example(placement="scattered", in_step=True).shares[0].penalty
    alone, shared = (collectives.predict("sendrecv", 1e9, Cluster(nodes=4), **k) for k in ({}, {"penalty": penalty}))
    assert shared.transfer_s == pytest.approx(4 * alone.transfer_s)


@pytest.mark.parametrize(
    ("attempt", "message"),
    [
        (lambda: tenants.share(thin(), [Tenant(20), Tenant(20)]), "ask for 40 nodes, and the cluster has only 32"),
        (lambda: tenants.share(thin(), [4, 4]), "tenants must be a list of 1 to 64"),
        (lambda: tenants.share(thin(128), [Tenant(1)] * 65), "tenants must be a list of 1 to 64"),
        (lambda: tenants.share(thin(gpus_per_node=1), [Tenant(1)]), "smallest tenant"),
        (lambda: tenants.share(thin(), [Tenant(2, step_s=1e-3), Tenant(2, step_s=1e3)]), "Lower steps"),
        (lambda: tenants.example(oversubscription=3), "1, 2, 4 or 8"),
        (lambda: tenants.share(big(), [Tenant(4096, collective="alltoall")]), "At most 20,000,000 flows"),
        (lambda: tenants.share(big(), [Tenant(64)] * 64), "At most 20,000,000 flows"),
        (lambda: tenants.share(cut_off(), [Tenant(8)]), "leaf 0, which serves GPU 0, is dead"),
    ],
)
def test_an_impossible_request_is_explained(attempt, message):
    with pytest.raises(InputError, match=message):
        attempt()


def big():
    return wiring.build(Cluster(nodes=4096), Fabric())


def cut_off():
    return wiring.build(Cluster(nodes=32), Fabric("top_of_rack"), dead_leaves=[0])


def test_a_tenant_that_is_given_a_whole_leaf_escapes_its_neighbours():
    scattered, moved = (tenants.example(placement="scattered", given=given) for given in ((), (8, 9, 10, 11)))
    assert scattered.shares[0].slowdown > 1.2
    assert (moved.shares[0].nodes, moved.shares[0].slowdown) == ((8, 9, 10, 11), 1)
    assert sorted(node for each in moved.shares for node in each.nodes) == list(range(32))
    assert {len(each.nodes) for each in moved.shares} == {4}


@pytest.mark.parametrize("given", [(32,), (-1,), (1.5,), "3", range(5), (0, 1, 2, 3, 4)])
def test_nodes_that_cannot_be_given_are_refused(given):
    with pytest.raises(ValueError, match=r"^given must be "):
        tenants.example(given=given)
