from collections import Counter

import numpy as np
import pytest

from aifabric_widgets.models import collectives, schedules

SIZES = [2, 3, 4, 5, 6, 7, 8, 13, 16]


def outcome(collective, gpus, algorithm=None):
    buffers = np.random.default_rng(gpus).normal(size=(gpus, gpus, 3))
    untouched = buffers.copy()
    result = schedules.run(schedules.schedule(collective, gpus, algorithm), buffers)
    assert np.array_equal(buffers, untouched)
    return buffers, result


def diagonal(buffers):
    return np.einsum("iik->ik", buffers)


@pytest.mark.parametrize("gpus", SIZES)
class TestAgainstNumpy:
    @pytest.mark.parametrize("algorithm", ["ring", "tree", "switch", "one_gpu"])
    def test_all_reduce(self, gpus, algorithm):
        buffers, result = outcome("all_reduce", gpus, algorithm)
        assert np.allclose(result, buffers.sum(axis=0))

    def test_reduce_scatter(self, gpus):
        buffers, result = outcome("reduce_scatter", gpus)
        assert np.allclose(diagonal(result), buffers.sum(axis=0))

    def test_all_gather(self, gpus):
        buffers, result = outcome("all_gather", gpus)
        assert (result == diagonal(buffers)).all()

    def test_alltoall(self, gpus):
        buffers, result = outcome("alltoall", gpus)
        assert (result == buffers.swapaxes(0, 1)).all()

    def test_broadcast(self, gpus):
        buffers, result = outcome("broadcast", gpus)
        assert (result == buffers[0]).all()

    def test_sendrecv(self, gpus):
        buffers, result = outcome("sendrecv", gpus)
        assert (result == np.roll(buffers, 1, axis=0)).all()


@pytest.mark.parametrize("gpus", SIZES)
@pytest.mark.parametrize("collective", collectives.COLLECTIVES)
def test_counted_bytes_equal_the_bus_factor(collective, gpus):
    counted = max(schedules.schedule(collective, gpus).buffers_sent())
    assert counted == pytest.approx(collectives.bus_factor(collective, gpus))


@pytest.mark.parametrize("gpus", SIZES)
@pytest.mark.parametrize("collective", ["all_reduce", "alltoall", "broadcast"])
def test_no_gpu_sends_or_receives_two_chunks_at_once(collective, gpus):
    for step in schedules.schedule(collective, gpus).steps:
        assert set(Counter(move.source for move in step).values()) == {1}
        assert set(Counter(move.target for move in step).values()) == {1}


def test_steps_grow_with_n_in_a_ring_and_with_its_logarithm_in_a_tree():
    steps = {name: len(schedules.schedule("all_reduce", 64, name).steps) for name in ("ring", "tree", "switch")}
    assert steps == {"ring": 126, "tree": 12, "switch": 2}


def test_each_shown_value_is_the_sum_of_its_stripes():
    start = schedules.progress("all_reduce", 5, 0)
    for step in range(9):
        now = schedules.progress("all_reduce", 5, step)
        for gpu, chunk in np.ndindex(5, 5):
            assert now.values[gpu][chunk] == sum(start.values[origin][chunk] for origin in now.origins[gpu][chunk])
    assert {origins for row in now.origins for origins in row} == {(0, 1, 2, 3, 4)}
