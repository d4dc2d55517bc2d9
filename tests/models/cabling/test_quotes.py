"""Quotes as buyers type and paste them."""

import random
from math import inf

import pytest

from aifabric_widgets.models import Cluster, Fabric, floor, media
from aifabric_widgets.models.cabling import _quotes


def meaning(quotes):
    return [quote[:3] for quote in _quotes.read(quotes)]


def cost_usd(medium, *link, **more):
    return next(offer.cost_usd for offer in media.choose(*link, **more).offers if offer.medium.name == medium)


@pytest.mark.parametrize(
    "typed",
    [
        *["AOC, $250", "aoc $250", "  Aoc ,$ 250 ; ", "AOC,250", "AOC: 250", "AOC=250", "AOC 250$", "AOC, $250."],
        *["AOC - $250", "AOC – 250", "AOC-$250", "AOC @ $250 each", "AOC 250 each", "AOC $250/ea", "AOCs at $250.00"],
        *["AOC US$250", "AOC USD 250", "AOC 250 usd", "AOC, 250 dollars", "AOC $250 USD", "AOC 250,00 $", "AOC $0.25k"],
        *["$250 AOC", "$250 for an AOC", "“AOC, $250”", '"AOC","$250"', "`AOC, $250`", "- AOC: $250", "AOC\t250\r\n"],
        *[
            "AOC,\u00a0$250",
            "\ufeffAOC, $2\u200b50",
            "\uff21OC\uff0c\uff04\uff1250",
            "AOC ($250)",
            "AOC $250 per cable",
            "1. AOC $250",
        ],
        *["400G AOC $250", "AOC $250 400GbE", "Acme 400G QSFP-DD AOC, $250", "100 x AOC at $250", "AOC, 400 Gb/s, 250"],
        *["AOC, $250, offer of 3 May", "AOC, 250, offer of 3 May", "AOC $250 from Dr Lee", "AOC, $250, 2026-05-03"],
        *["AOC $250 - 3 weeks", "AOC $250, Müller & Söhne", "AOC $250 (PO 4471)", "AOC, $250, <b>new</b>"],
    ],
)
def test_a_quote_means_the_same_however_it_is_typed(typed):
    assert meaning(typed) == [("AOC", inf, 250)]
    winner = media.choose(7, quotes=typed).winner
    assert (winner.medium.name, winner.cost_usd) == ("AOC", 250)


@pytest.mark.parametrize("price", ["$1,250.50", "1250.5", "$1 250.50", "1.250,50 $", "1'250.50 USD", "1\u202f250,50"])
def test_thousands_and_cents(price):
    assert meaning(f"400GBASE-LR4 {price}") == [("LR", inf, 1250.5)]


@pytest.mark.parametrize(
    "typed",
    [
        *["ACC, 2.5 m, $90", "2.5m ACC $90", "ACC $90 for 2,5 metres", "ACC,2.5M,90", "ACC,$90,2.5m", "ACC 250cm 90"],
        *["ACC - 2.5m - $90", "ACC (2.5-meter): $90", "ACC up to 2.5 m 90", "ACC\t2.5 m\t$90.00", "ACC-2.5M $90"],
    ],
)
def test_a_length_may_stand_anywhere(typed):
    assert meaning(typed) == [("ACC", 2.5, 90)]


@pytest.mark.parametrize("between", ["; ", ";;", "\n", "\r\n", ", ", ",", " and ", " ", " | ", " / ", "\uff1b"])
def test_several_quotes(between):
    assert meaning(f"AOC, $250{between}dac 2m $90") == [("AOC", inf, 250), ("DAC", 2, 90)]


def test_a_comma_ends_a_quote_only_before_another_medium():
    assert meaning("$250 AOC, from Acme, 2 m DAC, $90, in stock") == [("AOC", inf, 250), ("DAC", 2, 90)]
    assert meaning(" ; ") == []


