"""A GPU, a NIC or a model of the user's own works wherever a name does."""

import json
from dataclasses import replace

import pytest

from aifabric_widgets import catalog, cli, diagnosis, panels
from aifabric_widgets.formats import design_file, design_report, nccl_tests
from aifabric_widgets.models import (
    Cluster,
    Design,
    Fabric,
    Fault,
    Job,
    Server,
    collectives,
    design,
    frontier,
    inference,
    server_paths,
    step,
    wiring,
)
from aifabric_widgets.models.communication import _fault_costs
from tests.nccl_logs import table

OURS = replace(catalog.gpu("H100"), name="Ours <b>", price_usd=20_000)
CARDS = replace(catalog.gpu("L40S"), name="Cards", memory_bytes=96e9)
BRIDGED = replace(catalog.gpu("H100 NVL"), name="Bridged")
SHAPE = replace(catalog.model("Mixtral 8x7B"), name="Our model")
NIC = catalog.Nic(name="Our NIC", gbps=200, latency_s=5e-6, price_usd=900)


def mine(gpu, model=SHAPE, **cluster):
    job = Job(model, tensor=2, pipeline=8, data=8, expert=8, recompute=True)
    return Design(
        job=job, cluster=Cluster(gpu, 128 // cluster.get("gpus_per_node", 8), **{"gpus_per_node": 8} | cluster)
    )


@pytest.mark.parametrize("name", catalog.gpus())
def test_nothing_is_looked_up_by_name(name):
    listed, renamed = (
        mine(name, "Mixtral 8x7B", gpus_per_node=1),
        mine(replace(catalog.gpu(name), name="X"), gpus_per_node=1),
    )
    ours, theirs = design.evaluate(renamed), design.evaluate(listed)
    assert (ours.training_s, ours.cost_usd, ours.power_w) == (theirs.training_s, theirs.cost_usd, theirs.power_w)


@pytest.mark.parametrize("gpu", [OURS, CARDS, BRIDGED], ids=str)
def test_every_model_takes_a_record(gpu):
    planned = mine(gpu, nic=NIC)
    healthy_s = design.evaluate(planned).step.time_s
    for kind in set(_fault_costs.KINDS) - {"no_nvlink", "slow_nvlink"}:
        assert design.evaluate(replace(planned, faults=(Fault(kind),))).step.time_s >= healthy_s
    assert frontier.advise(planned).upgrades
    assert inference.serve(SHAPE, planned.cluster).handover.p99_s > 0
    assert server_paths.trace(Server(gpu), "GPU 0", "GPU 7").gbps > 0
    assert str(gpu) in design_report.as_text(design.evaluate(planned))
    assert design_file.loads(design_file.dumps(planned)) == planned


def test_bridges_fall_between_pcie_and_an_nvswitch():
    none, pairs, all_eight = (
        collectives.predict("all_reduce", 2**33, Cluster("A100", nvlink_domain=n)).busbw_bytes_per_s for n in (1, 2, 8)
    )
    assert none < catalog.gpu("A100").pcie_bytes_per_s and none < pairs < all_eight / 4


def test_32_nics_of_100g_carry_what_8_of_400g_do():
    efa, usual = Cluster("H100", nodes=16, nic="EFA", nics_per_node=32, nic_gbps=100), Cluster("H100", nodes=16)
    large, small = (
        [collectives.predict("all_gather", size, each).time_s for each in (efa, usual)] for size in (2**38, 8)
    )
    assert large[0] == pytest.approx(large[1], rel=0.01) and small[0] > 1.3 * small[1]
    assert (wiring.build(efa, Fabric()).links.tier == 0).sum() == 16 * 32
    job = Job("Llama 3 8B", data=128)
    times_s = [step.predict(job, each, Fabric(routing="adaptive")).time_s for each in (efa, usual)]
    assert times_s[0] == pytest.approx(times_s[1], rel=0.01)


@pytest.mark.parametrize(("name", "mib"), [("H100", 81_559), ("A100", 81_920), ("H200", 143_771), ("B200", 183_359)])
def test_memory_is_what_nvidia_smi_reports(name, mib):
    assert catalog.gpu(name).memory_bytes == mib * 2**20


@pytest.mark.parametrize(
    ("name", "control", "record"),
    [
        *[
            (name, "gpu", gpu)
            for name in ("collective_time", "server_path", "bandwidth_totals", "step_timeline")
            for gpu in (OURS, CARDS, BRIDGED)
        ],
        *[(name, "model", SHAPE) for name in ("inference_needs", "traffic_matrix", "step_timeline", "cluster_design")],
        ("cluster_health", "gpu", OURS),
        ("next_purchase", "gpu", OURS),
    ],
    ids=str,
)
def test_a_panel_takes_a_record_and_its_code_runs(name, control, record):
    panel = panels.ALL[name](**{control: record})
    assert panel.error is None and panel.controls[control].value == record
    exec(panel.code, names := {})
    assert type(names["result"]) is type(panel.result) and repr(record.name) in panel.code
    panel.close()


@pytest.mark.parametrize("name", ["cluster_design", "fault_cost", "next_purchase"])
def test_the_design_panels_open_a_design_with_records(name):
    planned = mine(BRIDGED, nic=NIC, nics_per_node=16)
    panel = panels.ALL[name](planned)
    assert panel.error is None and "'Our NIC'" in panel.code and "nics_per_node=16" in panel.code
    panel.close()


def test_a_log_is_judged_against_the_gpu_of_a_design(tmp_path, capsys):
    slower = replace(OURS, name="Cut down", nvlink_bytes_per_s=150e9)
    text = table(Cluster(slower)).replace("Cut down", "H100")
    assert [diagnosis.diagnose(nccl_tests.read(text), gpu=each).runs[0].verdict for each in ("H100", slower)] == [
        "slow",
        "healthy",
    ]
    design_file.save(mine(slower), tmp_path / "ours.toml")
    (tmp_path / "log").write_text(text)
    assert (
        cli.main(["diagnose", str(tmp_path / "log"), "--design", str(tmp_path / "ours.toml"), "--check", "--json"]) == 0
    )
    assert json.loads(capsys.readouterr().out)["runs"][0]["facts"]["gpu"]["value"] == "Cut down"


@pytest.mark.parametrize("change", [{"flops_per_s": 0}, {"nvlink_domain": 1.5}, {"memory_bytes": 80}, {"name": "\x1b"}])
def test_an_impossible_record_is_refused_by_its_field(change):
    with pytest.raises(ValueError, match=f"gpu.{next(iter(change))} must be"):
        Cluster(replace(OURS, **change))
