"""GPUs that must reach each other over PCIe, because they have no NVLink or have lost it."""

from functools import lru_cache

from aifabric_widgets import catalog, units
from aifabric_widgets.models import _limits
from aifabric_widgets.models.host import _server_data, pcie, server_paths
from aifabric_widgets.models.host.server import Server


@lru_cache(maxsize=64)
def ring_bytes_per_s(gpu: str | catalog.Gpu, gpus: int) -> float:
    """The rate of the slowest, when each of a server's GPUs sends to the next."""
    gpus = min(gpus, _server_data.GPUS)
    generation = generation_for(units.gbps(catalog.gpu(gpu).pcie_bytes_per_s))
    ring = [(f"GPU {each}", f"GPU {(each + 1) % gpus}") for each in range(gpus)]
    paths = server_paths.together(Server(gpu, pcie_generation=generation, nvlink=False), ring)
    return units.bytes_per_s(min(path.gbps for path in paths))


def generation_for(gbps: float) -> int:
    """The oldest generation whose 16 lanes reach this rate, or else the newest."""
    oldest, newest = _limits.PCIE_GENERATIONS
    return next((each for each in range(oldest, newest) if pcie.link_gbps(each) >= gbps), newest)
