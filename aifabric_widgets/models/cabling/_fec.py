"""The Reed-Solomon code that every PAM4 lane carries."""

from aifabric_widgets import _data

CODE = _data.figure("cabling", "fec")
GROWTH: float = CODE["symbols"] / CODE["data_symbols"]
MOST_RAW_ERRORS: float = CODE["most_raw_errors"]


def codeword_s(line_gbps: float) -> float:
    """A receiver must wait for a whole codeword before it can repair any of it."""
    return float(CODE["symbols"] * CODE["symbol_bits"] / line_gbps / 1e9)
