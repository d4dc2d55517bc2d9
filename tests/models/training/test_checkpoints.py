import itertools
import math
from dataclasses import replace

import pytest

from aifabric_widgets.models import checkpoints


@pytest.mark.parametrize(
    "run",
    [
        checkpoints.run(16384, interval_s=3600),
        checkpoints.run(131072, interval_s=300, save_s=120, restart_s=600),
        checkpoints.run(131072, interval_s=3600),
    ],
    ids=["hourly", "slow to recover", "seldom saved"],
)
def test_a_long_sample_spends_its_time_as_the_formula_says(run):
    duration_s = 30_000 * run.mtbf_s
    stretches = checkpoints.sample(run, duration_s)
    saved = sum(each.checkpoints for each in stretches)
    times_s = (
        saved * run.interval_s,
        saved * run.save_s,
        sum(each.resumed_s - each.start_s for each in stretches),
        sum(each.end_s - each.saved_s for each in stretches),
    )
    shares = (run.useful_share, run.saving_share, run.restarting_share, run.lost_share)
    assert [each / duration_s for each in times_s] == pytest.approx(shares, rel=0.04)
    assert sum(times_s) == pytest.approx(duration_s)


@pytest.mark.parametrize(("gpus", "save_s"), list(itertools.product([8, 16384, 2**20], [1, 30, 300])))
def test_the_best_interval_is_dalys_and_beats_its_neighbours(gpus, save_s):
    run = checkpoints.run(gpus, save_s=save_s)
    x = save_s / (2 * run.mtbf_s)
    daly_s = math.sqrt(2 * save_s * run.mtbf_s) * (1 + math.sqrt(x) / 3 + x / 9) - save_s
    assert run.interval_s == pytest.approx(daly_s, rel=0.05 if x > 0.1 else 1e-3)
    assert all(replace(run, interval_s=run.interval_s * by).useful_share < run.useful_share for by in (0.98, 1.02))


def test_nothing_bad_ever_helps():
    good = {"gpus": 4096, "save_s": 30, "restart_s": 300, "gpu_mtbf_s": 1e8}
    for name, worse in {"gpus": 8192, "save_s": 60, "restart_s": 600, "gpu_mtbf_s": 5e7}.items():
        assert checkpoints.run(**good | {name: worse}).useful_share < checkpoints.run(**good).useful_share


def test_the_shares_stay_shares_at_every_extreme():
    for gpus, interval_s, save_s, restart_s, mtbf_s in itertools.product(
        (1, 2**20), (None, 1e-3, 1e12), (1e-3, 1e9), (0, 1e9), (1, 1e12)
    ):
        run = checkpoints.run(gpus, interval_s=interval_s, save_s=save_s, restart_s=restart_s, gpu_mtbf_s=mtbf_s)
        shares = (run.useful_share, run.saving_share, run.restarting_share, run.lost_share)
        assert min(shares) >= 0 and sum(shares) == pytest.approx(1)


def test_a_sample_of_too_many_failures_is_refused():
    with pytest.raises(ValueError, match="duration_s must be"):
        checkpoints.sample(checkpoints.run(2**20, gpu_mtbf_s=1000))
