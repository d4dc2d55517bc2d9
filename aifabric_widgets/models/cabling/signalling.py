"""How a lane carries its bits: voltage levels, symbols, and the code that repairs their errors.

NRZ has two levels, and so one bit a symbol. PAM4 has four, and two bits, but its levels are a third as far apart.
It makes so many errors that every PAM4 lane carries forward error correction (FEC): a Reed-Solomon code that adds 30
check symbols to every 514, and repairs up to 15 wrong ones.

Assumed: errors strike bits independently. Real ones come in bursts, which the code repairs less well. Left out: the
second, inner code that some optics add at 200G a lane.
"""

import math
from dataclasses import dataclass

from aifabric_widgets import _checks
from aifabric_widgets.models.cabling import _fec, _on_sale

__all__ = ["Lane", "errors_after_fec", "lane"]

_FASTEST_NRZ_GBPS = 25


@dataclass(frozen=True, kw_only=True)
class Lane:
    """One lane's voltage levels, and its rate on the wire."""

    gbps: int
    levels: int
    line_gbps: float
    """With framing and check symbols."""

    @property
    def modulation(self) -> str:
        return "NRZ" if self.levels == 2 else "PAM4"

    @property
    def gbaud(self) -> float:
        """Billions of symbols a second."""
        return self.line_gbps / math.log2(self.levels)

    @property
    def nyquist_ghz(self) -> float:
        """The frequency of its quickest pattern, which goes up in one symbol and down in the next."""
        return self.gbaud / 2

    @property
    def penalty_db(self) -> float:
        """How much closer its levels are than NRZ's."""
        return 20 * math.log10(self.levels - 1)


def lane(lane_gbps: int) -> Lane:
    """The usual signalling for a lane of 25, 50, 100 or 200 Gb/s.

    >>> fast = lane(100)
    >>> fast.modulation, round(fast.line_gbps, 3), round(fast.gbaud, 3)
    ('PAM4', 106.25, 53.125)
    """
    gbps = _on_sale.lane_rate(lane_gbps)
    if gbps <= _FASTEST_NRZ_GBPS:
        return Lane(gbps=gbps, levels=2, line_gbps=gbps * 66 / 64)
    # Framing adds a bit to every 256, and the markers that align the lanes replace idle time.
    return Lane(gbps=gbps, levels=4, line_gbps=gbps * 257 / 256 * _fec.GROWTH)


def errors_after_fec(bit_error_rate: float) -> float:
    """The share of bits that are still wrong. They are those of the codewords that have too many errors to repair.

    >>> errors_after_fec(2.4e-4) < 1e-12 < errors_after_fec(1e-3)
    True
    """
    raw = _checks.number("bit_error_rate", bit_error_rate, 0, 0.5)
    if not raw:
        return 0.0
    symbols, spoilt = _fec.CODE["symbols"], -math.expm1(_fec.CODE["symbol_bits"] * math.log1p(-raw))
    beyond_repair = range(_fec.CODE["corrected_symbols"] + 1, symbols + 1)
    wrong = sum(n * math.comb(symbols, n) * spoilt**n * (1 - spoilt) ** (symbols - n) for n in beyond_repair)
    return float(wrong / symbols * raw / spoilt)
