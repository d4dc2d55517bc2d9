"""Conversions, and numbers as people read them.

Links are sold in bits a second (Gb/s), and messages are counted in bytes. KB, MB and GB are powers of
1,000; KiB, MiB and GiB are powers of 1,024.
"""

from aifabric_widgets import _digits

__all__ = [
    "GIB",
    "KIB",
    "MIB",
    "bytes_per_s",
    "format_binary_bytes",
    "format_bytes",
    "format_bytes_per_s",
    "format_gbps",
    "format_number",
    "format_ratio",
    "format_share",
    "format_time",
    "gbps",
]

KIB = 2**10
MIB = 2**20
GIB = 2**30


def bytes_per_s(gbps: float) -> float:
    """Gigabits a second, as bytes a second.

    >>> bytes_per_s(400)
    50000000000.0
    """
    return gbps * 1e9 / 8


def gbps(bytes_per_s: float) -> float:
    """Bytes a second, as gigabits a second.

    >>> gbps(450e9)
    3600.0
    """
    return bytes_per_s * 8 / 1e9


def format_number(value: float) -> str:
    """Three significant digits, and never an exponent.

    >>> format_number(0.012345), format_number(2.0), format_number(12345)
    ('0.0123', '2', '12,300')
    """
    return _digits.significant(value)


def format_time(time_s: float) -> str:
    """A time in the unit that suits it, from nanoseconds to days.

    >>> format_time(33.6e-6), format_time(0.9999), format_time(5400)
    ('33.6 µs', '1 s', '1.5 h')
    """
    scales = [(1e-9, "ns"), (1e-6, "µs"), (1e-3, "ms"), (1, "s"), (60, "min"), (3600, "h"), (86400, "d")]
    return _digits.scaled(time_s, scales) if time_s else "0 s"


def format_bytes(size_bytes: float) -> str:
    """A size in powers of 1,000.

    >>> format_bytes(141.1e9)
    '141 GB'
    """
    return _digits.scaled(size_bytes, [(1000**i, f"{p}B") for i, p in enumerate(["", "K", "M", "G", "T", "P"])])


def format_binary_bytes(size_bytes: float) -> str:
    """A size in powers of 1,024, as nccl-tests counts them.

    >>> format_binary_bytes(2**28)
    '256 MiB'
    """
    return _digits.scaled(size_bytes, [(1024**i, f"{p}B") for i, p in enumerate(["", "Ki", "Mi", "Gi", "Ti"])])


def format_gbps(gbps: float) -> str:
    """A rate in bits a second.

    >>> format_gbps(400), format_gbps(3200)
    ('400 Gb/s', '3.2 Tb/s')
    """
    return _digits.scaled(gbps, [(1e-3, "Mb/s"), (1, "Gb/s"), (1e3, "Tb/s"), (1e6, "Pb/s")])


def format_bytes_per_s(bytes_per_s: float) -> str:
    """A rate in bytes a second.

    >>> format_bytes_per_s(50e9)
    '50 GB/s'
    """
    return f"{format_bytes(bytes_per_s)}/s"


def format_share(share: float) -> str:
    """Whole percent, with a decimal where rounding would claim none or all.

    >>> format_share(0.42), format_share(0.004), format_share(0.9999), format_share(1)
    ('42%', '0.4%', '>99.9%', '100%')
    """
    share = round(share, 9)
    if 0 < share < 0.001:
        return "<0.1%"
    if 0.999 < share < 1:
        return ">99.9%"
    return f"{share:.1%}" if 0 < share < 0.01 or 0.99 < share < 1 else f"{share:.0%}"


def format_ratio(ratio: float) -> str:
    """How many times one thing is another.

    >>> format_ratio(1.754)
    '1.75×'
    """
    return f"{format_number(ratio)}×"
