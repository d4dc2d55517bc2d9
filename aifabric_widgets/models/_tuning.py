"""Every constant of the collective model. None belongs to one cluster.

Those with no value here are fitted to measured runs by `python -m tools.calibrate`, and kept in `data/fitted.json`.
NCCL's own figures are in NVIDIA/nccl, src/graph/tuning.cc.
"""

from dataclasses import dataclass

from aifabric_widgets import _data


@dataclass(frozen=True, kw_only=True)
class Tuning:
    launch_s: float
    """Starting a collective, on an A100."""
    nvlink_hop_s: float
    """Passing a few bytes to the next GPU, on an A100."""
    hopper_delay: float
    """Those two times on Hopper, as a multiple."""
    blackwell_delay: float
    network_hop_s: float
    """Passing a few bytes to the next server, through a ConnectX-7."""
    nic_latencies: float
    """How many times a hop pays what a slower NIC adds to that."""
    nvls_s: float
    """One reduction in the NVSwitch."""
    nvlink_start: float
    """Starting one more message of an all-to-all, as a share of a hop."""
    network_start: float

    nvlink_share: float
    """The share of NVLink's rate that carries data."""
    nvls_hopper: float
    """The busbw that the NVSwitch's adders sustain, over NVLink's rate."""
    nvls_blackwell: float
    cross_rail_share: float
    """The share of a NIC's rate left to a message that goes straight to a GPU on another rail."""
    ll_network_share: float
    """The share of a NIC's rate left to the LL protocol, whose flags a CPU must check."""
    own_copy: float
    """Copying a GPU's own slice into place, as a multiple of the time to read it from memory."""
    ramp_cap: float
    """The most that pipelining costs, as a multiple of the time in hops."""

    # NCCL's planning figure for a tree's efficiency.
    tree_share: float = 0.92
    # Set from the runs with one GPU and one NIC a node, which reach 48.7 to 48.9 of 50 GB/s.
    nic_share: float = 0.98
    # About 20 GB/s from each 200G NIC (NVIDIA/nccl issue 320).
    sharp_share: float = 0.8


TUNING = Tuning(**_data.fitted("collectives")["constants"])
