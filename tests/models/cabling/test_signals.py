import math

import numpy as np
import pytest

from aifabric_widgets._validation import interconnects
from aifabric_widgets.models import copper, signalling
from tests.support import assert_refused_by_name, every_argument


def test_the_lanes_have_the_standard_rates():
    lanes = [signalling.lane(gbps) for gbps in (25, 50, 100, 200)]
    assert [lane.gbaud for lane in lanes] == pytest.approx([25.78125, 26.5625, 53.125, 106.25])
    assert [lane.modulation for lane in lanes] == ["NRZ", "PAM4", "PAM4", "PAM4"]
    assert lanes[0].penalty_db == 0


@pytest.mark.parametrize("raw", [2e-3, 3e-3, 0.1])
def test_the_code_leaves_what_simulated_codewords_do(raw):
    wrong_bits = np.random.default_rng(0).binomial(10, raw, (4000, 544))
    beyond_repair = (wrong_bits > 0).sum(axis=1) > 15
    assert signalling.errors_after_fec(raw) == pytest.approx(wrong_bits[beyond_repair].sum() / 4000 / 5440, rel=0.15)


def test_the_code_at_its_extremes():
    assert signalling.errors_after_fec(0) == signalling.errors_after_fec(1e-300) == 0
    assert signalling.errors_after_fec(0.5) == pytest.approx(0.5)


def test_low_frequencies_lose_what_the_skin_depth_says():
    """At 100 MHz, copper's skin is 6.6 µm deep, and the insulation loses next to nothing."""
    ohm_per_m = 2 * 1.724e-8 / (math.pi * 0.405e-3 * 6.6e-6)
    assert copper.loss_db(0.1, 3) == pytest.approx(3 * 8.686 * ohm_per_m / 200, rel=0.05)


@pytest.mark.parametrize(("length_m", "equalizer"), [(4, True), (2, False)])
def test_the_drawn_wave_has_the_errors_that_are_reported(length_m, equalizer):
    eyes = [copper.send(100, length_m, equalizer=equalizer, seed=seed).pam4 for seed in range(12)]
    assert eyes[0].wave.shape == (256, 12)
    # The symbols that were sent come from the same seed down no cable at all.
    sent = [copper.send(100, 0, seed=seed).pam4.wave[:, 0] for seed in range(12)]
    read = [np.digitize(waves, [-2 / 3, 0, 2 / 3]) for waves in ([eye.wave[:, 0] for eye in eyes], sent)]
    assert (read[0] != read[1]).mean() / 2 == pytest.approx(np.mean([eye.bit_error_rate for eye in eyes]), rel=0.15)


@pytest.mark.parametrize("awg", [26, 30])
@pytest.mark.parametrize("lane_gbps", [25, 50, 100, 200])
def test_the_reach_is_where_the_code_gives_out(lane_gbps, awg):
    signal = copper.send(lane_gbps, copper.reach_m(lane_gbps, awg), awg)
    assert (signal.nrz if lane_gbps == 25 else signal.pam4).bit_error_rate == pytest.approx(2.4e-4, rel=0.01)
    assert signal.nrz.bit_error_rate < signal.pam4.bit_error_rate


@pytest.mark.parametrize("equalizer", [True, False])
def test_the_worst_cable_still_gives_numbers(equalizer):
    signal = copper.send(200, 20, 34, equalizer=equalizer)
    assert np.isfinite(signal.pam4.wave).all() and 0.2 < signal.pam4.bit_error_rate <= 0.5


def test_a_loss_that_ignores_frequency_fails_validation(monkeypatch):
    copper._noise()
    right = copper._nepers_per_m
    monkeypatch.setattr(copper, "_nepers_per_m", lambda hertz, awg: right(np.full_like(hertz, 15e9), awg))
    assert [row.verdict for row in interconnects.cables() if "50G" in row.name or "200G" in row.name] == ["FAILED"] * 2


@every_argument(
    [
        (signalling.lane, {"lane_gbps": 50}),
        (signalling.errors_after_fec, {"bit_error_rate": 1e-4}),
        (copper.loss_db, {"frequency_ghz": 10, "length_m": 1, "awg": 30}),
        (copper.reach_m, {"lane_gbps": 50, "awg": 30}),
        (copper.send, {"lane_gbps": 50, "length_m": 1, "awg": 30, "equalizer": False, "seed": 1}),
    ]
)
def test_a_bad_value_is_refused_by_name(function, good, name):
    assert_refused_by_name(function, good, name, may_be_zero={"bit_error_rate", "frequency_ghz", "length_m", "seed"})
