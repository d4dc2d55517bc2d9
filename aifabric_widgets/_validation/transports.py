"""The host path and loss recovery, against measurements, arithmetic and the packet ladder."""

import statistics
from collections.abc import Callable, Iterable, Iterator

from aifabric_widgets import _data, units
from aifabric_widgets._validation.row import Comparison, Row
from aifabric_widgets.models import Cluster, collectives, host_path, ladder, recovery

# The NIC's recovery time is not published. This many packets fits its whole curve best.
_FITTED_PACKETS_IN_FLIGHT = 100
_PERCENT = "{:.1%}".format


def hosts() -> Iterator[Row]:
    measured, paths = _data.published("dcqcn_host"), host_path.compare(40, 1500, 2048)
    for name, path in (("tcp", paths.tcp), ("rdma", paths.rdma)):
        yield _row(f"2 KB at 40G by {name.upper()}", measured[f"{name}_s"], path.time_s, units.format_time, 0.01, True)

    guo = _data.published("tcp_cores")
    needed = host_path.compare(guo["link_gbps"], guo["mtu_bytes"]).tcp.cores_needed
    # Its ratio of sending to receiving is in the model, but its total is not.
    yield _row("Cores for TCP at 40G, both ways", guo["cores"], needed, units.format_number, 0.25)

    socket = host_path.compare(100)
    reported, rate = _data.published("one_socket")["bytes_per_s"], socket.message_bytes / socket.tcp.transfer_s
    yield _row("One socket on 100G (4 to 6 GB/s)", reported, rate, units.format_bytes_per_s, 0.2)

    iperf = _data.published("iperf3")
    eight_cores = host_path.compare(100, iperf["mtu_bytes"], cores=8).tcp.gbps
    yield _row("Eight TCP streams on 100G", iperf["gbps"], eight_cores, units.format_gbps, 0.05)

    perftest = _data.published("perftest")
    for size, gbps in zip(perftest["message_bytes"], perftest["gbps"], strict=True):
        name = f"RDMA writes of {units.format_binary_bytes(size)} from one core"
        model = host_path.compare(400, message_bytes=size, cores=1).rdma.gbps
        yield _row(name, gbps, model, units.format_gbps, 0.3, calibration=size == 256)


def fallback() -> Iterator[Row]:
    """With one core for each NIC. The band runs from jumbo frames to an MTU of 1,500."""
    run = _data.published("tcp_fallback")
    cluster = Cluster(**run["hardware"])
    penalties = [host_path.compare(cluster.nic_gbps, mtu_bytes, cores=1).tcp.penalty for mtu_bytes in (9000, 1500)]
    for size, time_us in zip(run["size_bytes"], run["time_us"], strict=True):
        fast_s, slow_s = (collectives.predict("all_reduce", size, cluster, penalty=each).time_s for each in penalties)
        yield Comparison(
            name=f"Polaris over TCP, all-reduce of {units.format_binary_bytes(size)}",
            published=time_us / 1e6,
            model=fast_s,
            band_top=slow_s,
            format=units.format_time,
            factor=2,
            calibration=False,
        )


def closed_forms() -> Iterator[Row]:
    """This shows only that the library does the arithmetic, so it counts as calibration."""
    table = _data.published("loss_table")

    def columns(scheme: str, *names: str) -> Iterable[tuple[float, ...]]:
        return zip(*(table[f"{scheme}_{name}"] for name in names), strict=True)

    selective = recovery.LossyNetwork().goodput_share("selective")
    yield _row("Selective repeat", table["selective_share"], selective, _PERCENT, 0.0005, True)
    for gbps, trip_s, mtu, share in columns("go_back_n", "gbps", "round_trip_s", "mtu_bytes", "share"):
        network = recovery.LossyNetwork(link_gbps=gbps, round_trip_s=trip_s, mtu_bytes=int(mtu))
        name = f"Go-back-N, {gbps}G, {units.format_time(trip_s)}, MTU {mtu:,}"
        yield _row(name, share, network.goodput_share("go_back_n"), _PERCENT, 0.005, True)
    for packets, share in columns("go_back_0", "packets", "share"):
        model = recovery.go_back_0_efficiency(0.001, int(packets))
        yield _row(f"Go-back-0, {packets:,} packets", share, model, _PERCENT, 0.005, True)
    for size, trip_s, gbps in columns("tcp", "packet_bytes", "round_trip_s", "gbps"):
        name = f"Reno, {size:,} B, {units.format_time(trip_s)}"
        yield _row(name, gbps, recovery.reno_gbps(0.001, trip_s, size, 400), units.format_gbps, 0.005, True)


def against_the_ladder() -> Iterator[Row]:
    """At 1% loss, so that a short run meets many. Timers are made short, since the closed forms leave them out."""
    loss, trip = 0.01, 48

    def simulated(scheme: str, packets: int, runs: int = 1) -> float:
        ladders = (ladder.send(scheme, packets, trip, loss=loss, timeout_s=1e-9, seed=seed) for seed in range(runs))
        return statistics.harmonic_mean([each.efficiency for each in ladders])

    # A loss shows one slot after it happens, so a repair comes a round trip and a slot later.
    go_back_0 = recovery.go_back_0_efficiency(loss, 128, trip + 1)
    reno = recovery.reno_gbps(loss, trip * 1e-6, packet_bytes=1000, link_gbps=8) / 8
    yield _row("Selective repeat", simulated("selective", 20_000), 1 - loss, _PERCENT, 0.005)
    yield _row(
        "Go-back-N", simulated("go_back_n", 50_000), recovery.go_back_n_efficiency(loss, trip + 1), _PERCENT, 0.05
    )
    yield _row("Go-back-0, 128 packets", simulated("go_back_0", 128, runs=300), go_back_0, _PERCENT, 0.15)
    yield _row("Reno, whose formula spaces losses evenly", simulated("tcp", 30_000), reno, _PERCENT, 0.2)


def real_nics() -> Iterator[Row]:
    curves = _data.published("goodput_under_loss")
    for loss in (1e-3, 1e-2):
        index = curves["loss"].index(loss)
        go_back_n, selective = (curves[name][index] / curves[name][0] for name in ("go_back_n_gbps", "selective_gbps"))
        model = recovery.go_back_n_efficiency(loss, _FITTED_PACKETS_IN_FLIGHT)
        yield _row(f"Go-back-N at {loss:.1%} loss", go_back_n, model, _PERCENT, 0.15, calibration=True)
        yield Comparison(
            name=f"Selective repeat at {loss:.1%} loss",
            published=selective,
            model=recovery.LossyNetwork(loss=loss).goodput_share("selective"),
            format=_PERCENT,
            tolerance=0.15,
            calibration=False,
            known_miss="The formula is a ceiling: it takes a repair to cost one packet, and nothing else.",
            known_error=0.28 if loss == 1e-2 else 0,
        )


def _row(
    name: str,
    published: float,
    model: float,
    format: Callable[[float], str],
    tolerance: float,
    calibration: bool = False,
) -> Row:
    return Comparison(
        name=name, published=published, model=model, format=format, tolerance=tolerance, calibration=calibration
    )


SECTIONS: dict[str, Callable[[], Iterable[Row]]] = {
    "TCP and RDMA in the host": hosts,
    "A collective that fell back to TCP (one core a NIC; the band is from MTU 9,000 to 1,500)": fallback,
    "Goodput at 0.1% loss (against the same formulas worked out separately, not measurements)": closed_forms,
    "Goodput at 1% loss (the formulas against the packet ladder)": against_the_ladder,
    "Goodput of real 100G NICs (go-back-N's packets in flight are fitted)": real_nics,
}
