"""What this lesson's panels share: the colours of media, numbers as words, and the buyer's controls."""

import math

from aifabric_widgets import _amounts, units
from aifabric_widgets.models import media
from aifabric_widgets.models.cabling import _on_sale
from aifabric_widgets.ui import controls
from aifabric_widgets.ui._control import AnyControl

COLORS = {"passive copper": "third", "active copper": "fourth", "multimode": "second", "single-mode": "first"}

metres = _amounts.length


def one_in(rate: float) -> str:
    """
    >>> one_in(2.4e-4), one_in(2e-9), one_in(1e-20)
    ('1 in 4,170', '1 in 10⁹', 'none')
    """
    if rate < 1e-15:
        return "none"
    if rate > 1e-6:
        return f"1 in {units.format_number(1 / rate)}"
    return "1 in 10" + str(round(-math.log10(rate))).translate(str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹"))


def buyer_controls() -> dict[str, AnyControl]:
    ports = {"Standard": "standard", "Linear, for LPO": "linear", "Co-packaged": "co_packaged"}
    factors = [0.25, 0.5, 1, 1.5, 2, 3, 5]
    return {
        "priority": controls.menu("Least", {name.title(): name for name in _on_sale.MEASURES}, "cost"),
        "ports": controls.menu("Switch ports", ports, "standard"),
        "copper_prices": controls.steps("Copper prices (assumed)", factors, 1, units.format_ratio, any_value=True),
        "optics_prices": controls.steps("Optics prices (assumed)", factors, 1, units.format_ratio, any_value=True),
    }


def prices(copper_factor: float, optics_factor: float) -> dict[str, dict[str, float]]:
    """The keyword that gives a model the changed prices, or none, so that Code stays short."""
    factors = {name: copper_factor if each.copper else optics_factor for name, each in media.sold_at(100).items()}
    changed = {name: media.sold_at(100)[name].end_usd * factor for name, factor in factors.items() if factor != 1}
    return {"prices_usd": changed} if changed else {}
