"""PCIe, paths through a server, and the collectives that they slow."""

from collections.abc import Callable, Iterable, Iterator

from aifabric_widgets import units
from aifabric_widgets._validation.row import Comparison, Row
from aifabric_widgets.models import Cluster, Fault, Server, collectives, pcie, server_paths
from aifabric_widgets.models.evidence import _collective_runs
from aifabric_widgets.models.host import _server_data

# The same as for the collective model's large messages.
_TOLERANCE = 0.15


def pcie_rates() -> Iterator[Row]:
    """This shows only that the library does the arithmetic, so it counts as calibration."""
    for generation, gbps in _server_data.column("pcie_x16_in_linux", "generation", "gbps").items():
        yield _rate(f"PCIe {generation} x16, as Linux reports it", gbps, pcie.link_gbps(generation), 0.001, True)
    for generation, published in _server_data.column("pcie_x16", "generation", "bytes_per_s").items():
        yield Comparison(
            name=f"PCIe {generation} x16, in whole GB/s",
            published=published,
            model=units.bytes_per_s(pcie.link_gbps(generation)),
            format=units.format_bytes_per_s,
            tolerance=0.02,
            calibration=True,
        )


def paths() -> Iterator[Row]:
    value = _server_data.value
    near, far = _gbps(Server("B200")), _gbps(Server("B200", nic_slots=["same_socket"]))
    yield _rate("400G NIC on the GPU's PCIe switch", value("near_and_far_nic", "near_gbps"), near, 0.05)
    yield _rate("The same, at another site", value("near_nic_elsewhere", "gbps"), near, 0.05)
    yield _rate("400G NIC through the CPU (NODE)", value("near_and_far_nic", "far_gbps"), far, 0.01, True)

    on_switch, on_cpu = (
        _gbps(Server("A100", nic_gbps=200, pcie_generation=4, nic_slots=[slot])) for slot in ("own_switch", "cpu")
    )
    yield _rate("200G NIC on a PCIe 4 switch", units.gbps(value("nic_200g", "on_switch_bytes_per_s")), on_switch, 0.05)
    yield Comparison(
        name="200G NIC on the CPU",
        published=units.gbps(value("nic_200g", "on_cpu_bytes_per_s")),
        model=on_cpu,
        format=units.format_gbps,
        tolerance=_TOLERANCE,
        calibration=False,
        known_miss="The model gives every CPU the forwarding rate that was measured on one newer server.",
        known_error=0.16,
    )
    one_link = Server(nic_gbps=200, nic_lanes=int(value("desktop_port", "lanes")))
    yield _rate("200G NIC on PCIe 5 x4", value("desktop_port", "gbps"), _gbps(one_link))

    no_peers = Server(nvlink=False, gpudirect=False)
    together, apart = (server_paths.trace(no_peers, "GPU 0", gpu, load="both_ways").gbps for gpu in ("GPU 1", "GPU 2"))
    yield Comparison(
        name="Copying GPUs: one PCIe switch against two",
        published=value("shared_uplink", "share"),
        model=together / apart,
        format=units.format_share,
        tolerance=0.01,
        calibration=True,
    )


def slowed_collectives() -> Iterator[Row]:
    """No constant of the server came from these runs, but they are among those that tuned the collective model."""
    for run in _collective_runs.runs():
        cluster = Cluster(**run.hardware)
        if "Polaris" in run.name:
            yield _slowed(run, "NICs on the CPU", cluster, Fault("mispaired_nic", slot="cpu", count=2))
        elif (cluster.gpu, cluster.nodes, cluster.nics_per_node) == ("H200", 2, 1):
            yield _slowed(run, "one NIC for eight", Cluster("H200", nodes=2), Fault("shared_nic", count=8))


def _slowed(run: _collective_runs.Run, cause: str, cluster: Cluster, fault: Fault) -> Row:
    def time_s(algorithm: str | None) -> float:
        return collectives.predict(run.collective, run.size_bytes[-1], cluster, algorithm, faults=fault).time_s

    return Comparison(
        name=f"{run.name}: {run.collective}, {cause}",
        published=run.time_us[-1] * 1e-6,
        model=time_s(run.algorithm),
        band_top=time_s("ring") if cluster.nodes == 2 else None,
        format=units.format_time,
        tolerance=_TOLERANCE,
        calibration=run.calibration,
    )


def _gbps(server: Server) -> float:
    return server_paths.trace(server).gbps


def _rate(name: str, published: float, model: float, tolerance: float = _TOLERANCE, calibration: bool = False) -> Row:
    return Comparison(
        name=name,
        published=published,
        model=model,
        format=units.format_gbps,
        tolerance=tolerance,
        calibration=calibration,
    )


SECTIONS: dict[str, Callable[[], Iterable[Row]]] = {
    "PCIe rates (against the same arithmetic done elsewhere, not measurements)": pcie_rates,
    "Paths through a server": paths,
    "Collectives with a fault in the server, at their largest message": slowed_collectives,
}
