"""The flow solver against SimGrid, against exact fractions, and against the definition of max-min fairness."""

import json
import math
from collections import Counter
from fractions import Fraction
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose

from aifabric_widgets.models import flows
from aifabric_widgets.models.fair_share import _filling
from tools.lessons import ROOT

CASES = {
    path.stem: path
    for folder in (ROOT.parent / "shared" / "reference" / "flows", Path(__file__).with_name("flow_cases"))
    for path in sorted(folder.glob("*.json"))
}
GIGABIT = 125_000_000


def exact_rates(link_gbps, routes):
    """Raise all rates together, and stop the flows of each link that fills."""
    spare, rates, level = [Fraction(speed) for speed in link_gbps], {}, 0
    rising = set(routes)
    while rising:
        users = Counter(link for flow in rising for link in routes[flow])
        rise = min(spare[link] / count for link, count in users.items())
        level += rise
        for link, count in users.items():
            spare[link] -= rise * count
        rates |= {flow: level for flow in rising if any(spare[link] == 0 for link in routes[flow])}
        rising -= set(rates)
    return rates


def exact_finish_times(link_gbps, routes, size_bytes):
    left = {flow: Fraction(size) / GIGABIT for flow, size in enumerate(size_bytes) if size and routes[flow]}
    finish, now = [math.inf if flow in left else 0 for flow in range(len(routes))], 0
    while any((rates := exact_rates(link_gbps, {flow: routes[flow] for flow in left})).values()):
        step = min(left[flow] / rate for flow, rate in rates.items() if rate)
        now += step
        for flow, rate in rates.items():
            left[flow] -= rate * step
            if not left[flow]:
                finish[flow] = float(now)
                del left[flow]
    return finish


AMOUNTS = {
    "ties": lambda rng, count: rng.choice([100.0, 200, 400], count),
    "one value": lambda rng, count: np.full(count, 400.0),
    "near ties": lambda rng, count: 400 * (1 + rng.integers(3, size=count) * 10.0 ** rng.integers(-16, -5, count)),
    "wide": lambda rng, count: 10 ** rng.uniform(-12, 12, count),
    "zeros": lambda rng, count: rng.choice([0.0, 1, 2, 3, 5, 7], count),
}


def small_case(seed, speeds):
    """Some routes are empty, and some cross a link twice."""
    rng = np.random.default_rng(seed)
    links, count = rng.integers(1, 14, 2)
    routes = [rng.integers(links, size=rng.integers(4)).tolist() for _ in range(count)]
    sizes = list(AMOUNTS.values())[seed % len(AMOUNTS)]
    return AMOUNTS[speeds](rng, links).tolist(), routes, sizes(rng, count).tolist()


def large_case(links, count, seed=0):
    rng = np.random.default_rng(seed)
    routes = rng.integers(links, size=(count, 4))
    routes[:, 1:][rng.random((count, 3)) < 0.3] = -1
    return rng.choice([100.0, 400, 800], links), routes, rng.uniform(1e6, 1e8, count)


def per_link(links, routes, values):
    return np.bincount(routes.ravel() + 1, np.repeat(values, routes.shape[1]), links + 1)[1:]


@pytest.fixture(params=["as chosen", "all at once", "lowest first", "lowest first among many links"])
def each_method(request, monkeypatch):
    if request.param != "as chosen":
        monkeypatch.setattr(_filling, "_LINK_WORK", 10**12 if request.param == "all at once" else -(10**12))
    if "many links" in request.param:
        monkeypatch.setattr(_filling, "_FEW_LINKS", -(10**12))


@pytest.mark.parametrize("name", CASES)
def test_finish_times_match_simgrid(name):
    case = json.loads(CASES[name].read_text(encoding="utf-8"))
    routes, sizes = ([flow[key] for flow in case["flows"]] for key in ("links", "bytes"))
    assert_allclose(flows.finish_times_s(case["link_gbps"], routes, sizes), case["finish_s"], rtol=1e-12)


@pytest.mark.parametrize("speeds", AMOUNTS)
def test_rates_match_exact_fractions(speeds, each_method):
    for seed in range(40):
        link_gbps, routes, _ = small_case(seed, speeds)
        exact = exact_rates(link_gbps, {flow: route for flow, route in enumerate(routes) if route})
        expected = [float(exact.get(flow, math.inf)) for flow in range(len(routes))]
        assert_allclose(flows.fair_rates_gbps(link_gbps, routes), expected, rtol=1e-12)


@pytest.mark.parametrize("speeds", AMOUNTS)
def test_finish_times_match_exact_fractions(speeds):
    for seed in range(60):
        case = small_case(seed, speeds)
        assert_allclose(flows.finish_times_s(*case), exact_finish_times(*case), rtol=1e-11)


@pytest.mark.parametrize(("links", "count"), [(3000, 1000), (500, 2000), (40, 20_000)])
def test_no_link_is_over_capacity_and_every_flow_has_a_bottleneck(links, count, each_method):
    link_gbps, routes, _ = large_case(links, count)
    rates = flows.fair_rates_gbps(link_gbps, routes)
    use = per_link(links, routes, rates) / link_gbps
    assert use.max() < 1 + 1e-11
    fastest = np.zeros(links + 1)
    np.maximum.at(fastest, routes, rates[:, None])
    is_bottleneck = (routes >= 0) & (use[routes] > 1 - 1e-11) & (fastest[routes] < rates[:, None] * (1 + 1e-11))
    assert is_bottleneck.any(axis=1).all()


