import numpy as np
import pytest

from aifabric_widgets.models import stragglers
from tests.support import assert_refused_by_name, every_argument


@pytest.mark.parametrize(("gpus", "jitter", "straggler_s"), [(1, 0.5, 0), (64, 0.1, 0), (256, 1, 0), (16, 0.5, 2)])
def test_the_formulas_against_many_steps(gpus, jitter, straggler_s):
    barrier = stragglers.barrier(gpus, 1, jitter, straggler_s=straggler_s)
    times_s = np.array([barrier.sample_s(seed) for seed in range(4000)])
    steps_s, ordinary_s = times_s.max(axis=1), times_s[:, bool(straggler_s) :]
    assert (ordinary_s.mean(), ordinary_s.std()) == pytest.approx((1, jitter), rel=0.03)
    assert barrier.mean_step_s == pytest.approx(steps_s.mean(), rel=0.02)
    for percentile in (50, 99):
        assert barrier.step_s(percentile) == pytest.approx(np.percentile(steps_s, percentile), rel=0.08)
        assert barrier.gpu_s(percentile) == pytest.approx(np.percentile(ordinary_s, percentile), rel=0.08)


def test_with_no_jitter_nobody_waits_and_with_some_more_gpus_wait_longer():
    assert stragglers.barrier(2**20, 1).idle_s == stragglers.barrier(1, 1, 0.5).idle_s == 0
    assert (np.diff([stragglers.barrier(2**power, 1, 0.01).idle_s for power in range(21)]) > 0).all()


@every_argument([(stragglers.barrier, {"gpus": 8, "mean_s": 1, "jitter": 0.1, "straggler_s": 2})])
def test_bad_arguments_are_refused_by_name(function, good, name):
    assert_refused_by_name(function, good, name, may_be_zero=("jitter", "straggler_s"))
