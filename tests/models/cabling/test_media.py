import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from aifabric_widgets._checks import InputError
from aifabric_widgets.models import media, rail_cost
from tests.support import assert_refused_by_name, every_argument

LINKS = [(lanes * rate, rate) for rate in (25, 50, 100, 200) for lanes in (1, 2, 4, 8)]
MEASURES = {"cost": "cost_usd", "power": "power_w", "latency": "latency_s"}
TWELVE = {"DAC", "ACC", "AEC", "AOC", "SR", "DR", "FR", "LR", "ER", "ZR", "LPO", "CPO"}
distances = st.floats(-2, 5.3).map(lambda power: 10**power) | st.sampled_from([1, 2, 3, 5, 7, 30, 50, 500])
choices = {
    "link": st.sampled_from(LINKS),
    "priority": st.sampled_from(list(MEASURES)),
    "ports": st.sampled_from(["standard", "linear", "co_packaged"]),
}


def usable(choice):
    return {offer.medium.name for offer in choice.usable}


@settings(derandomize=True, deadline=None)
@given(distance_m=distances, **choices)
def test_the_winner_reaches_and_is_the_best_and_every_loser_has_a_reason(distance_m, link, priority, ports):
    choice = media.choose(distance_m, *link, priority=priority, ports=ports)
    assert all(offer.medium.reach_m >= distance_m for offer in choice.usable)
    assert all(choice.reasons.values())
    if choice.winner is None:
        assert not choice.usable and set(choice.reasons) == TWELVE
    else:
        assert set(choice.reasons) == TWELVE - {choice.winner.medium.name}
        least = min(getattr(offer, MEASURES[priority]) for offer in choice.offers if not offer.obstacle)
        assert getattr(choice.winner, MEASURES[priority]) == least


@settings(derandomize=True, deadline=None)
@given(first_m=distances, second_m=distances, **choices)
def test_a_longer_run_never_gets_more_options(first_m, second_m, link, priority, ports):
    short, long = (media.choose(m, *link, priority=priority, ports=ports) for m in sorted((first_m, second_m)))
    assert usable(long) <= usable(short)


def test_reach_goes_by_the_lane_and_not_by_the_link():
    assert all("DAC" in usable(media.choose(3, link, 50)) for link in (50, 400))
    assert not any("DAC" in usable(media.choose(3, link, 100)) for link in (100, 400))
    assert media.choose(1, 1600).winner.medium.name == "DAC"


@pytest.mark.parametrize("name", sorted(TWELVE))
def test_a_faster_lane_never_reaches_further_nor_draws_less(name):
    column = [media.sold_at(rate)[name] for rate in (25, 50, 100, 200) if name in media.sold_at(rate)]
    assert [each.reach_m for each in column] == sorted((each.reach_m for each in column), reverse=True)
    assert [each.plug_w for each in column] == sorted(each.plug_w for each in column)
    assert all({"end_usd", "usd_per_m"} <= set(each.assumed) for each in column)


def test_a_figure_that_its_source_does_not_give_is_marked():
    assert [media.sold_at(rate)["ACC"].basis for rate in (50, 100)] == ["assumed", "datasheet"]


def test_each_kind_of_reason():
    reasons = media.choose(10, 1600, priority="latency", prices_usd={"AOC": 100, " sr ": 150}).reasons
    assert reasons["DAC"] == "reaches only 1 m"
    assert reasons["SR"] == "ties, but costs $400 more"
    assert reasons["ZR"] == "not sold at 200G a lane"
    assert reasons["LPO"] == "needs linear ports"
    assert reasons["CPO"] == "needs a switch built with it"
    assert media.choose(1, priority="power").reasons["ACC"] == "draws 1.4 W more"
    assert media.choose(1, priority="latency").reasons["AEC"] == "takes 60 ns longer"
    assert media.choose(1, ports="co_packaged").reasons["DAC"] == "has nowhere to plug in"
    assert media.choose(10, prices_usd={"AOC": 9, "SR": 9}).reasons["SR"] == "ties, but draws 1 W more"
    assert media.choose(1e5).winner is None and media.choose(1e5).reasons["ZR"] == "reaches only 80 km"


def test_a_link_has_two_ends_and_a_co_packaged_switch_only_one_of_them():
    sold = media.sold_at(100)
    to_nic, to_switch = (media.choose(100, 800, 100, ports="co_packaged", to_nic=n).winner for n in (True, False))
    assert to_switch.power_w == 2 * sold["CPO"].plug_w
    assert to_nic.power_w == sold["CPO"].plug_w + sold["DR"].plug_w


def test_lessons_07_and_08_pay_the_same_for_a_transceiver():
    assert media.sold_at(100)["SR"].end_usd == rail_cost.compare(4096, 64, 8).transceiver_usd


GOOD = {"distance_m": 3, "link_gbps": 400, "lane_gbps": 100, "priority": "cost", "ports": "linear", "to_nic": True}


@every_argument([(media.choose, GOOD | {"prices_usd": {}}), (media.sold_at, {"lane_gbps": 50})])
def test_a_bad_value_is_refused_by_name(function, good, name):
    assert_refused_by_name(function, good, name)


@pytest.mark.parametrize("price", [-1, float("nan"), float("inf"), "100", None, True])
def test_a_bad_price_is_refused_in_words(price):
    with pytest.raises(InputError, match="The price of DAC must be a number from 0"):
        media.choose(1, prices_usd={"dac": price})


def test_an_unknown_medium_or_an_impossible_link_is_explained():
    with pytest.raises(InputError, match="Did you mean 'DAC'"):
        media.choose(1, prices_usd={"DACs": 1})
    with pytest.raises(InputError, match="lanes of 50G cannot make 800G"):
        media.choose(1, 800, 50)


def test_a_coherent_link_draws_the_same_whatever_its_lanes():
    def watts(name, lane_gbps):
        offers = media.choose(1000, link_gbps=400, lane_gbps=lane_gbps).offers
        return next(offer.power_w for offer in offers if offer.medium.name == name)

    assert watts("ZR", 50) == watts("ZR", 100) > watts("ER", 100)
    assert watts("FR", 50) > watts("FR", 100)