@pytest.mark.parametrize("one_size", [False, True])
@pytest.mark.parametrize(("links", "count"), [(600, 200), (20, 100)])
def test_the_fair_rates_deliver_each_flows_bytes_by_its_finish_time(links, count, one_size):
    link_gbps, routes, sizes = large_case(links, count)
    sizes = np.full(count, 1e8) if one_size else sizes
    finish_s = flows.finish_times_s(link_gbps, routes, sizes)
    sent, moments = np.zeros(count), np.unique(finish_s)
    for until_s, lasts_s in zip(moments, np.diff(moments, prepend=0), strict=True):
        running = finish_s >= until_s
        sent[running] += flows.fair_rates_gbps(link_gbps, routes[running]) * GIGABIT * lasts_s
    assert_allclose(sent, sizes, rtol=1e-10)


def test_a_long_chain_of_bottlenecks():
    """Flow i shares link i with the flow before it, and can be settled only after that one."""
    rates = np.arange(1.0, 3001)
    link_gbps = np.append(2 * rates - 1, 1e6)
    routes = np.column_stack([np.arange(3000), np.arange(1, 3001)])
    assert_allclose(flows.fair_rates_gbps(link_gbps, routes), rates, rtol=1e-12)


def test_one_long_route_among_many_short_ones():
    routes = [range(20_000), *([link] for link in range(20_000))]
    assert (flows.fair_rates_gbps(np.full(20_000, 400), routes) == 200).all()


def test_a_crowd_leaves_the_last_flow_its_exact_share(each_method):
    crowd = 50_000
    routes = np.array([[0, 1]] * crowd + [[1, -1]])
    rates = flows.fair_rates_gbps([400, 400.125], routes)
    assert rates[-1] == pytest.approx(0.125, rel=1e-10)


def test_a_tolerance_is_close_and_never_overfills_a_link():
    link_gbps, routes, sizes = large_case(30, 300)
    exact_s = flows.finish_times_s(link_gbps, routes, sizes)
    rough_s = flows.finish_times_s(link_gbps, routes, sizes, tolerance=0.01)
    assert 1e-6 < abs(rough_s / exact_s - 1).max() < 0.03
    for until_s in np.sort(rough_s)[::30]:
        assert (per_link(30, routes, sizes * (rough_s <= until_s)) <= link_gbps * GIGABIT * until_s * (1 + 1e-9)).all()


@pytest.mark.parametrize(
    ("link_gbps", "routes", "size_bytes", "rates", "finish_s"),
    [
        pytest.param([], [], 1, [], [], id="nothing"),
        pytest.param([8], np.empty((0, 4), dtype=int), [], [], [], id="no flows"),
        pytest.param([], [[], [-1]], [1, 2], [math.inf] * 2, [0, 0], id="no links"),
        pytest.param([8], np.empty((1, 0)), 1, [math.inf], [0], id="no hops"),
        pytest.param([8], [[0, 0]], 1e9, [4], [2], id="a link twice"),
        pytest.param([8], [[0], [0]], [0, 1e9], [4, 4], [0, 1], id="no bytes"),
        pytest.param([0, 8], [[0, 1], [1], [0]], [1, 1e9, 0], [0, 8, 0], [math.inf, 1, 0], id="a dead link"),
        pytest.param([-0.0], [[0], [0]], [1, 2], [0, 0], [math.inf] * 2, id="minus zero"),
        pytest.param([8], [[0]], 10**20, [8], [1e11], id="a size past 64 bits"),
        pytest.param([1e-24, 1e24], [[0], [1]], [1e24, 1e-24], [1e-24, 1e24], [8e39, 8e-57], id="extremes"),
    ],
)
@pytest.mark.filterwarnings("error")
def test_edge_cases(link_gbps, routes, size_bytes, rates, finish_s):
    assert_allclose(flows.fair_rates_gbps(link_gbps, routes), np.array(rates, float), rtol=1e-14)
    assert_allclose(flows.finish_times_s(link_gbps, routes, size_bytes), np.array(finish_s, float), rtol=1e-14)


@pytest.mark.parametrize(
    "routes",
    [
        ((0,), (0, 1), (1,)),
        [np.array([0]), range(2), [np.uint64(1)]],
        [[-1, 0], [0, -1, 1], [1]],
        np.array([[-1, 0, -1], [0, -1, 1], [1, -1, -1]], dtype=np.int8),
        np.array([[0, 0, -1], [-1, 1, 1]]).T,
        np.array([[0], [0, 1], [1]], dtype=object),
    ],
)
def test_every_way_to_write_the_routes(routes):
    assert flows.fair_rates_gbps(np.array([100, 400], dtype=np.float32), routes).tolist() == [50, 50, 350]


def test_inputs_are_not_written_to():
    case = large_case(20, 30)
    for array in case:
        array.flags.writeable = False
    assert flows.fair_rates_gbps(*case[:2]).flags.writeable and flows.finish_times_s(*case).flags.writeable
