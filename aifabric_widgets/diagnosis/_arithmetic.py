"""What a table gives away by its numbers alone.

busbw over algbw is 2(n - 1)/n for an all-reduce on n GPUs, and 1 for a broadcast or a send. For the rest it is
(n - 1)/n, and their `count` is one GPU's share of `size`.
"""

import math

from aifabric_widgets.formats._nccl.records import RATE_STEP_BYTES_PER_S, TYPE_BYTES, Run
from aifabric_widgets.models import _limits

_ANY = range(1, _limits.GPUS + 1)


def collectives(run: Run, listed_gpus: int) -> tuple[str, ...]:
    """All that could have printed this table, the commonest first."""
    if not run.rows:
        return ("all_reduce",)
    row = run.rows[-1]
    reduces, has_root = row._redop not in ("", "none"), row._root not in (None, -1)
    # These two cannot work in place, so that half goes unchecked.
    in_place = [each._in_place for each in run.rows if each._in_place]
    checked = bool(in_place) and any(each.wrong is not None for each in run.rows)
    direct = checked and all(each.wrong is None for each in in_place)
    if _shares(run) > 1:
        if has_root:
            return ("gather", "scatter")
        if reduces:
            return ("reduce_scatter",)
        return ("alltoall",) if direct else ("all_gather",) if checked else ("all_gather", "alltoall")
    if has_root:
        return ("reduce",) if reduces else ("broadcast",)
    low, high = _factor(run)
    if low > 1 or high < 1:
        return ("all_reduce",)
    if direct or not reduces or (listed_gpus > 2 and high < 4 / 3):
        return ("sendrecv",)
    return ("all_reduce",) if checked else ("all_reduce", "sendrecv")


def gpu_counts(run: Run, collectives: tuple[str, ...]) -> range:
    """The numbers of GPUs that fit the table."""
    if (shares := _shares(run)) > 1:
        return range(shares, shares + 1)
    if collectives != ("all_reduce",):
        return _ANY
    low, high = _factor(run)
    fewest, most = (2 / (2 - factor) if factor < 2 - 2 / _limits.GPUS else _limits.GPUS for factor in (low, high))
    return range(max(1, math.ceil(fewest)), math.floor(most) + 1) or _ANY


def _shares(run: Run) -> int:
    row = run.rows[-1] if run.rows else None
    return row.size_bytes // (row._count * TYPE_BYTES[row._type]) if row and row._count else 1


def _factor(run: Run) -> tuple[float, float]:
    """The least and the most that busbw over algbw can be, given their rounding."""
    low, high = 0.0, 2.0
    for row in run.rows:
        in_place = [row._in_place[1:3]] if row._in_place else []
        for algbw, busbw in ((row.algbw_bytes_per_s, row.busbw_bytes_per_s), *in_place):
            # From 1,000 GB/s the column has room for one decimal.
            error = RATE_STEP_BYTES_PER_S * (0.51 if busbw < 1e12 and algbw < 1e12 else 5.1)
            if algbw > error:
                low, high = max(low, (busbw - error) / (algbw + error)), min(high, (busbw + error) / (algbw - error))
    return low, high
