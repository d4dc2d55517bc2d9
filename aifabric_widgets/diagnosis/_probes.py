"""What each tool would show on a mystery's cluster. All but nccl-tests are cut down to the columns that matter."""

from collections.abc import Sequence

from aifabric_widgets import units
from aifabric_widgets.diagnosis import _case, _made
from aifabric_widgets.diagnosis._case import NODES, RAILS, Case
from aifabric_widgets.formats.nccl_tests import Run
from aifabric_widgets.models import Server, server_paths
from aifabric_widgets.models.communication import _group
from aifabric_widgets.models.transport import _timers

Table = tuple[tuple[str, ...], ...]

COLLECTIVE = "all_gather"
RAIL_GBPS = units.gbps(_group.whole_cluster(_case.cluster(2)).lone_nic_bytes_per_s)
_ITERATIONS = 20
_FLOW_GB = 400


def benchmark(case: Case, nodes: Sequence[int]) -> Run:
    cluster, rng = _case.cluster(len(nodes)), case.rng(*nodes)
    times_s = _made.modelled_times_s(COLLECTIVE, cluster, case.penalty(nodes), rng)
    if case.has("packet_loss", *nodes) and len(nodes) > 1:
        # Each iteration ends with one last packet over the bad link, and a row is their mean.
        timeouts = rng.binomial(_ITERATIONS, _case.LOSS, size=len(times_s)).tolist()
        for size, count in zip(times_s, timeouts, strict=True):
            times_s[size] += count * _timers.RDMA_S / _ITERATIONS
    return _made.run(COLLECTIVE, cluster, times_s, [f"node{node}" for node in nodes])


def rails(case: Case, nodes: Sequence[int]) -> Table:
    """One flow at a time, so nothing collides. perftest runs outside the job, and so uses RDMA even if NCCL cannot."""
    rng, rows = case.rng(0, *nodes), []
    slowed = RAIL_GBPS * case.penalty(nodes).bandwidth_share
    for rail in range(RAILS):
        kind = case.kind if case.node in nodes else None
        here = kind if rail == case.rail else None
        from_host = slowed if here in ("slow_port", "packet_loss") else RAIL_GBPS
        from_gpu = slowed if here == "mispaired_nic" or kind == "slow_pcie" else from_host
        cells = [f"{gbps * rng.uniform(0.99, 1):.1f}" for gbps in (from_host, from_gpu)]
        if kind == "no_gpudirect":
            cells[1] = "failed"
        rows.append((f"mlx5_{rail}", *(["port down"] * 2 if here == "shared_nic" else cells)))
    return (("NIC", "Gb/s, from host memory", "Gb/s, from GPU memory"), *rows)


def topology(case: Case, node: int) -> Table:
    misplaced = case.has("mispaired_nic", node)
    slots = ["other_socket" if misplaced and rail == case.rail else "own_switch" for rail in range(RAILS)]
    server = Server("B200", nic_slots=slots, nvlink=not case.has("no_nvlink", node))
    header, *rows = (line.split() for line in server_paths.topo_matrix(server).splitlines())
    to_next = [server_paths.trace(server, f"GPU {gpu}", f"GPU {(gpu + 1) % RAILS}").label for gpu in range(RAILS)]
    lines = [(row[0], label.replace("#", "18"), *row[1:]) for row, label in zip(rows, to_next, strict=True)]
    return (("", "next GPU", *header), *lines)


def info(case: Case, node: int) -> list[str]:
    nics = [rail for rail in range(RAILS) if not (case.has("shared_nic", node) and rail == case.rail)]
    if case.has("tcp_fallback"):
        lines = ["NET/IB : No device found.", "NET/Socket : Using [0]eth0", "Using network Socket"]
        exits = ["Socket/0"] * RAILS
    else:
        found = " ".join(f"[{number}]mlx5_{rail}:1/RoCE" for number, rail in enumerate(nics))
        lines = [f"NET/IB : Using {found}", "Using network IB"]
        direct = "" if case.has("no_gpudirect", node) else "/GDRDMA"
        exits = [f"IB/{max(0, sum(nic <= gpu for nic in nics) - 1)}{direct}" for gpu in range(RAILS)]
    first, next_first = (node - 1) * RAILS, node % NODES * RAILS
    inside = "SHM/direct/direct" if case.has("no_nvlink", node) else "P2P/CUMEM"
    lines.append(f"Channel 00/0 : {first}[0] -> {first + 1}[1] via {inside}")
    return lines + [
        f"Channel {gpu:02}/0 : {first + gpu}[{gpu}] -> {next_first + gpu}[{gpu}] [send] via NET/{way_out}"
        for gpu, way_out in enumerate(exits)
    ]


def counters(case: Case) -> Table:
    """After a run on all the nodes. A few errors on a healthy link are normal."""
    rng, rows = case.rng(), []
    for node in range(1, NODES + 1):
        errors = int(rng.integers(200_000, 900_000) if case.has("packet_loss", node) else rng.poisson(1))
        up = RAILS - case.has("shared_nic", node)
        slowest = 200 if case.has("slow_port", node) else 400
        flows = 0 if case.has("tcp_fallback") else case.flows_by_uplink[node - 1]
        uplink = (f"uplink {node}", f"{flows * _FLOW_GB:,}")
        rows.append((f"node{node}", f"{up} of {RAILS}", f"{slowest}G", f"{errors:,}", *uplink))
    return (("ports to", "up", "slowest", "CRC errors", "leaf 1", "GB sent"), *rows)
