"""The choices that a buyer of cables has."""

from functools import cache

from aifabric_widgets import _checks, _data

LANE_RATES = (25, 50, 100, 200)
LINK_RATES = (25, 50, 100, 200, 400, 800, 1600)
MOST_LANES = 8
PRICED_GBPS = 400
MEASURES = {"cost": "cost_usd", "power": "power_w", "latency": "latency_s"}
PORTS = ("standard", "linear", "co_packaged")


def usual_lane_gbps(link_gbps: float) -> int:
    return next((rate for rate in LANE_RATES if 4 * rate >= link_gbps), LANE_RATES[-1])


@cache
def names() -> tuple[str, ...]:
    return tuple(row["name"] for row in _data.rows("media", "medium"))


def price(usd: float) -> str:
    """To the cent, as on an order.

    >>> price(1486), price(249.5)
    ('$1,486', '$249.50')
    """
    return f"${usd:,.2f}".removesuffix(".00")


def lane_rate(lane_gbps: float) -> int:
    return _checks.one_of("lane_gbps", lane_gbps, LANE_RATES)
