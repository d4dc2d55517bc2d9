"""The "How long does it take?" figures, written the usual way with `interact` and `show`."""

from typing import Any

import ipywidgets
from bokeh.io import output_notebook, show
from bokeh.layouts import row
from bokeh.plotting import figure
from bokeh.resources import Resources

from aifabric_widgets.models import Cluster, collectives
from aifabric_widgets.models.evidence import _collective_runs
from aifabric_widgets.panels._traffic_patterns.curves import SIZES


def _draw(nic_gbps: float) -> None:
    cluster = Cluster("A100", nodes=4, nic_gbps=nic_gbps)
    chosen = collectives.predict("all_reduce", 2**28, cluster)
    run = _collective_runs.nearest("all_reduce", cluster)
    factor = collectives.bus_factor("all_reduce", cluster.gpus) / 1e9
    look: dict[str, Any] = {"width": 410, "height": 300, "x_axis_type": "log", "toolbar_location": None}
    look |= {"tools": "hover", "x_axis_label": "Message size"}
    time, busbw = figure(y_axis_type="log", y_axis_label="Time", **look), figure(y_axis_label="busbw", **look)

    for algorithm in collectives.algorithms("all_reduce", cluster):
        curve = [collectives.predict("all_reduce", size, cluster, algorithm) for size in SIZES]
        time.line(SIZES, [each.time_s for each in curve])
        busbw.line(SIZES, [each.busbw_bytes_per_s / 1e9 for each in curve])
    sizes, times_s = [*run.size_bytes, chosen.size_bytes], [*(us / 1e6 for us in run.time_us), chosen.time_s]
    time.scatter(sizes, times_s)
    busbw.scatter(sizes, [factor * size / time_s for size, time_s in zip(sizes, times_s, strict=True)])
    for plot, level, label in ((time, chosen.latency_s, "floor"), (busbw, chosen.ceiling_bytes_per_s / 1e9, "ceiling")):
        plot.line([SIZES[0], SIZES[-1]], [level, level], line_dash="dotted")
        plot.text([SIZES[0]], [level], text=[label])
    show(row(time, busbw))


def load_bokeh() -> None:
    output_notebook(Resources(mode="inline", components=["bokeh"]), hide_banner=True)


def display() -> None:
    slider = ipywidgets.SelectionSlider(description="NIC speed", options=[25, 50, 100, 200, 400, 800, 1600], value=200)
    ipywidgets.interact(_draw, nic_gbps=slider)
