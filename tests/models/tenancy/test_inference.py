import statistics
from dataclasses import replace

import numpy as np
import pytest

from aifabric_widgets import _data
from aifabric_widgets.models import Cluster, Penalty, inference

SERVERS = Cluster(nodes=8)


@pytest.mark.parametrize(
    ("model", "token_bytes"),
    [
        ("GPT-3 175B", 4_718_592),
        ("Llama 3 8B", 131_072),
        ("Mixtral 8x7B", 131_072),
        ("Llama 3 70B", 327_680),
        ("Llama 3 405B", 516_096),
        ("DeepSeek-V3", 70_272),
    ],
)
def test_the_size_of_a_kv_cache(model, token_bytes):
    assert inference.kv_bytes(model) == token_bytes and inference.kv_bytes(model, 2**20) == token_bytes * 2**20


@pytest.mark.parametrize("load", [0.2, 0.5, 0.8])
def test_a_simulated_queue_agrees(load):
    handover = inference.serve("Llama 3 70B", SERVERS, prompt_tokens=4000, load=load).handover
    rng = np.random.default_rng(0)
    arrives_s = np.cumsum(rng.exponential(1 / handover.requests_per_s, 1_000_000))
    sends_s = rng.exponential(4000, arrives_s.size) * 327_680 / 50e9
    sent_s = np.cumsum(sends_s)
    # The link is behind by all the time for which it has stood idle.
    takes_s = sent_s + np.maximum.accumulate(arrives_s - (sent_s - sends_s)) - arrives_s
    measured = (takes_s.mean(), *np.percentile(takes_s, [50, 99]))
    assert (handover.mean_s, handover.percentile_s(50), handover.p99_s) == pytest.approx(measured, rel=0.03)


def test_the_most_load_just_meets_the_target():
    handover = inference.serve("DeepSeek-V3", SERVERS).handover
    assert replace(handover, load=handover.most_load(0.2)).p99_s == pytest.approx(0.2)
    assert handover.most_load(0.05) == 0 and replace(handover, load=0).p99_s > 0.05


def test_tokens_sent_one_by_one_fill_the_nic_for_as_long():
    experts = inference.serve("DeepSeek-V3", Cluster(nodes=4), users=40_000).experts
    chosen = np.random.default_rng(0).random((20_000, 256)).argpartition(8, axis=1)[:, :8]
    leaving_bytes = (chosen >= 256 / 4).sum() * 7168
    assert experts.dispatch_s - experts.start_s == pytest.approx(leaving_bytes / 49e9, rel=0.01)
    assert experts.bytes_alone_s == pytest.approx(2 * 58 * 3 * leaving_bytes / 49e9, rel=0.01)


def test_the_fixed_cost_is_the_median_of_the_measured_ones():
    runs, beyond_us = _data.figure("sharing", "deepep"), []
    for gpus, *times_us in zip(runs["gpus"], runs["dispatch_us"], runs["combine_us"], strict=True):
        experts = inference.serve("DeepSeek-V3", Cluster(nodes=gpus // 8), users=256).experts
        beyond_us += list(times_us - (np.array([experts.dispatch_s, experts.combine_s]) - experts.start_s) * 1e6)
    assert experts.start_s * 1e6 == pytest.approx(statistics.median(beyond_us), abs=0.05)


def test_few_experts_stay_in_one_server_and_a_dense_model_has_none():
    assert inference.serve("Mixtral 8x7B", SERVERS).experts.slower_link == "nvlink"
    dense = inference.serve("Llama 3 70B", SERVERS)
    assert dense.experts is None and dense.meets_token_target


def test_one_gpu_holds_all_its_experts_and_sends_nothing():
    assert inference.serve("Mixtral 8x7B", Cluster(gpus_per_node=1)).experts is None


def test_a_penalty_acts_as_a_slower_nic_and_a_faster_nic_never_slows():
    halved = inference.serve("DeepSeek-V3", SERVERS, penalty=Penalty(bandwidth_share=0.5))
    served = [inference.serve("DeepSeek-V3", Cluster(nodes=8, nic_gbps=gbps)) for gbps in (200, 400, 800, 100_000)]
    assert (halved.handover, halved.experts) == (served[0].handover, served[0].experts)
    for times_s in ([each.handover.p99_s for each in served], [each.experts.token_s for each in served]):
        assert times_s == sorted(times_s, reverse=True)
