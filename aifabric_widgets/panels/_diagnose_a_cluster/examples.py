"""The logs that the panel judges until it is given one."""

import itertools
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np

from aifabric_widgets.diagnosis import _made
from aifabric_widgets.formats._nccl import writing
from aifabric_widgets.formats.nccl_tests import Run
from aifabric_widgets.models import Cluster, Fault, Penalty
from aifabric_widgets.models.evidence import _collective_runs

MENU = {
    "Four A100 nodes": "healthy",
    "Ten times too slow": "tcp",
    "Two B200 nodes": "pcie",
    "The same, with SHARP": "sharp",
    "Pairs of six nodes": "pairs",
}
_SICK = {"tcp": "8 × 4 A100, Polaris on TCP", "pcie": "2 × 8 B200, AICR", "sharp": "2 × 8 B200, AICR with SHARP"}
_PAIRED_NODES, _SICK_NODE = 6, "node4"


@dataclass(frozen=True)
class Example:
    title: str
    text: str
    nics: dict[str, Any]


@cache
def example(name: str) -> Example:
    if name == "pairs":
        return Example("Example, made by the model", "".join(map(writing.as_text, _pairs())), _nics(Cluster("B200")))
    record: _made.SickRun | _collective_runs.Run
    if name in _SICK:
        record = next(run for run in _made.sick_runs() if (run.name, run.collective) == (_SICK[name], "all_reduce"))
    else:
        record = next(run for run in _collective_runs.runs() if Cluster(**run.hardware) == Cluster("A100", nodes=4))
    text = writing.as_text(_made.published(record))
    return Example("Example, from a published run", text, _nics(Cluster(**record.hardware)))


def _nics(cluster: Cluster) -> dict[str, Any]:
    return {"nics_per_node": cluster.nics_per_node, "nic_gbps": int(cluster.nic_gbps)}


def _pairs() -> list[Run]:
    pair, rng, runs = Cluster("B200", nodes=2), np.random.default_rng(0), []
    for hosts in itertools.combinations([f"node{number + 1}" for number in range(_PAIRED_NODES)], 2):
        penalty = Fault("slow_port").penalty(pair) if _SICK_NODE in hosts else Penalty()
        runs.append(_made.run("all_gather", pair, _made.modelled_times_s("all_gather", pair, penalty, rng), hosts))
    return runs
