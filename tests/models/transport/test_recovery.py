"""The closed forms and the packet ladder share no code, so each tests the other."""

import random
import statistics
from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

from aifabric_widgets import _data
from aifabric_widgets._validation import transports
from aifabric_widgets.models import ladder, recovery

schemes, losses = st.sampled_from(recovery.SCHEMES), st.floats(0, 1)


def simulated(scheme, packets, trip, loss, runs=1):
    ladders = [ladder.send(scheme, packets, trip, loss=loss, timeout_s=1e-9, seed=seed) for seed in range(runs)]
    return statistics.harmonic_mean([each.efficiency for each in ladders])


@pytest.mark.parametrize(("trip", "loss"), [(121, 0.001), (487, 0.002), (9, 0.03), (30, 0.02)])
def test_go_back_n_agrees_with_the_ladder(trip, loss):
    assert simulated("go_back_n", 100_000, trip, loss, runs=4) == pytest.approx(
        recovery.go_back_n_efficiency(loss, trip + 1), rel=0.04
    )


@pytest.mark.parametrize(("packets", "trip", "loss"), [(256, 1, 0.001), (1024, 20, 0.001), (64, 10, 0.02)])
def test_go_back_0_agrees_with_the_ladder(packets, trip, loss):
    expected = recovery.go_back_0_efficiency(loss, packets, trip + 1)
    assert simulated("go_back_0", packets, trip, loss, runs=300) == pytest.approx(expected, rel=0.08)


@pytest.mark.parametrize("loss", [0.001, 0.01])
def test_reno_does_a_little_better_than_with_evenly_spaced_losses(loss):
    mathis = recovery.reno_gbps(loss, round_trip_s=342e-6, packet_bytes=1000, link_gbps=8) / 8
    assert 1 < simulated("tcp", 100_000, 342, loss, runs=4) / mathis < 1.2


def test_the_chance_of_a_timeout_is_that_of_any_ladder_timing_out():
    network, seeds = recovery.LossyNetwork(loss=0.02, gpus=32), iter(range(10**6))
    stalled = [
        any(ladder.send("selective", 8, loss=0.02, seed=next(seeds)).timeouts for _ in range(32)) for _ in range(400)
    ]
    # A repair that is lost with nothing behind it also times out, so the formula is a floor.
    assert network.timeout_chance("all_reduce") - 0.05 < statistics.mean(stalled) < 0.6


@given(schemes, losses, losses, st.floats(1e-6, 1e-2), st.integers(576, 9216), st.floats(1, 1e9))
def test_goodput_never_rises_with_loss(scheme, one, other, round_trip_s, mtu_bytes, message_bytes):
    path = {"round_trip_s": round_trip_s, "mtu_bytes": mtu_bytes, "message_bytes": message_bytes}
    less, more = (recovery.LossyNetwork(loss=loss, **path).goodput_share(scheme) for loss in sorted((one, other)))
    assert 0 <= more <= less + 1e-12 <= 1 + 1e-12
    assert recovery.LossyNetwork(loss=0, **path).goodput_share(scheme) == 1


@given(schemes, st.integers(1, 30), st.integers(1, 12), st.integers(0, 1000))
def test_every_packet_arrives_and_only_what_must_be_is_resent(scheme, packets, trip, seed):
    rng = random.Random(seed)
    lost = [rng.randint(1, packets) for _ in range(rng.randint(0, 5))]
    run = ladder.send(scheme, packets, trip, lost)
    slots = [slot for slot, _, _ in run.sent]
    assert slots == sorted(set(slots))
    assert {number: arrived for _, number, arrived in run.sent} == dict.fromkeys(range(1, packets + 1), True)
    dropped = Counter(number for _, number, arrived in run.sent if not arrived)
    assert dropped == Counter(lost)
    if scheme in ("tcp", "selective"):
        assert len(run.sent) == packets + len(lost)


@given(schemes, st.integers(2, 30), st.integers(1, 12), st.data())
def test_a_single_loss_waits_for_the_timer_only_if_it_is_the_last(scheme, packets, trip, data):
    lost = data.draw(st.integers(1, packets))
    run = ladder.send(scheme, packets, trip, [lost], timeout_s=1)
    # A window of one packet sends nothing behind a loss, so for TCP every packet is then the last.
    last = lost == packets or (scheme, trip) == ("tcp", 1)
    assert (run.time_s > 1) == bool(run.timeouts) == last


def test_a_message_that_would_never_get_through_is_refused():
    with pytest.raises(ValueError, match="more than 1,000,000 packets"):
        ladder.send("go_back_0", 4000, loss=1 / 256)
    with pytest.raises(ValueError, match="more than 1,000,000 packets"):
        ladder.send("go_back_0", 600_000, lost=[599_999])


def test_the_fitted_packets_in_flight_are_the_best_fit():
    curves = _data.published("goodput_under_loss")
    points = list(zip(curves["loss"], curves["go_back_n_gbps"], strict=True))

    def squares(packets):
        return sum((recovery.go_back_n_efficiency(loss, packets) - gbps / points[0][1]) ** 2 for loss, gbps in points)

    assert min(range(10, 200, 10), key=squares) == transports._FITTED_PACKETS_IN_FLIGHT
