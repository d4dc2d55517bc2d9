"""`aifabric validate` holds the incast to the ns-3 runs. Here it meets other settings, and conservation laws."""

import statistics

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from aifabric_widgets.models import lossless
from aifabric_widgets.models.evidence import _packet_runs
from aifabric_widgets.panels import _thinning
from tools import incast_sweep, packet_incast

MIB = 2**20


@st.composite
def incasts(draw, schemes=lossless.SCHEMES):
    link_gbps, senders = draw(st.sampled_from([10, 100, 400])), draw(st.sampled_from([1, 2, 5, 32, 600]))
    kmin_bytes = draw(st.floats(0, 2e6))
    return {
        "scheme": draw(st.sampled_from(schemes)),
        "senders": senders,
        "link_gbps": link_gbps,
        "buffer_bytes": min(senders + 1, 512) * (4096 + 375 * link_gbps) + draw(st.floats(1e4, 3e7)),
        "kmin_bytes": kmin_bytes,
        "kmax_bytes": kmin_bytes + draw(st.floats(0, 2e6)),
        "duration_s": 1e-3,
        "timers": draw(st.sampled_from(["fast", "slow", "2015"])),
        "seed": draw(st.integers(0, 9)),
    }


@given(incasts(), st.floats(0, 1))
def test_bytes_are_conserved_and_the_queue_fits_the_buffer(arguments, headroom_share):
    trace = lossless.incast(**arguments, headroom_bytes=headroom_share * 375 * arguments["link_gbps"])
    kept_gbps = trace.offered_gbps - trace.paused_gbps - trace.dropped_gbps - trace.delivered_gbps
    assert np.cumsum(kept_gbps) * 1e9 / 8 * 1e-6 == pytest.approx(trace.queue_bytes, abs=1)
    assert trace.queue_bytes.min() >= 0 and trace.peak_queue_bytes <= trace.buffer_bytes
    assert trace.delivered_gbps.max() <= trace.link_gbps * (1 + 1e-9)
    assert trace.offered_gbps.max() <= trace.senders * trace.link_gbps * (1 + 1e-9)
    assert 0 < trace.utilization <= 1 and 0 <= trace.loss < 1 and 0 <= trace.paused_share <= 1
    assert 0 < trace.penalty.bandwidth_share <= 1


@given(incasts(schemes=lossless.SCHEMES[1:]))
def test_pfc_with_the_usual_headroom_never_drops(arguments):
    assert lossless.incast(**arguments).loss == 0


@pytest.mark.parametrize(("link_gbps", "senders"), [(25, 3), (25, 12), (100, 3), (100, 12)])
@pytest.mark.parametrize(("round_trips", "packets", "drops"), [(0.3, 0, True), (0.7, 0, True), (1, 3, False)])
def test_it_drops_when_the_packet_simulator_does(link_gbps, senders, round_trips, packets, drops):
    """They differ within a few packets of one round trip, and with two senders: see docs/accuracy.md."""
    switch = {"senders": senders, "link_gbps": link_gbps, "buffer_bytes": 1e4 * link_gbps, "kmin_bytes": 0}
    switch |= {"kmax_bytes": 0, "headroom_bytes": round_trips * 250 * link_gbps + packets * 1000}
    assert (packet_incast.Run(packet_incast.Settings("pfc_only", **switch, duration_ns=2e5)).drops > 0) == drops
    assert (lossless.incast("pfc_only", **switch, duration_s=2e-4).loss > 0) == drops


def test_a_lossy_switch_drops_all_that_the_port_and_buffer_cannot_take():
    trace = lossless.incast("lossy", senders=8, buffer_bytes=10e6)
    assert trace.loss == pytest.approx(1 - (125e6 + 10e6) / 1e9)


