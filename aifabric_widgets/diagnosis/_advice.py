"""What each cause is called, and how to confirm it."""

from typing import NamedTuple


class Advice(NamedTuple):
    title: str
    command: str
    look_for: str


ADVICE = {
    "tcp_fallback": Advice(
        "NCCL fell back to TCP sockets",
        "mpirun -x NCCL_DEBUG=INFO all_reduce_perf | grep 'Using network'",
        "Socket means TCP. Then check that ibv_devinfo works where the job runs, and that any network plugin loads.",
    ),
    "slow_pcie": Advice(
        "The PCIe path from GPU to NIC is capped",
        "sudo lspci -vvv | grep -E 'ACSCtl|LnkSta:'",
        "SrcValid+ means that ACS is on, and downgraded a narrow link. With neither, suspect the IOMMU or a PCIe "
        "switch: compare ib_write_bw -b with and without --use_cuda.",
    ),
    "mispaired_nic": Advice(
        "A GPU is paired with a distant NIC",
        "nvidia-smi topo -m",
        "In most servers each GPU needs a NIC at PIX or PXB, since PHB, NODE and SYS go through a CPU. A healthy "
        "GB200 or GB300 does go through its CPU: compare it with a good node.",
    ),
    "shared_nic": Advice(
        "GPUs share too few NICs",
        "ibstat | grep State; echo $NCCL_IB_HCA",
        "Every NIC should be Active, and none left out by NCCL_IB_HCA. There, mlx5_1 also means mlx5_10, unless the "
        "list starts with =.",
    ),
    "no_gpudirect": Advice(
        "GPUDirect RDMA is off",
        "mpirun -x NCCL_DEBUG=INFO all_reduce_perf | grep 'via NET'",
        "Each connection should end in GDRDMA. If none does, load nvidia-peermem or use a driver with DMA-BUF.",
    ),
    "slow_port": Advice(
        "A link came up below its speed",
        "ibstat | grep Rate",
        "Every port of every node should show the NIC's full rate.",
    ),
    "packet_loss": Advice(
        "A link is losing packets",
        "rdma statistic show",
        "packet_seq_err, out_of_sequence and local_ack_timeout_err should not rise during a run.",
    ),
    "hash_collisions": Advice(
        "Flows collide on the uplinks",
        "mpirun -x NCCL_IB_QPS_PER_CONNECTION=4 all_gather_perf -b 8G -e 8G",
        "More queue pairs should help, and so should nodes that share a leaf. Compare the uplinks' byte counters.",
    ),
    "no_nvlink": Advice(
        "GPUs are not using NVLink",
        "nvidia-smi topo -m; echo $NCCL_P2P_DISABLE",
        "Every pair of GPUs should show NV and a number, and peer-to-peer should not be disabled.",
    ),
    "slow_nvlink": Advice(
        "A GPU has lost NVLinks, or is throttled",
        "nvidia-smi nvlink --status; nvidia-smi -q -d PERFORMANCE",
        "Every link should be active at the same rate, and no GPU slowed by heat or power.",
    ),
}
