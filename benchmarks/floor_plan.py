"""CPU time to cable 131,072 GPUs: the model alone, and a whole update of its panel."""

import statistics
import tracemalloc
from collections.abc import Iterator
from functools import partial

from aifabric_widgets import panels
from aifabric_widgets.models import Cluster, Fabric, floor
from aifabric_widgets.models.fabric import WIRINGS
from benchmarks.result import Result
from benchmarks.update_cpu import _cpu_ms, _two_bare_figures
from tools.controls import settings

_CLUSTER = Cluster(nodes=16384)
_RACKS_TRIED = 12


def measure() -> Iterator[Result]:
    budget_ms = statistics.median(_cpu_ms(_two_bare_figures) for _ in range(30))
    fabrics = {name: Fabric(name, radix=128) for name in WIRINGS} | {"eight planes": Fabric("multi_plane", planes=8)}
    for name, fabric in fabrics.items():
        make = partial(floor.plan, _CLUSTER, fabric)
        yield Result(f"{name}: {make().cable_count:,} cables", statistics.median(_cpu_ms(make) for _ in range(7)), "ms")

    tracemalloc.start()
    plan = floor.plan(_CLUSTER, fabrics["rail_optimized"])
    peak_bytes = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    yield Result("rail_optimized: peak memory", peak_bytes / 2**20, "MiB")
    yield Result("rail_optimized: one rack's cables, port by port", _cpu_ms(partial(plan.cables, "A09")), "ms")

    panel, times_ms = panels.floor_plan(gpus=_CLUSTER.gpus, wiring="rail_optimized"), []
    # Patches are serialised only once a view has asked for its picture.
    panel._plot.answer({"kind": "snapshot"})
    for name, control in panel.controls.items():
        panel.reset()
        values = [] if name == "gpus" else [value for value in settings(control) if value != control.value]
        for value in values[:: max(1, len(values) // _RACKS_TRIED)]:
            spent_ms = _cpu_ms(partial(setattr, control, "value", value))
            times_ms += [] if panel.error else [spent_ms]
    panel.close()
    yield Result(f"Panel: median of {len(times_ms)} updates", statistics.median(times_ms), "ms", under=budget_ms)
    yield Result("Panel: slowest", max(times_ms), "ms")
