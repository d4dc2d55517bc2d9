"""The figures of lesson 04."""

from aifabric_widgets.figures.rdma_vs_tcp._goodput import (
    collective_times,
    last_packets,
    real_nics,
    tcp_sawtooth,
    wasted_packets,
)
from aifabric_widgets.figures.rdma_vs_tcp._hosts import busy_cores, past_the_kernel, small_message, through_the_kernel
from aifabric_widgets.figures.rdma_vs_tcp._ladders import acknowledgements, perftest_latency, three_verbs, trimming
from aifabric_widgets.figures.rdma_vs_tcp._losses import everyone_waits, full_pipe, one_gap
from aifabric_widgets.figures.rdma_vs_tcp._nic import queue_pair, roce_packet

__all__ = [
    "acknowledgements",
    "busy_cores",
    "collective_times",
    "everyone_waits",
    "full_pipe",
    "last_packets",
    "one_gap",
    "past_the_kernel",
    "perftest_latency",
    "queue_pair",
    "real_nics",
    "roce_packet",
    "small_message",
    "tcp_sawtooth",
    "three_verbs",
    "through_the_kernel",
    "trimming",
    "wasted_packets",
]
