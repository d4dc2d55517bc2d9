"""The ns-3 runs in `data/`, for panels and validation to set beside the models."""

from functools import cache
from typing import Any

import numpy as np

from aifabric_widgets import _data, _files
from aifabric_widgets.models._arrays import Floats
from aifabric_widgets.models.transport import _switch
from aifabric_widgets.models.transport.lossless import Incast
from aifabric_widgets.models.transport.pauses import Spread


@cache
def incast_runs() -> list[dict[str, Any]]:
    return _data.rows("incast_runs", "run")


@cache
def victim_runs() -> list[dict[str, Any]]:
    return _data.rows("victim_runs", "run")


def queue_trace(incast: Incast) -> tuple[Floats, Floats] | None:
    """Seconds and bytes, if a run with these very settings left a trace."""
    if incast.headroom_bytes != _switch.usual_headroom_bytes(incast.link_gbps):
        return None
    for run in incast_runs():
        if "trace" in run and all(getattr(incast, name) == value for name, value in run["settings"].items()):
            return _traces()["time_us"] / 1e6, _traces()[run["trace"]] * 1e3
    return None


def victim_s(spread: Spread) -> float | None:
    if (spread.switches, spread.buffer_bytes) != (2, _switch.BUFFER_BYTES):
        return None
    same = (run for run in victim_runs() if (run["scheme"], run["senders"]) == (spread.cause, spread.senders))
    return next((run["victim_us"] / 1e6 for run in same), None)


@cache
def _traces() -> dict[str, Floats]:
    header, *rows = (_files.shipped("data") / "incast_traces.csv").read_text(encoding="utf-8").splitlines()
    return dict(zip(header.split(","), np.loadtxt(rows, delimiter=",").T, strict=True))
