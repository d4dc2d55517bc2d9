"""The verdicts on the complete public logs, which are not part of the repository."""

import re
from collections import Counter

import pytest

from aifabric_widgets.diagnosis import _made, diagnose
from aifabric_widgets.formats.nccl_tests import read_files
from tests.nccl_logs import PUBLIC, needs_public_logs, public_index
from tools.lessons import ROOT

pytestmark = needs_public_logs


@pytest.fixture(scope="module")
def logs():
    return [(entry, read_files(PUBLIC / entry["file"])) for entry in public_index() if "ccl" in entry["tool"]]


def record_of(entry):
    key = (entry["source_url"], float(entry["time_us_at_largest"]))
    return next((run for run in _made.sick_runs() if (run.source, run.time_us[-1]) == key), None)


def hardware(entry):
    """What its owner expected."""
    if record := record_of(entry):
        return record.hardware
    counts = {name: int(entry[name]) for name in ("nodes", "gpus_per_node", "nics_per_node", "nic_gbps") if entry[name]}
    return {"gpu": re.match(r"[A-Z]+\d+X?", entry["gpu"])[0], **counts}


def test_every_sick_run_is_slow_with_its_cause_first_unless_sharp_hides_it(logs):
    sick = [(entry, runs) for entry, runs in logs if entry["healthy"] == "no"]
    assert len(sick) == len(_made.sick_runs())
    for entry, runs in sick:
        record, (finding,) = record_of(entry), diagnose(runs, **hardware(entry)).runs
        rows = {(row.size_bytes, round(row.time_s * 1e6, 2)) for row in finding.run.rows}
        assert set(zip(record.size_bytes, record.time_us, strict=True)) <= rows
        if record.hidden:
            assert finding.verdict == "healthy" and "SHARP" in finding.notes[0]
        else:
            assert (finding.verdict, finding.causes[0].id) == ("slow", record.cause)


@pytest.mark.parametrize("told", ["Hardware stated", "Nothing stated"])
def test_the_confusion_table(logs, told):
    counts = Counter(
        (entry["healthy"], diagnose(runs, **hardware(entry) if told == "Hardware stated" else {}).runs[0].verdict)
        for entry, runs in logs
    )
    assert counts["yes", "slow"] <= sum(entry["healthy"] == "yes" for entry, _ in logs) / 10
    page = (ROOT / "docs" / "accuracy.md").read_text(encoding="utf-8")
    for label, name in {"yes": "Healthy", "no": "Sick", "unknown": "Not known"}.items():
        cells = " | ".join(str(counts[label, verdict]) for verdict in ("healthy", "slow", "unknown"))
        assert f"| {told} | {name} | {cells} |" in page


def test_nothing_that_is_inferred_is_wrong(logs):
    checked = 0
    for entry, runs in logs:
        known = hardware(entry) | {"collective": entry["collective"]}
        for stated in ({}, {"gpu": known["gpu"]}):
            for name, fact in diagnose(runs, **stated).runs[0].facts.items():
                if fact.basis == "inferred":
                    # The index does not tell an A100 of 40 GB from one of 80.
                    assert {"A100 40GB": "A100"}.get(fact.value, fact.value) == known[name], (entry["file"], name)
                    checked += 1
    assert checked > 5 * len(logs)
