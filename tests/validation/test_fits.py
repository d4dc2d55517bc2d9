"""The stored constants and ranges are what the data in the repository give, and the pages quote them rightly."""

import re
import statistics
from dataclasses import replace
from functools import partial

import numpy as np
import pytest

from aifabric_widgets import _data, _validation
from aifabric_widgets.diagnosis import _band, _made
from aifabric_widgets.models import Cluster, collectives
from aifabric_widgets.models.evidence import _collective_runs, _training_runs, _unseen
from tools import accuracy_plots
from tools.calibrate import collectives as collective_fit
from tools.calibrate import fitting, stages
from tools.calibrate import steps as step_fit
from tools.lessons import ROOT

PAGE = (ROOT / "docs" / "accuracy.md").read_text(encoding="utf-8")
FITS = {"collectives": collective_fit, "steps": step_fit}


@pytest.mark.parametrize(
    ("name", "publisher"),
    [("collectives", None), ("collectives", "AI Configurator"), ("steps", None), ("steps", "DGX Cloud")],
)
def test_fitting_again_gives_the_stored_constants(name, publisher):
    model, stored = FITS[name], _data.fitted(name)
    runs = [run for run in model.runs() if run.publisher != publisher]
    found = fitting.fit(partial(model.errors, runs), model.weights(runs), model.GUESSES)
    assert found == pytest.approx(dict(stored["left_out"][publisher] if publisher else stored["constants"]), rel=0.01)


@pytest.mark.parametrize("name", FITS)
def test_every_fitted_publisher_is_left_out_once_and_the_spreads_follow(name):
    stored = _data.fitted(name)
    assert set(stored["left_out"]) == {run.publisher for run in FITS[name].runs()}
    found = stages.sureness(getattr(_unseen, name)())
    assert found["spreads"] == dict(stored["spreads"]) and found["most_gpus"] == dict(stored["most_gpus"])


def test_a_publishers_errors_have_no_say_in_its_own_ranges():
    cases = _unseen.steps()
    spoilt = [replace(case, measured_s=9 * case.measured_s) if case.publisher == "vTrain" else case for case in cases]
    unchanged = np.equal(_unseen.ranges_s(cases), _unseen.ranges_s(spoilt)).all(axis=1)
    is_own = np.array([case.publisher == "vTrain" for case in cases])
    assert unchanged[is_own].all() and not unchanged[~is_own].all()


def test_the_page_has_the_scores_that_validate_prints():
    for row in [*_validation.collectives.unseen(), *_validation.steps.unseen()]:
        count, score = re.search(r"of ([\d,]+)", row.name), row.format(row.value)
        assert f"| {count[1]} | {score}" in PAGE if count else score in PAGE, row.name


def test_the_other_figures_of_the_page():
    between = [case for case in _unseen.collectives() if case.cluster.nodes > 1]
    large = [abs(case.error) <= 0.15 for case in between if case.size_bytes >= 0.99 * 2**30]
    groups = [[case for case in between if case.collective == name] for name in ("sendrecv", "alltoall", "broadcast")]
    groups.append([case for case in between if case.size_bytes < 2**16])
    eight = [abs(_unseen.step_case(run).error) for run in _training_runs.eight_steps()]
    quoted = [
        f"| {len(large)} | {statistics.mean(large):.0%} |",
        *(f"| {len(cases)} | {statistics.median(case.factor for case in cases):.2f}× |" for cases in groups),
        f"{statistics.mean(eight):.1%} on average, and {max(eight):.1%} at worst",
        f"{-_unseen.step_case(_training_runs.deepseek_run()).error:.1%} too quick",
        f"from {len({case.publisher for case in _unseen.collectives()})} publishers",
    ]
    assert [each for each in quoted if each not in PAGE] == []


def test_the_readmes_figures():
    readme = " ".join((ROOT / "README.md").read_text(encoding="utf-8").split())
    small, large, small_between, large_between, held, _ = (row.value for row in _validation.collectives.unseen())
    dense, fp8, _, experts, _, steps_held, _ = (row.value for row in _validation.steps.unseen())
    quoted = [
        *(f"{factor:.1f}× for large messages" for factor in (large, large_between)),
        f"{small:.1f}× in a node, and {small_between:.1f}× between",
        f"{dense:.0%} on average for tuned dense models, {fp8:.0%} in FP8 and {experts:.0%} with experts",
        *(f"{-_unseen.step_case(run).error:.0%} too quick" for run in _training_runs.llama_3_runs()),
        *(f"held {share:.0%} of unseen" for share in (held, steps_held)),
    ]
    assert [each for each in quoted if each not in readme] == []


def test_the_plots_are_current():
    for name, svg in accuracy_plots.plots().items():
        assert (ROOT / "docs" / name).read_text(encoding="utf-8") == svg, "run `make refresh`"


def test_the_range_would_make_diagnosis_worse():
    def by_range(run):
        cluster, size_bytes = Cluster(**run.hardware), run.size_bytes[-1]
        offered = _band.algorithms(run.collective, cluster)
        results = [collectives.predict(run.collective, size_bytes, _band.in_use(cluster), each) for each in offered]
        return run.time_us[-1] * 1e-6 > max(result.range_s[1] for result in results)

    def by_band(run):
        return _validation.diagnosis.finding(run).verdict == "slow"

    normal, sick = _collective_runs.runs(), _made.sick_runs()
    assert sum(map(by_range, sick)) <= sum(map(by_band, sick))
    alarms = f"{sum(map(by_range, normal))} of {len(normal)} normal ones slow in place of {sum(map(by_band, normal))}"
    assert alarms in " ".join(PAGE.split())
