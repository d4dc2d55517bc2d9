"""The computed figures that lesson 03 quotes, and what its instructions lead to."""

from functools import partial

import pytest

from aifabric_widgets import catalog, panels, units
from aifabric_widgets._validation import server as validation
from aifabric_widgets.exercises import inside_the_server as lesson
from aifabric_widgets.models import Cluster, Fault, collectives, pcie
from aifabric_widgets.models.host import _server_data
from tests.support import assert_quoted

quoted = partial(assert_quoted, "03_inside_the_server")


@pytest.fixture
def result(request):
    """What one panel gives after a scenario, or Reset, and then some changes."""
    panel = panels.ALL[request.param]()

    def after(scenario=None, **changes):
        panel.show_scenario(scenario) if scenario else panel.reset()
        for name, value in changes.items():
            panel.controls[name].value = value
        assert panel.error is None
        return panel.result

    yield after
    panel.close()


def on(panel):
    return pytest.mark.parametrize("result", [panel], indirect=True)


@on("server_path")
def test_paths(result):
    near, far = (_server_data.value("near_and_far_nic", field) for field in ("near_gbps", "far_gbps"))
    planned = [units.gbps(each) for each in _server_data.socket_links().values()]
    alone, both, busy = (result(gpudirect=False, load=load).gbps for load in ("alone", "both_ways", "busy"))
    nvlink, peers = units.gbps(catalog.gpu("H100").nvlink_bytes_per_s), result("GPU to GPU")
    quoted(
        f"| {near:.0f} Gb/s, measured",
        f"| {far:.0f} Gb/s, measured",
        f"from {min(planned):.0f} to {max(planned):.0f} Gb/s",
        f"still gets {alone:.0f} Gb/s",
        f"twice: {both:.0f}.",
        f"busy it is {busy:.0f}.",
        f"carries {pcie.link_gbps(5) / 8:.0f} GB/s *each way*, or {pcie.link_gbps(5):.0f} Gb/s",
        f"{nvlink / pcie.link_gbps(5):.1f} times its PCIe link, and {nvlink / 400:.0f} times its NIC",
        f"the {peers.gbps / nvlink:.0%} of it",
        f"the panel shows {units.format_time(peers.latency_s)}",
        f"one link of {catalog.gpu('MI300X').nvlink_bytes_per_s / 7e9:.0f} GB/s",
    )
    assert alone == result().gbps and result(slot="other_socket").gbps == pytest.approx(far)
    assert result("An 800G NIC").narrowest.kind == "pcie"
    assert result("An 800G NIC", pcie_generation=6).narrowest.kind == "port"


@on("server_path")
def test_going_deeper(result):
    def peers(target, **changes):
        return result("No GPUDirect", nvlink=False, target=target, **changes).gbps

    assert peers("GPU 2") == pytest.approx(2 * peers("GPU 1"))
    assert peers("GPU 4") < peers("GPU 1") < peers("GPU 4", cpu="Emerald Rapids")
    copied = partial(result, "Through the CPU", gpudirect=False)
    assert copied(load="busy").gbps < result("Through the CPU").gbps < copied().gbps
    storage = result(source="storage NIC 0", target="GPU 0")
    assert (storage.copies, storage.narrowest.kind) == (0, "forwarding")
    (miss,) = (row for row in validation.paths() if row.known_miss)
    quoted(f"is {miss.error:.0%} too hopeful", f"another report gives {miss.published:.0f} Gb/s")


@on("wrong_slot")
def test_faults(result):
    def slowdown(scenario, **changes):
        return result(scenario, **changes).time_s / result(**changes).time_s

    one = "One wrong slot"
    quoted(
        f"from {units.format_time(result().time_s)} to {units.format_time(result(one).time_s)}",
        f"{slowdown(one):.1f} times as long",
        f"512 servers it still takes {slowdown(one, nodes=512):.1f} times",
        f"is {slowdown('Two across sockets'):.1f} times the healthy",
        f"only {slowdown(one, size_bytes=4096) - 1:.0%} slower",
        f"{(1 - 149 / 392) / 256:.1%} longer",
        f"{1 / (1 - (1 - 149 / 392) / 8) - 1:.0%} longer",
    )
    assert 1.85 < slowdown("Two GPUs, one NIC") < 2
    assert result(one, nic_gbps=100).transfer_s == pytest.approx(result(nic_gbps=100).transfer_s)


@on("network_edge")
def test_domains(result):
    share = {size: result(nvlink_domain=size).network_share for size in (8, 32, 64, 72)}
    spilled = result("Tensor 16")
    quoted(
        f"carries {share[8]:.0%} of the job's bytes",
        f"from {share[8]:.0%} to {share[32]:.0%}, and then to {share[64]:.0%}",
        f"back at {result('Too wide for a rack').network_share:.0%}",
        f"just {spilled.network_share:.0%} of its bytes",
    )
    assert share[72] == share[64] and spilled.network_s / spilled.nvlink_s == pytest.approx(2, abs=0.1)
    mended = result("Tensor 16", nvlink_domain=16)
    assert mended.network_s < mended.nvlink_s / 5


def test_polaris():
    def miss(nodes, measured_s):
        cluster = Cluster("A100", nodes, gpus_per_node=4, nics_per_node=2, nic_gbps=200)
        return 1 - collectives.predict("all_reduce", 2**30, cluster).time_s / measured_s

    rows = [row for row in validation.slowed_collectives() if "Polaris: all_reduce" in row.name]
    small, large = (next(row for row in rows if row.name.startswith(f"{nodes} ×")) for nodes in (8, 256))
    quoted(
        f"[(8, {small.published * 1e3:.1f}), (256, {large.published * 1e3:.1f})]",
        f"from {miss(8, small.published):.0%} and {miss(256, large.published):.0%} to under 1% and {-large.error:.0%}",
    )
    assert abs(small.error) < 0.01


@pytest.mark.parametrize(
    ("exercise", "answer", "words"),
    [
        (lesson.narrow_slot, 128, "encoding"),
        (lesson.narrow_slot, 15.75, "bits"),
        (lesson.narrow_slot, 113.4, "headers"),
        (lesson.find_the_nic, 4, "as they should"),
        (lesson.find_the_nic, "NIC5", "number"),
        (lesson.shared_uplink, 113.5, "only the GPUs"),
        (lesson.shared_uplink, 28.4, "two directions"),
        (lesson.leaving_share, lambda group, domain: 1 - domain / group, "itself"),
        (lesson.leaving_share, lambda group, domain: (group - domain) / (group - 1), "fits"),
    ],
)
def test_a_likely_slip_is_named(exercise, answer, words):
    feedback = exercise.check(answer)
    assert feedback.right is False and words in feedback.message


def test_only_the_answer_is_off_its_switch_in_the_suspect_wiring():
    rows = [line.split()[1:] for line in lesson.suspect_wiring.splitlines()[1:]]
    assert [bool(lesson.find_the_nic.check(nic)) for nic in range(8)] == [rows[nic][nic] != "PIX" for nic in range(8)]


def test_two_nics_swapped_under_one_cpu_are_worse_than_two_across_sockets():
    swapped, across = (
        Fault("mispaired_nic", count=2, slot=slot).penalty(Cluster(nodes=32)).bandwidth_share
        for slot in ("same_socket", "other_socket")
    )
    assert swapped < across
