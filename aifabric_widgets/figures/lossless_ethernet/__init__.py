"""The figures of lesson 05."""

from aifabric_widgets.figures.lossless_ethernet._marking import (
    feedback_loop,
    header_byte,
    marking_ramp,
    rate_cuts,
    thresholds,
    too_low,
)
from aifabric_widgets.figures.lossless_ethernet._pausing import (
    counted_by_port,
    credits,
    late_bytes,
    pause_and_resume,
    pfc_alone,
    shared_pool,
    triangle,
)
from aifabric_widgets.figures.lossless_ethernet._queues import eight_priorities, head_of_line, incast, one_minute
from aifabric_widgets.figures.lossless_ethernet._results import beside_ns3, collective_times, step_times, storm_timeline

__all__ = [
    "beside_ns3",
    "collective_times",
    "counted_by_port",
    "credits",
    "eight_priorities",
    "feedback_loop",
    "head_of_line",
    "header_byte",
    "incast",
    "late_bytes",
    "marking_ramp",
    "one_minute",
    "pause_and_resume",
    "pfc_alone",
    "rate_cuts",
    "shared_pool",
    "step_times",
    "storm_timeline",
    "thresholds",
    "too_low",
    "triangle",
]