@pytest.mark.parametrize("name", ["PFC alone, 8 × 100G", "DCQCN, 8 × 100G", "HPCC, 8 × 100G"])
def test_the_packet_simulator_can_stand_in_for_ns3(name):
    (reference,) = [run for run in _packet_runs.incast_runs() if run["name"] == name]
    known = {key: value for key, value in reference["settings"].items() if key != "timers"}
    same = packet_incast.Settings(**{"kmin_bytes": 0, "kmax_bytes": 0} | known)
    runs = [packet_incast.Run(same, seed) for seed in range(1, 4 if same.scheme == "dcqcn" else 2)]
    tolerances = {
        "peak_queue_bytes": {"rel": 0.06},
        "mean_queue_bytes": {"rel": 0.05, "abs": 2e3},
        "utilization": {"abs": 0.02},  # under DCQCN it is about 1.3 points below ns-3, for no known reason
    }
    for figure, tolerance in tolerances.items():
        mean = statistics.mean(getattr(run, figure) for run in runs)
        assert mean == pytest.approx(statistics.mean(reference[figure]), **tolerance), figure


@pytest.mark.parametrize(
    ("scheme", "senders", "link_gbps", "buffer_mib", "kmin_kb", "kmax_kb"),
    [
        ("pfc_only", 5, 25, 6, 0, 0),
        ("hpcc", 6, 50, 16, 0, 0),
        ("dcqcn", 3, 50, 16, 200, 800),
        ("dcqcn", 6, 25, 8, 100, 400),
        ("dcqcn", 4, 100, 32, 100, 400),
        ("dcqcn", 7, 50, 2, 400, 1600),
        ("dcqcn", 4, 200, 64, 800, 3200),
    ],
)
def test_the_tolerances_hold_at_settings_that_ns3_did_not_run(scheme, senders, link_gbps, buffer_mib, kmin_kb, kmax_kb):
    switch = {"buffer_bytes": buffer_mib * MIB, "kmin_bytes": kmin_kb * 1e3, "kmax_bytes": kmax_kb * 1e3}
    peak, mean, utilization = incast_sweep.errors(
        {"scheme": scheme, "senders": senders, "link_gbps": link_gbps, **switch}, seeds=1
    )
    assert abs(peak) < (0.05 if scheme == "pfc_only" else 0.25) and abs(mean) < 0.25 and abs(utilization) < 0.04


def test_it_follows_ns3_through_time_and_not_only_on_average():
    trace = lossless.incast("dcqcn", senders=8)
    _, simulated_bytes = _packet_runs.queue_trace(trace)
    assert np.corrcoef(trace.queue_bytes[::10], simulated_bytes)[0, 1] > 0.8
    assert _packet_runs.queue_trace(lossless.incast("dcqcn", senders=8, kmin_bytes=3e5)) is None


def test_many_senders_rebound_higher_than_they_start():
    for seed in range(5):
        queue = lossless.incast(senders=32, seed=seed).queue_bytes
        assert queue[900:].max() > 1.5 * queue[:900].max()


@pytest.mark.parametrize("senders", [2, 8, 32])
def test_swift_settles_near_its_target_delay_with_a_full_port(senders):
    trace = lossless.incast("swift", senders)
    assert 10e-6 < trace.queue_bytes[5000:].mean() / 12.5e9 < 40e-6 and trace.utilization > 0.99


def test_what_is_left_out_scales_with_the_link():
    trace = lossless.incast(link_gbps=400, duration_s=1e-5)
    assert (trace.buffer_bytes, trace.kmin_bytes, trace.kmax_bytes) == (128 * MIB, 1600e3, 6400e3)
    assert np.diff(trace.time_s) == pytest.approx(1e-6) and trace.queue_bytes.shape == trace.time_s.shape == (11,)


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ({"kmin_bytes": 2e6}, "kmin_bytes must be at most kmax_bytes"),
        ({"headroom_bytes": 4e6}, "Headroom is larger than the buffer"),
        ({"duration_s": 0.11}, "duration_s must be a number from 1e-06 to 0.1"),
    ],
)
def test_what_cannot_be_run_is_explained(arguments, words):
    with pytest.raises(ValueError, match=words):
        lossless.incast(**arguments)


@given(st.integers(1, 30_000), st.integers(0, 99))
def test_thinning_keeps_the_peaks_and_the_mean(length, seed):
    values = np.random.default_rng(seed).standard_cauchy(length)
    time, thinned = _thinning.extremes(np.arange(length, dtype=float), values)
    assert len(thinned) <= 502 and (thinned.min(), thinned.max()) == (values.min(), values.max())
    assert (values[time.astype(int)] == thinned).all() and (np.diff(time) > 0).all()
    assert _thinning.means(np.full(length, 3.0)) == pytest.approx(3)
