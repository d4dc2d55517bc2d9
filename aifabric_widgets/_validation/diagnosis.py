"""The verdict and its causes, against clusters whose state is known."""

import statistics
from collections.abc import Callable, Iterable, Iterator

from aifabric_widgets import _data, diagnosis, units
from aifabric_widgets._validation.row import Row, Score
from aifabric_widgets.diagnosis import _made, _pairs
from aifabric_widgets.diagnosis._verdict import Finding
from aifabric_widgets.models.evidence import _collective_runs

_MOST_FALSE_ALARMS = 0.1
_LOWEST_PLACE = 3
_STATED = ("gpu", "nodes", "gpus_per_node", "nics_per_node", "nic_gbps", "nvlink_domain")


def finding(record: _made.SickRun | _collective_runs.Run) -> Finding:
    stated = {name: record.hardware[name] for name in _STATED if name in record.hardware}
    return diagnosis.diagnose([_made.published(record)], **stated).runs[0]


def verdicts() -> Iterator[Row]:
    """All of these runs were in view when the thresholds were set."""
    for fitted, kind in ((True, "healthy runs"), (False, "other runs offered as normal")):
        runs = [run for run in _collective_runs.runs() if run.calibration == fitted]
        yield Score(
            name=f"Share of {len(runs)} {kind} that are called slow",
            value=statistics.mean(finding(run).verdict == "slow" for run in runs),
            format=units.format_share,
            at_most=_MOST_FALSE_ALARMS,
            calibration=True,
        )
    sick = [run for run in _made.sick_runs() if not run.hidden]
    yield Score(
        name=f"Share of {len(sick)} sick runs that are called slow",
        value=statistics.mean(finding(run).verdict == "slow" for run in sick),
        format=units.format_share,
        at_least=1,
        calibration=True,
    )
    for run in sick:
        ranked = [cause.id for cause in finding(run).causes]
        yield Score(
            name=f"{run.name}, {run.collective}: place of {run.cause}",
            value=ranked.index(run.cause) + 1 if run.cause in ranked else 99,
            format=units.format_number,
            at_most=_LOWEST_PLACE,
            calibration=True,
        )

    record = _data.published("node_pairs")
    pairs = zip(record["first"], record["second"], strict=True)
    suspects = _pairs.compare(dict(zip(pairs, record["busbw_bytes_per_s"], strict=True))).suspects
    yield Score(
        name="Five measured pairs: the one suspect is the maintainer's",
        value=suspects == (record["suspect"],),
        format=units.format_share,
        at_least=1,
        calibration=True,
    )


SECTIONS: dict[str, Callable[[], Iterable[Row]]] = {
    "Diagnosis: verdicts and causes (health is model-labelled)": verdicts
}
