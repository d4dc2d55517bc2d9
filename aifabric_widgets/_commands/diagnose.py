"""`aifabric diagnose`."""

import argparse
import json
import sys
from dataclasses import fields
from typing import Any

from aifabric_widgets import _checks, catalog, diagnosis
from aifabric_widgets.diagnosis._hardware import Stated
from aifabric_widgets.formats import design_file, nccl_tests
from aifabric_widgets.formats._design import reading
from aifabric_widgets.formats._nccl import cleaning
from aifabric_widgets.models.communication.collectives import COLLECTIVES


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("logs", metavar="LOG", nargs="+", help="output of nccl-tests, as text or JSON; - is stdin")
    parser.add_argument("--json", action="store_true", help="print one JSON object")
    parser.add_argument("--check", action="store_true", help="exit with status 1 unless every run is healthy")
    stated = parser.add_argument_group("the run", "What you leave out is inferred from the log, or assumed.")
    stated.add_argument("--design", metavar="FILE", help="take the servers from a design, such as one with a [gpu]")
    stated.add_argument("--gpu", help=", ".join(catalog.gpus()))
    stated.add_argument("--nic", help=", ".join(catalog.nics()))
    stated.add_argument("--nodes", type=int, metavar="N")
    stated.add_argument("--gpus-per-node", type=int, metavar="N", help="those that the run used")
    stated.add_argument("--nics-per-node", type=int, metavar="N", help="those that the run should have used")
    stated.add_argument("--nic-gbps", type=float, metavar="GBPS", help="one NIC's speed, one way")
    stated.add_argument("--nvlink-domain", type=int, metavar="N", help="the GPUs that NVLink joins, if not the usual")
    stated.add_argument("--collective", help=", ".join(COLLECTIVES))


def run(parsed: argparse.Namespace) -> int:
    flags = {each.name: value for each in fields(Stated) if (value := getattr(parsed, each.name)) is not None}
    stated = Stated(**(_servers_of(parsed.design, flags) if parsed.design else {}) | flags)
    report = diagnosis.diagnose([run for log in parsed.logs for run in _read(log)], **vars(stated))
    print(json.dumps(report.as_dict()) if parsed.json else report)
    lacking = [name for name in vars(stated) if any(name in each.missing for each in report.runs)]
    if lacking and not parsed.json:
        print(f"\nState what is missing with {', '.join('--' + name.replace('_', '-') for name in lacking)}.")
    return 1 if parsed.check and not report.healthy else 0


def _servers_of(design: str, flags: dict[str, Any]) -> dict[str, Any]:
    """A test seldom uses the whole cluster, so the number of its nodes and GPUs is left to its log."""
    cluster = design_file.load(reading.found(design)).cluster
    servers = {name: getattr(cluster, name) for name in ("gpu", "nic", "nvlink_domain")}
    if "nic" not in flags:
        servers["nic_gbps"] = cluster.nic_gbps
    if cluster.nics_per_node != cluster.gpus_per_node:
        servers["nics_per_node"] = cluster.nics_per_node
    return servers


def _read(log: str) -> tuple[nccl_tests.Run, ...]:
    if log != "-":
        return nccl_tests.read_files(log)
    if sys.stdin is None:
        raise _checks.InputError("Cannot read standard input: it is closed.")
    return nccl_tests.read(getattr(sys.stdin, "buffer", sys.stdin).read(cleaning.MOST_BYTES + 1), "standard input")
