"""What learners read for the names and numbers of the fabric models."""

from aifabric_widgets import units

WIRINGS = {
    "top_of_rack": "Top-of-rack",
    "rail_optimized": "Rail-optimized",
    "rail_only": "Rail-only",
    "multi_plane": "Two planes",
}
ROUTINGS = {"ecmp": "ECMP", "static": "Static", "flowlet": "Flowlets", "adaptive": "Adaptive", "spray": "Spraying"}

WIRING_MENU = {shown: name for name, shown in WIRINGS.items()}
ROUTING_MENU = {shown: name for name, shown in ROUTINGS.items()}


def ratio(down_over_up: float) -> str:
    return f"{units.format_number(down_over_up)}:1"


def percent(share: float) -> str:
    """With a decimal where there is one, since these lessons deal in eighths and sixteenths.

    >>> percent(1 / 8), percent(0.5), percent(-1e-9)
    ('12.5%', '50%', '0%')
    """
    return f"{round(100 * share, 2 if share * 16 % 1 == 0 else 1) + 0:g}%".replace("-", "−")
