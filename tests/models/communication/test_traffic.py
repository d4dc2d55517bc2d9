import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from aifabric_widgets.models import Cluster, Job, schedules, traffic, transformer


def sent(job, kind):
    return sum(each.sent_bytes for each in traffic.exchanges(job) if each.kind == kind)


def matrix(placed, kind):
    table = np.zeros((placed.job.gpus,) * 2)
    for flows in placed.flows:
        if flows.exchange.kind == kind:
            np.add.at(table, (flows.source, flows.target), flows.size_bytes)
    return table


@pytest.mark.parametrize(
    ("model", "total", "active"),
    [("Llama 3 8B", 8.03, 8.03), ("Llama 3 405B", 405.85, 405.85), ("Mixtral 8x7B", 46.70, 12.88)],
)
def test_parameter_counts(model, total, active):
    counted = transformer.parameters(model)
    assert (round(counted.total / 1e9, 2), round(counted.active / 1e9, 2)) == (total, active)


class TestAgainstTheMegatronPaper:
    """Its formulas are in numbers, of two bytes each."""

    layers, h, s, b, t, p, d, m = 96, 12288, 2048, 2, 8, 8, 16, 48
    parameters = 12 * layers * h**2 * (1 + 13 / (12 * h) + (51200 + s) / (12 * layers * h))

    def job(self, **changes):
        sizes = {"batch_sequences": 1536, "sequence_tokens": self.s, "microbatch_sequences": self.b}
        return Job("GPT-3 175B", tensor=self.t, pipeline=self.p, data=self.d, **sizes, **changes)

    @pytest.mark.parametrize(("recompute", "factor"), [(False, 8), (True, 12)])
    def test_tensor(self, recompute, factor):
        per_layer = factor * self.b * self.s * self.h * (self.t - 1) / self.t
        expected = 2 * per_layer * self.layers / self.p * self.m
        assert sent(self.job(recompute=recompute), "tensor") == pytest.approx(expected)

    @pytest.mark.parametrize("v", [1, 3])
    def test_pipeline(self, v):
        table = matrix(traffic.place(self.job(interleave=v), Cluster(nodes=128)), "pipeline")
        one_crossing = 2 * self.b * self.s * self.h / self.t * self.m
        assert table[0, 8] == table[8, 0] == pytest.approx(v * one_crossing)
        assert table[56, 0] == pytest.approx((v - 1) * one_crossing)

    @pytest.mark.parametrize(("sharded", "factor"), [(False, 2), (True, 3)])
    def test_data(self, sharded, factor):
        expected = 2 * factor * (self.d - 1) / self.d * self.parameters / (self.t * self.p)
        assert sent(self.job(sharded=sharded), "data") == pytest.approx(expected)


def test_expert_traffic_equals_tokens_routed_one_by_one():
    job = Job("Mixtral 8x7B", data=4, expert=4, batch_sequences=4, sequence_tokens=65536)
    chosen = np.random.default_rng(0).random((65536, 8)).argsort(axis=1)[:, :2]
    leaving = (chosen // 2 != 0).sum()
    there_and_back, forward_and_backward, layers = 2, 2, 32
    expected = leaving * 4096 * 2 * there_and_back * forward_and_backward * layers
    assert sent(job, "expert") == pytest.approx(expected, rel=0.01)


def test_context_traffic_is_three_times_the_other_gpus_kv_cache():
    job = Job("Llama 3 70B", context=4, batch_sequences=1, sequence_tokens=1000)
    kv_bytes_a_token = 327_680
    assert sent(job, "context") == pytest.approx(3 * 750 * kv_bytes_a_token)


def test_experts_that_are_kept_once_need_no_gradient_exchange():
    counted = transformer.parameters("Mixtral 8x7B")
    expected = 2 * 7 / 8 * 2 * (counted.total - counted.in_experts)
    assert sent(Job("Mixtral 8x7B", data=8, expert=8), "data") == pytest.approx(expected)


def test_a_ring_in_one_node_matches_the_schedule():
    placed = traffic.place(Job("Llama 3 8B", data=8), Cluster())
    expected = np.zeros((8, 8))
    for step in schedules.schedule("all_reduce", 8).steps:
        for move in step:
            expected[move.source, move.target] += 2 * transformer.parameters("Llama 3 8B").total / 8
    assert np.allclose(matrix(placed, "data"), expected)


def test_rings_between_nodes_use_every_rail_equally_and_cross_none():
    placed = traffic.place(Job("Llama 3 8B", data=32), Cluster(nodes=4))
    between = matrix(placed, "data")[:8, 8:]
    assert np.allclose(between, np.eye(8, 24) * placed.sent_bytes() / 8)
    assert placed.sent_bytes(path="cross_rail") == 0


def test_alltoall_splits_as_its_peers_do():
    placed = traffic.place(Job("DeepSeek-V3", data=32, expert=32), Cluster(nodes=4))
    shares = [placed.sent_bytes("expert", path) / placed.sent_bytes("expert") for path in traffic.PATHS]
    assert shares == pytest.approx([7 / 31, 3 / 31, 21 / 31])
    assert placed.talking_share == 1


def test_a_rack_of_72_keeps_a_wide_tensor_group_on_nvlink():
    placed = traffic.place(Job("Llama 3 70B", tensor=16, data=8), Cluster("GB200", nodes=32))
    assert placed.sent_bytes("tensor", "nvlink") == placed.sent_bytes("tensor") > 0


def test_llama_3_at_full_size():
    job = Job("Llama 3 405B", tensor=8, context=16, pipeline=16, data=8, batch_sequences=128, sequence_tokens=131072)
    placed = traffic.place(job, Cluster(nodes=2048))
    assert placed.sent_bytes(path="cross_rail") == 0
    assert placed.talking_share < 0.001


def test_a_job_on_one_gpu_sends_nothing():
    placed = traffic.place(Job("Llama 3 8B"), Cluster(gpus_per_node=1))
    assert (placed.sent_bytes(), placed.talking_share) == (0, 0)


powers = st.sampled_from([1, 2, 4])


@given(
    powers, powers, st.integers(1, 5), st.integers(1, 3), powers, st.booleans(), st.integers(1, 8), st.integers(1, 3)
)
def test_flows_conserve_every_exchange(tensor, context, pipeline, copies, expert, sharded, gpus_per_node, interleave):
    data = copies * expert
    layout = {"tensor": tensor, "context": context, "pipeline": pipeline, "data": data, "expert": expert}
    job = Job("Mixtral 8x7B", **layout, sharded=sharded, interleave=interleave, batch_sequences=2 * data)
    assume(job.gpus % gpus_per_node == 0)
    placed = traffic.place(job, Cluster(nodes=job.gpus // gpus_per_node, gpus_per_node=gpus_per_node))
    for flows in placed.flows:
        assert (flows.source != flows.target).all() and (flows.size_bytes > 0).all()
        assert flows.size_bytes.sum() == pytest.approx(flows.exchange.sent_bytes * job.gpus)
        leaving, entering = (
            np.bincount(end // gpus_per_node, flows.size_bytes) for end in (flows.source, flows.target)
        )
        assert leaving == pytest.approx(entering)
    assert sum(placed.sent_bytes(path=path) for path in traffic.PATHS) == pytest.approx(placed.sent_bytes())
