"""The flow solver names the argument and the cause when it refuses."""

import math

import numpy as np
import pytest

from aifabric_widgets._checks import InputError
from aifabric_widgets.models import flows
from aifabric_widgets.models.fair_share import _flow_effort

GOOD = {"link_gbps": [100, 400], "routes": [[0], [0, 1]], "size_bytes": [1, 2]}
NOT_AMOUNTS = [-1, math.nan, math.inf, 1e30, 1e-300, 10**5000, "400", None, 1j, [1, 2], True]


@pytest.mark.parametrize("name", ["link_gbps", "size_bytes"])
def test_an_amount_must_be_a_number_in_range(name):
    for value in NOT_AMOUNTS:
        with pytest.raises(InputError, match=rf"^{name} must be made of numbers that are 0, or from 1e-24 to 1e\+24"):
            flows.finish_times_s(**GOOD | {name: [1, value]})


@pytest.mark.parametrize(
    ("name", "value", "cause"),
    [
        ("link_gbps", [1, math.nan], "not nan at index 1"),
        ("link_gbps", 400, "one speed for each link, not 400"),
        ("link_gbps", [[1, 2]], "one speed for each link"),
        ("link_gbps", {0: 1}, "made of numbers"),
        ("link_gbps", np.broadcast_to(1.0, 5_000_001), "at most 5,000,000 links"),
        ("routes", [[0], [], [2, 1]], "flow 2 crosses link 2, but link_gbps has links 0 to 1"),
        ("routes", np.array([[0, -2]]), "flow 0 crosses link -2"),
        ("routes", np.array([[2**32]], dtype=np.int64), "crosses link 4,294,967,296"),
        ("routes", np.array([[2**64 - 1]], dtype=np.uint64), "links that exist"),
        ("routes", [[10**5000]], "links that exist"),
        ("routes", [[0], [0.5]], "integers, not 0.5"),
        ("routes", np.array([[math.nan]]), "integers, not .*nan"),
        ("routes", [[0, True]], "integers, not True"),
        ("routes", [[[0]]], r"integers, not \[0\]"),
        ("routes", [0, 1], "flow 0 has 0"),
        ("routes", np.array([0, 1]), "flow 0 has"),
        ("routes", ["01"], "flow 0 has '01'"),
        ("routes", None, "a list of links for each flow"),
        ("routes", np.broadcast_to(0, (5_000_001, 1)), "at most 5,000,000 flows"),
        ("routes", np.broadcast_to(0, (10**4, 10**4)), "at most 40,000,000 hops"),
        ("routes", [range(10**9)], "at most 40,000,000 hops"),
        ("size_bytes", [1, 2, 3], "each of the 2 flows, not a list of 3"),
        ("size_bytes", [1], "each of the 2 flows, not a list of 1"),
        ("size_bytes", [[1], [2]], r"shape \(2, 1\)"),
        ("size_bytes", -5, r"not -5\.$"),
        ("tolerance", -0.1, "from 0 to 1"),
        ("tolerance", math.nan, "from 0 to 1"),
    ],
)
def test_a_refusal_names_its_cause(name, value, cause):
    with pytest.raises(InputError, match=f"^{name} must be .*{cause}"):
        flows.finish_times_s(**GOOD | {name: value})


def test_too_many_finish_times_are_refused_at_the_start_and_each_remedy_works():
    routes, sizes = np.zeros((100_000, 1), dtype=int), np.linspace(1e6, 2e6, 100_000)
    with pytest.raises(InputError, match=r"^size_bytes must be less varied.*about 100,000 different.*tolerance"):
        flows.finish_times_s([8], routes, sizes)
    assert flows.finish_times_s([8], routes, sizes, tolerance=0.1).max() == pytest.approx(150, rel=0.1)
    assert flows.finish_times_s([8], routes, sizes.round(-6)).max() == pytest.approx(150)


def test_flows_that_share_little_are_not_refused():
    routes, sizes = np.arange(100_000)[:, None] // 2, np.linspace(1e6, 2e6, 100_000)
    finish_s = flows.finish_times_s(np.full(50_000, 8), routes, sizes)
    assert np.allclose(finish_s[1::2], (sizes[::2] + sizes[1::2]) / 1e9, rtol=1e-12, atol=0)


def test_work_that_was_not_foreseen_also_has_a_limit(monkeypatch):
    monkeypatch.setattr(_flow_effort, "_MAX_WORK", 50_000)
    with pytest.raises(InputError, match=r"^size_bytes must be less varied.*still running"):
        flows.finish_times_s([8], [[0]] * 100, range(1, 101))


def test_the_forecast_is_made_again_when_solves_grow_dearer():
    effort, flow = _flow_effort.Effort(tolerance=1e-13), np.arange(10_000)
    one_group = (flow * 0, flow + 1.0, flow < 0)
    effort.count(10**5, *one_group)
    with pytest.raises(InputError, match=r"about 10,000 different times, and the limit for these routes is 800\."):
        effort.count(10**7, *one_group)
