"""The collective model against every row of the public logs, which are not part of the repository."""

import csv
import json
import re
import statistics
from dataclasses import replace

import pytest

from aifabric_widgets.models.evidence import _collective_runs
from tools.lessons import ROOT

LOGS = ROOT.parent / "shared" / "reference" / "logs"
ROW = re.compile(r"^(?:\s*\d+:)?\s*(\d+)\s+\d+\s+(?:float|double|half)\s+(?:[a-z]+\s+)?(?:(?:-1|0)\s+)?([\d.]+)", re.M)

pytestmark = pytest.mark.skipif(not LOGS.is_dir(), reason="the complete public logs are not distributed")


def rows(entry):
    text = (LOGS / entry["file"]).read_text(encoding="utf-8")
    if text.lstrip().startswith("{"):
        found = [(row["size"], row["out_of_place"]["time"]) for row in json.loads(text)["results"]]
    else:
        found = [(int(size), float(time)) for size, time in ROW.findall(re.sub(r"\[\d+,\d+\]<stdout>:", "", text))]
    assert len(found) == int(entry["n_rows"])
    assert found[-1][1] == pytest.approx(float(entry["time_us_at_largest"]), abs=0.1)
    return {size: time for size, time in found if size}


@pytest.fixture(scope="module")
def runs():
    """Each calibration run, with its log's entry in the index."""
    with (LOGS / "index.csv").open(encoding="utf-8") as index:
        entries = [entry for entry in csv.DictReader(index) if entry["tool"].endswith("ccl-tests")]
    by_key = {(e["source_url"], e["collective"], float(e["time_us_at_largest"])): e for e in entries}
    stored = [run for run in _collective_runs.runs() if run.calibration]
    paired = [(run, by_key[run.source, run.collective, run.time_us[-1]]) for run in stored]
    assert {e["file"] for e in entries if e["healthy"] == "yes"} <= {entry["file"] for _, entry in paired}
    return paired


@pytest.fixture(scope="module")
def points(runs):
    """Every row of every healthy log. The model is told the hardware and nothing else."""
    whole = [(run, rows(entry)) for run, entry in runs if entry["healthy"] == "yes"]
    return [
        (run.collective, point)
        for run, log in whole
        for point in _collective_runs.compare(
            replace(run, size_bytes=list(log), time_us=list(log.values()), algorithm=None)
        )
    ]


@pytest.fixture(scope="module")
def accuracy_page():
    return (ROOT / "docs" / "accuracy.md").read_text(encoding="utf-8")


def test_the_stored_points_and_hardware_are_those_of_the_logs(runs):
    for run, entry in runs:
        assert set(zip(run.size_bytes, run.time_us, strict=True)) <= set(rows(entry).items())
        for name in ("nodes", "gpus_per_node", "nics_per_node", "nic_gbps"):
            assert str(run.hardware.get(name, "")) == entry[name]


def test_large_messages(points, accuracy_page):
    large = [point for _, point in points if point.size_bytes >= 0.99 * 2**30]
    within = sum(abs(point.band_error) <= 0.15 for point in large)
    assert within >= 0.85 * len(large)
    assert f"{within} of {len(large)}" in accuracy_page
    assert f"{sum(abs(point.error) <= 0.15 for point in large)} of {len(large)}" in accuracy_page


def test_the_smallest_all_reduces(points, accuracy_page):
    tiny = [point.factor for collective, point in points if collective == "all_reduce" and point.size_bytes <= 2048]
    within = sum(factor <= 2 for factor in tiny)
    assert within > len(tiny) / 2
    assert f"{within} of {len(tiny)}" in accuracy_page


def test_middle_sizes(points, accuracy_page):
    middle = [point.factor for _, point in points if 2**16 <= point.size_bytes <= 2**26]
    assert statistics.median(middle) < 2.2
    worst_tenth = statistics.quantiles(middle, n=10)[-1]
    assert f"{statistics.median(middle):.2f}× over {len(middle)} rows" in accuracy_page
    assert f"{worst_tenth:.1f}× or more" in accuracy_page
