import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from aifabric_widgets.models import bursts


@given(st.integers(1, 4096), st.floats(0.05, 0.95), st.integers(1, 100), st.integers(1, 100), st.integers(0, 99))
def test_every_workload_has_the_same_mean(senders, duty, jobs, gpus_per_copy, seed):
    load = bursts.offered_load(senders, duty=duty, jobs=jobs, gpus_per_copy=gpus_per_copy, seed=seed)
    for workload, share in load.share.items():
        assert share.mean() == pytest.approx(duty)
        assert share.min() >= 0 and share.max() <= 1 + 1e-12
        assert 0 < load.peak_share(workload) <= 1


@pytest.mark.parametrize("workload", bursts.WORKLOADS)
@pytest.mark.parametrize("senders", [64, 250])
def test_the_exact_peak_is_that_of_many_simulated_runs(workload, senders):
    loads = [bursts.offered_load(senders, jobs=6, seed=seed) for seed in range(300)]
    simulated = np.quantile([load.share[workload] for load in loads], 0.99, method="inverted_cdf")
    assert loads[0].peak_share(workload) == pytest.approx(simulated, abs=1.01 / senders)


def test_independent_senders_smooth_out_as_the_square_root_and_a_job_never_does():
    few, many = bursts.offered_load(16), bursts.offered_load(1024)
    assert few.share["web"].std() / many.share["web"].std() == pytest.approx(8, rel=0.15)
    assert few.share["training"].std() == many.share["training"].std()


def test_two_thirds_of_a_burst_must_wait_at_three_to_one():
    load = bursts.offered_load(1024, oversubscription=3)
    assert (load.excess_share("training"), load.excess_share("web")) == pytest.approx((2 / 3, 0))


def test_the_seed_decides_the_run():
    first, again, other = (bursts.offered_load(8, seed=seed).share["web"] for seed in (1, 1, 2))
    assert np.array_equal(first, again) and not np.array_equal(first, other)