@pytest.mark.parametrize(
    ("typed", "words"),
    [
        ("ACO, $250", "Quote 1 names no medium. Use DAC, ACC"),
        ("$250", "names no medium"),
        ("AOC, $250; DAC", "Quote 2 has no clear price"),
        ("AOC, 10, 250", "no clear price"),
        ("AOC,10,250", "no clear price"),
        ("AOC, offer of 3 May", "no clear price"),
        ("AOC, 3 May", "no clear price"),
        ("AOC $25O", "no clear price"),
        ("AOC $1e3", "no clear price"),
        ("AOC $1.2M", "no clear price"),
        ("AOC nan", "no clear price"),
        ("AOC, €250", "not in US dollars"),
        ("AOC 250 EUR", "not in US dollars"),
        ("AOC C$250", "not in US dollars"),
        ("AOC, -$250", "minus sign"),
        ("AOC $-250", "minus sign"),
        ("AOC $200-250", "range of prices"),
        ("AOC 200–$250", "range of prices"),
        ("AOC $200 to 250", "range of prices"),
        ("AOC $25/m", "not for one piece"),
        ("DR $600 per pair", "not for one piece"),
        ("AOC $25,000 for 100", "not for one piece"),
        ("AOC $1.250", "read in two ways"),
        ("AOC $2,50,0", "read in two ways"),
        ("DAC\t2\t100", "read in two ways"),
        ("AOC $250 100 pieces", "read in two ways"),
        ("AOC $0", "from one cent"),
        ("AOC $" + "9" * 150, "from one cent"),
        ("AOC $250 (list $400)", "more than one price"),
        ("AOC or AEC $250", "more than one medium"),
        ("AOC 3 m 5 m $250", "more than one length"),
        ("AOC 3-5 m $250", "range of lengths"),
        ("AOC 0 m $250", "length of zero"),
        ("450G AOC $250", "450G"),
        ("AOC $250 \x1b[2J", "cannot be printed"),
        ("AOC $250, " + "long " * 50, "Shorten its remark"),
        ("AOC $250;" * 500, "4,000 characters"),
        (250, "must be text"),
    ],
    ids=lambda value: repr(value)[:30],
)
def test_an_unclear_quote_is_refused_with_its_reason(typed, words):
    with pytest.raises(ValueError, match=r"^quotes must be ") as refusal:
        media.choose(7, quotes=typed)
    assert words in refusal.value.plain


def test_any_jumble_is_read_or_refused():
    parts = [*"$$,,.. -'k05²٣;(", "AOC", "DR4", "250", "1,000", " m", "G", "usd", " and ", "\u017fr"]
    chance, outcomes = random.Random(0), set()
    for _ in range(5000):
        try:
            quotes = _quotes.read("AOC " + "".join(chance.choices(parts, k=chance.randint(1, 7))))
        except ValueError as refusal:
            assert refusal.plain.startswith("Quote ")
            outcomes.add("refused")
        else:
            assert all(quote.usd > 0 and quote.medium in media.sold_at(100) for quote in quotes)
            outcomes.add("read")
    assert outcomes == {"read", "refused"}


def test_a_quote_is_for_a_whole_cable_or_for_one_transceiver():
    assert cost_usd("AOC", 20, 800, quotes="AOC $250") == 250
    assert cost_usd("DR", 400, quotes="DR $300") == 600 + 400 * media.sold_at(100)["DR"].usd_per_m
    assert cost_usd("AOC", 20, quotes="AOC $250", prices_usd={"AOC": 1}) == 250


def test_a_quote_holds_only_up_to_its_length_and_at_its_speed():
    quotes = "AOC 10 m $300; AOC 10 m $280; AOC 20 m $260; 800G AOC 30 m $1"
    assert [cost_usd("AOC", m, quotes=quotes) for m in (10, 11, 21)] == [280, 260, cost_usd("AOC", 21)]
    assert cost_usd("AOC", 21, 800, quotes=quotes) == 1


def test_a_floor_chooses_again_at_quoted_prices():
    lines = floor.plan(Cluster(nodes=128), Fabric(), quotes="AOC, $250").lines[1:]
    assert "AEC" not in {line.medium.name for line in lines}
    assert {(line.cost_usd / line.count, line.quote) for line in lines if not line.medium.copper} == {
        (250, "AOC, $250")
    }
    assert {line.quote for line in lines if line.medium.copper} == {""}
