import math
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from aifabric_widgets import catalog
from aifabric_widgets._checks import InputError
from aifabric_widgets.models import Cluster, Fabric, Fault, Job, Penalty, loads, step, traffic, wiring
from aifabric_widgets.models.communication import _fault_costs
from aifabric_widgets.models.evidence import _training_runs
from aifabric_widgets.models.fabric import ROUTINGS, TRANSPORTS, WIRINGS
from aifabric_widgets.models.training import _fault_effects, _work
from aifabric_widgets.models.training._factors import FACTORS
from tests.support import assert_refused_by_name, every_argument

JOB, CLUSTER = Job("Llama 3 70B", tensor=8, pipeline=4, data=8), Cluster(nodes=32)


@st.composite
def situations(draw):
    def one_of(*values):
        return draw(st.sampled_from(values))

    model, gpus = one_of("Llama 3 70B", "Mixtral 8x7B"), one_of(128, 256)
    tensor, context, pipeline = one_of(1, 2, 16), one_of(1, 2), one_of(1, 4)
    data = gpus // (tensor * context * pipeline)
    job = Job(
        model,
        tensor=tensor,
        context=context,
        pipeline=pipeline,
        data=data,
        expert=min(data, one_of(1, 8)) if model.startswith("Mixtral") else 1,
        batch_sequences=data * one_of(1, 8),
        interleave=one_of(1, 2),
        sharded=draw(st.booleans()),
        recompute=draw(st.booleans()),
    )
    gpu = one_of("A100", "H100", "GB200", "MI300X")
    cluster = Cluster(gpu, gpus // catalog.gpu(gpu).gpus_per_node, None, one_of(2, 4), one_of(100, 400, 800))
    fabric = Fabric(
        one_of(*WIRINGS),
        radix=16,
        oversubscription=one_of(1, 3),
        routing=one_of(*ROUTINGS),
        queue_pairs=one_of(1, 4),
        transport=one_of(*TRANSPORTS),
    )
    options = {"overlap": draw(st.booleans()), "jitter": one_of(0, 0.02), "storage_gbps": one_of(None, 0.01)}
    return job, cluster, fabric, options


@given(situations(), st.sampled_from([1.1, 2]))
def test_a_faster_link_never_slows_a_job(situation, gain):
    job, cluster, fabric, options = situation
    faster = replace(cluster, nic_gbps=gain * cluster.nic_gbps)
    before, after = (step.predict(job, each, fabric, **options).time_s for each in (cluster, faster))
    assert after <= before * (1 + 1e-12)


@given(situations(), st.lists(st.sampled_from(list(_fault_costs.KINDS)), min_size=1, max_size=3, unique=True))
def test_a_fault_never_speeds_a_job_up(situation, kinds):
    job, cluster, fabric, options = situation
    faults = [Fault(kind) for kind in kinds]
    try:
        more = step.predict(job, cluster, fabric, faults=faults, **options)
    except InputError as refusal:
        assert "spine" in str(refusal) and "dead_spine" in kinds
    else:
        assert more.time_s >= step.predict(job, cluster, fabric, faults=faults[1:], **options).time_s * (1 - 1e-12)


@given(situations())
@settings(max_examples=40)
def test_overlap_only_moves_time_out_of_sight(situation):
    job, cluster, fabric, options = situation
    hiding, plain = (step.predict(job, cluster, fabric, **options | {"overlap": on}) for on in (True, False))
    assert tuple(hiding.parts_s) == step.PARTS and not any(plain.hidden_s.values())
    for part in step.PARTS:
        assert min(hiding.parts_s[part], hiding.hidden_s[part]) >= 0
        assert hiding.parts_s[part] + hiding.hidden_s[part] == pytest.approx(plain.parts_s[part])
    for kind in traffic.KINDS:
        assert plain.parts_s[kind] == pytest.approx(sum(each.time_s for each in plain.exchanges if each.kind == kind))


@given(situations())
@settings(max_examples=40)
def test_its_shortcuts_agree_with_routing_the_whole_step(situation):
    job, cluster, fabric, _ = situation
    routed = loads.route_step(job, wiring.build(cluster, fabric)).exchanges
    shares = [each.fabric_share for each in step.predict(job, cluster, fabric).exchanges]
    assert shares == pytest.approx([each.penalty.bandwidth_share for _, each in routed])


@pytest.mark.parametrize("kind", _fault_costs.KINDS)
def test_every_fault_reaches_the_step(kind):
    fabric = Fabric("top_of_rack", routing="static")
    job = replace(JOB, pipeline=1, data=32)
    assert step.predict(job, CLUSTER, fabric, faults=Fault(kind)).time_s > step.predict(job, CLUSTER, fabric).time_s


def test_a_slow_nic_and_slow_uplinks_cost_what_the_narrower_does():
    job, thin = replace(JOB, pipeline=1, data=32), Fabric("top_of_rack", routing="static", oversubscription=15)
    # Ethernet's spines would also add latency, which a fabric with no congestion is spared.
    thin = replace(thin, transport="infiniband")
    healthy = step.predict(job, CLUSTER, thin)
    share = min(each.fabric_share for each in healthy.exchanges)
    wider, narrower = (Fault("slow_port", share=factor * share) for factor in (1.2, 0.8))
    assert step.predict(job, CLUSTER, thin, faults=wider).time_s == healthy.time_s
    on_thin, on_perfect = (step.predict(job, CLUSTER, thin, faults=narrower, congestion=on) for on in (True, False))
    assert on_thin.time_s == on_perfect.time_s > healthy.time_s


def test_the_bubble_is_that_of_a_pipeline_played_turn_by_turn():
    job = replace(JOB, tensor=1, data=1, pipeline=8, batch_sequences=12)
    predicted = step.predict(job, Cluster())
    free_s = np.zeros(job.pipeline)
    for share, stages in ((1 / 3, range(8)), (2 / 3, range(7, -1, -1))):
        for _ in range(job.microbatches):
            arrives_s = 0
            for stage in stages:
                arrives_s = free_s[stage] = max(free_s[stage], arrives_s) + share * predicted.parts_s["compute"] / 12
    assert predicted.time_s == pytest.approx(free_s.max(), rel=0.005)


@pytest.mark.parametrize("nic_gbps", [10, 50, 400])
def test_gradients_hide_as_when_they_are_sent_layer_by_layer(nic_gbps):
    job = Job("Llama 3 8B", data=64, batch_sequences=128)
    predicted = step.predict(job, Cluster(nodes=8, nic_gbps=nic_gbps))
    compute_s, sending_s = predicted.parts_s["compute"], predicted.exchanges[0].time_s
    sent_s = 0
    for layers_left in reversed(range(32)):
        ready_s = compute_s - layers_left * (compute_s / 2 * 2 / 3) / 32
        sent_s = max(sent_s, ready_s) + sending_s / 32
    assert predicted.time_s == pytest.approx(sent_s)


def test_flops_are_those_of_the_megatron_paper():
    job = Job("GPT-3 175B", sequence_tokens=2048, recompute=True, fused_attention=False)
    layers, h, s, vocabulary = 96, 12288, 2048, 51200
    published = 96 * job.batch_tokens * layers * h**2 * (1 + s / (6 * h) + vocabulary / (16 * layers * h))
    work = _work.of(job)
    assert work.layer_flops + work.attention_flops + work.output_flops == pytest.approx(published, rel=1e-3)
    useful = 72 * layers * h**2 * (1 + s / (6 * h) + vocabulary / (12 * layers * h))
    assert _work.useful_flops(job) == pytest.approx(useful, rel=1e-3)


def test_the_measured_runs_barely_test_the_network():
    steps = [run.predicted for run in _training_runs.eight_steps() + _training_runs.megatron_runs()]
    shares = [sum(each.time_s for each in one.exchanges if each.link == "network") / one.time_s for one in steps]
    assert max(shares[:8]) < 0.025 and max(shares) < 0.045


def test_runs_that_really_ran_fit_in_memory_and_the_largest_needs_its_savings():
    runs = _training_runs.fitted_runs() + _training_runs.unfitted_runs()
    assert [run.publisher for run in runs if not run.predicted.memory.fits] == ["Megatron Bridge"] * 13
    largest = _training_runs.eight_steps()[7]
    assert not replace(largest, job=replace(largest.job, sequence_parallel=False)).predicted.memory.fits


def test_the_runs_are_scored_by_the_model_that_users_call():
    for run in _training_runs.fitted_runs()[::20]:
        assert run.model_s(FACTORS) == pytest.approx(run.predicted.time_s)


def test_fewer_bits_speed_up_a_step_by_less_than_they_speed_up_arithmetic():
    bf16, fp8, fp4 = (
        step.predict(replace(JOB, precision=precision), Cluster("B200", 32)).time_s
        for precision in ("bf16", "fp8", "fp4")
    )
    assert bf16 / 2 < fp8 < bf16 and fp8 / 2 < fp4 < fp8
    with pytest.raises(InputError, match="precision must be bf16, since A100 has no FP8"):
        step.predict(replace(JOB, precision="fp8"), Cluster("A100", 32))


def test_the_network_is_not_blamed_for_deepseeks_step():
    predicted = _training_runs.deepseek_run().predicted
    assert predicted.range_s[0] < 19.9 < predicted.range_s[1]
    assert sum(predicted.parts_s[kind] for kind in traffic.KINDS) < 0.25 * predicted.time_s


def test_routing_to_few_nodes_spares_the_network():
    run = _training_runs.deepseek_run()
    anywhere = replace(run, job=replace(run.job, model=replace(run.job.shape, expert_nodes=None)))
    assert anywhere.predicted.parts_s["expert"] > run.predicted.parts_s["expert"]


def test_what_was_never_measured_says_so():
    assert step.predict(JOB, CLUSTER).unchecked == ()
    for unusual in (step.predict(JOB, Cluster("MI300X", 32)), step.predict(JOB, CLUSTER, faults=Fault("straggler"))):
        assert "not been checked" in unusual.unchecked[0] and unusual.unchecked[0] in unusual.notes


def test_memory_holds_sixteen_bytes_a_parameter_until_it_is_spread():
    def state_bytes(**layout):
        job = Job("Llama 3 8B", batch_sequences=8, **layout)
        memory = step.predict(job, Cluster(gpus_per_node=job.gpus)).memory
        return (memory.weights_bytes + memory.optimizer_bytes) / 8.03e9

    assert state_bytes() == pytest.approx(16, rel=1e-3)
    assert state_bytes(tensor=4, pipeline=2) == pytest.approx(2, rel=1e-3)
    assert state_bytes(data=8) == pytest.approx(4 + 12 / 8, rel=1e-3)
    assert state_bytes(data=8, sharded=True) == pytest.approx(2 + 4 * 2 / 32, rel=1e-3)


def test_slow_storage_sets_the_whole_pace():
    starved = step.predict(JOB, CLUSTER, storage_gbps=1, token_bytes=1000)
    assert starved.time_s == pytest.approx(JOB.batch_tokens * 1000 * 8 / 1e9)


def test_a_group_that_straddles_two_racks_uses_the_network():
    job = Job("Llama 3 70B", tensor=16, data=9, batch_sequences=9)
    assert step.predict(job, Cluster("GB200", 36)).exchanges[0].link == "network"
    assert step.predict(job, Cluster("GB200", 36, nvlink_domain=48)).exchanges[0].link == "nvlink"


def test_the_transport_decides_what_loss_costs():
    def slowdown(transport):
        fabric, loss = Fabric(transport=transport), Fault("packet_loss", loss=1e-4)
        return step.predict(JOB, CLUSTER, fabric, faults=loss).time_s / step.predict(JOB, CLUSTER, fabric).time_s

    assert slowdown("ultra_ethernet") < 1.001 and min(slowdown("roce"), slowdown("infiniband")) > 1.2


@pytest.mark.parametrize(("mean", "counts"), [(0.05, 16), (3, 128), (900, 8)])
def test_the_unluckiest_copy_against_sampling(mean, counts):
    sampled = np.random.default_rng(0).poisson(mean, (20_000, counts)).max(axis=1).mean()
    assert _fault_effects._most_of(mean, counts) == pytest.approx(sampled, rel=0.02)


def test_a_stall_is_paid_by_every_call_on_the_network():
    stalled = step.predict(replace(JOB, pipeline=1, data=32), CLUSTER, penalty=Penalty(stall_s=3))
    assert stalled.parts_s["timeouts"] == 3


def test_one_gpu_only_computes():
    alone = step.predict(Job("Llama 3 8B"), Cluster(gpus_per_node=1, nics_per_node=0), Fabric(), jitter=0.1)
    assert alone.busy_share == pytest.approx(1, abs=1e-4) and not alone.memory.fits


def test_a_shape_of_ones_own_is_checked_and_survives_replace():
    shape = replace(catalog.model("Llama 3 70B"), name="Mine")
    mine = replace(replace(JOB, model=shape), sharded=False)
    assert mine.shape is shape and step.predict(mine, CLUSTER).time_s == step.predict(JOB, CLUSTER).time_s
    for name, value in {"layers": 0, "hidden": math.nan, "kv_heads": 65, "family": "bert", "expert_layers": 81}.items():
        with pytest.raises(InputError, match=f"^model.{name} must be"):
            Job(replace(shape, **{name: value}))


OPTIONS = {"overlap": True, "jitter": 0.1, "storage_gbps": 100, "token_bytes": 4, "seed": 1, "penalty": Penalty()}


@every_argument([(step.predict, {"job": JOB, "cluster": CLUSTER, "fabric": Fabric(), **OPTIONS})])
def test_bad_arguments_are_refused_by_name(function, good, name):
    assert_refused_by_name(function, good, name, may_be_zero=("jitter", "seed"))


def test_impossible_requests_are_explained():
    with pytest.raises(InputError, match="the job's 256 GPUs"):
        step.predict(JOB, Cluster(nodes=4))
    with pytest.raises(InputError, match=r"than the fabric has \(4\)"):
        step.predict(JOB, CLUSTER, Fabric(), faults=Fault("dead_spine", count=5))
    with pytest.raises(InputError, match="lower expert"):
        step.predict(Job("DeepSeek-V3", data=2**15, expert=256, batch_sequences=2**15), Cluster(nodes=4096), Fabric())
