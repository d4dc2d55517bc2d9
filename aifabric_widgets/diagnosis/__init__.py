"""Is this cluster healthy? Runs of nccl-tests, judged against the collective model.

`_hardware.py` works out what a run was made on, `_band.py` compares it with a healthy cluster, `_causes.py` ranks the
faults that would explain a slow one, and `_pairs.py` finds the node that slow pairs share.
"""

from collections.abc import Sequence

from aifabric_widgets import _checks, catalog
from aifabric_widgets.diagnosis import _pairs, _verdict
from aifabric_widgets.diagnosis._hardware import Stated
from aifabric_widgets.diagnosis._report import Report
from aifabric_widgets.formats.nccl_tests import Run

__all__ = ["Report", "diagnose"]


def diagnose(
    runs: Sequence[Run],
    *,
    gpu: str | catalog.Gpu | None = None,
    nodes: int | None = None,
    gpus_per_node: int | None = None,
    nics_per_node: int | None = None,
    nic_gbps: float | None = None,
    nvlink_domain: int | None = None,
    collective: str | None = None,
    nic: str | catalog.Nic | None = None,
) -> Report:
    """What is stated holds for every run. The rest is inferred from each run's log, or assumed.

    >>> from aifabric_widgets.formats import nccl_tests
    >>> row = "1073741824 268435456 float sum -1 600000 1.79 3.47 0 600000 1.79 3.47 0"
    >>> (finding,) = diagnose(nccl_tests.read(row), gpu="A100", nodes=4).runs
    >>> finding.verdict, finding.causes[0].id
    ('slow', 'tcp_fallback')
    """
    if not isinstance(runs, list | tuple) or not runs or not all(isinstance(run, Run) for run in runs):
        raise _checks.InputError("runs must be what nccl_tests.read or nccl_tests.read_files returns.")
    stated = Stated(
        gpu=gpu,
        nic=nic,
        nodes=nodes,
        gpus_per_node=gpus_per_node,
        nics_per_node=nics_per_node,
        nic_gbps=nic_gbps,
        nvlink_domain=nvlink_domain,
        collective=collective,
    )
    findings = tuple(_verdict.judge(run, stated) for run in runs)
    return Report(runs=findings, pairs=_pairs.from_findings(findings))
