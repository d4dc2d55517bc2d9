"""Money, power, long times and counts, as people read them."""

from aifabric_widgets import _digits, units

DAY_S = 86_400
_PLURALS = {"leaf": "leaves", "switch": "switches"}


def dollars(usd: float) -> str:
    """
    >>> dollars(3), dollars(12_345), dollars(8.6e6), dollars(1.2e9)
    ('$3', '$12.3k', '$8.6M', '$1.2B')
    """
    scales = [(1, "")] if usd < 1e4 else [(1e3, "k"), (1e6, "M"), (1e9, "B")]
    return "$" + _digits.scaled(usd, scales).replace(" ", "")


def watts(power_w: float) -> str:
    """
    >>> watts(22.4e6)
    '22.4 MW'
    """
    return _digits.scaled(power_w, [(1, "W"), (1e3, "kW"), (1e6, "MW"), (1e9, "GW")])


def days(time_s: float) -> str:
    """
    >>> days(86_400), days(1e6)
    ('1 day', '11.6 days')
    """
    count = units.format_number(time_s / DAY_S)
    return f"{count} day" if count == "1" else f"{count} days"


def counted(number: float, noun: str) -> str:
    """
    >>> counted(1, "leaf"), counted(2048, "leaf"), counted(0.5, "core")
    ('1 leaf', '2,048 leaves', '0.5 cores')
    """
    return f"{number:,.10g} {noun if number == 1 else _PLURALS.get(noun, noun + 's')}"


def tokens(count: float) -> str:
    """
    >>> tokens(2e11), tokens(15.6e12)
    ('200 billion', '15.6 trillion')
    """
    return _digits.scaled(count, [(1, ""), (1e6, "million"), (1e9, "billion"), (1e12, "trillion")]).rstrip()


def length(length_m: float) -> str:
    """
    >>> length(1.5), length(2000)
    ('1.5 m', '2 km')
    """
    return f"{units.format_number(length_m / 1000)} km" if length_m >= 1000 else f"{units.format_number(length_m)} m"
