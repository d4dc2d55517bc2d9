"""How long a sender waits before it takes silence for a loss."""

# NCCL_IB_TIMEOUT=20, which is its default.
RDMA_S = 4.096e-6 * 2**20
# The least that Linux waits.
TCP_S = 0.2
# Assumed.
ULTRA_ETHERNET_S = 100e-6
