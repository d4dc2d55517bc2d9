from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from aifabric_widgets.models import slow_link


@given(st.integers(2, 16), st.floats(1, 400), st.data())
def test_the_simulated_ring_runs_at_its_slowest_link(gpus, slow_gbps, data):
    slow_links = data.draw(st.integers(1, gpus))
    step = slow_link.ring_step(slow_gbps=slow_gbps, slow_links=slow_links, gpus=gpus, gradient_bytes=1e9)
    assert step.time_s == pytest.approx(1 + 2 * (gpus - 1) / gpus * 8 / slow_gbps)
    assert step.healthy_time_s == pytest.approx(1 + 2 * (gpus - 1) / gpus * 8 / 400)


def test_no_gpu_passes_on_a_chunk_before_it_has_it_or_sends_two_at_once():
    step = slow_link.ring_step(slow_gbps=50, slow_links=2)
    for gpu, sends in enumerate(step.sends_s):
        assert all(earlier[1] <= later[0] for earlier, later in pairwise(sends))
        assert all(received[1] <= sent[0] for received, sent in zip(step.sends_s[gpu - 1], sends[1:], strict=False))
