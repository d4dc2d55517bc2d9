import itertools
import json
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from aifabric_widgets._checks import InputError
from aifabric_widgets.diagnosis import diagnose
from aifabric_widgets.formats._nccl import writing
from aifabric_widgets.formats.nccl_tests import read
from aifabric_widgets.models import Cluster, Fault
from aifabric_widgets.models.communication.collectives import COLLECTIVES
from tests.nccl_logs import PAIR, SECRET, SIZES, as_json, one_half, table
from tests.support import assert_refused_by_name

FOUR = Cluster("B200", nodes=4)


def judged(log, **stated):
    (finding,) = diagnose(read(log), **stated).runs
    return finding


def facts(finding):
    return {name: (fact.value, fact.basis) for name, fact in finding.facts.items()}


def causes(finding):
    return [cause.id for cause in finding.causes]


def without_devices(log):
    return re.sub(r"#  Rank.*\n", "", log)


@pytest.mark.parametrize("collective", COLLECTIVES)
@pytest.mark.parametrize("cluster", [Cluster("A100"), PAIR, Cluster("MI300X", 3), Cluster("H200", 5, 1)], ids=repr)
def test_the_hardware_and_the_collective_are_inferred(collective, cluster):
    finding = judged(table(cluster, collective))
    assert (finding.verdict, finding.cluster, finding.causes) == ("healthy", cluster, ())
    assert finding.share >= 0.99
    assert facts(finding)["collective"] == (collective, "inferred")
    assert {facts(finding)[name][1] for name in ("gpu", "nodes", "gpus_per_node")} == {"inferred"}
    assert ("nic_gbps" in finding.facts) == (cluster.nodes > 1)
    assert judged(table(cluster, collective, slowdown=3)).verdict == "slow"


@pytest.mark.parametrize(("collective", "nodes"), [("all_reduce", 2), ("all_reduce", 12), ("all_gather", 33)])
def test_without_a_device_list_the_numbers_give_the_nodes(collective, nodes):
    log = without_devices(table(Cluster("H100", nodes), collective))
    assert list(judged(log).missing) == ["gpu", "nodes", "gpus_per_node"]
    found = facts(judged(log, gpu="h100"))
    assert (found["gpu"], found["nodes"], found["gpus_per_node"]) == (
        ("H100", "stated"),
        (nodes, "inferred"),
        (8, "assumed"),
    )


def test_a_device_list_that_breaks_off_is_not_taken_for_the_whole():
    log = re.sub(r"#  Rank ( [3-9]|1\d).*\n", "", table())
    assert judged(log).cluster == PAIR


def test_two_gpus_might_be_on_two_nodes():
    log = without_devices(table(Cluster("H100", 2, 1)))
    assert list(judged(log, gpu="H100").missing) == ["nodes", "gpus_per_node"]
    assert judged(log, gpu="H100", nodes=2).verdict == "healthy"


def test_only_the_first_group_of_a_split_run_is_timed():
    def split(rank):
        return f"Rank {rank[1]} Group {int(rank[1]) % 8}"

    devices = re.findall(r"#  Rank.*\n", re.sub(r"Rank +(\d+) Group  0", split, table()))
    one_rail = Cluster("H100", 2, 1)
    assert judged("".join(devices) + table(one_rail).split("\n#\n", 1)[1]).cluster == one_rail


def test_an_unchecked_table_could_be_of_two_collectives():
    def unchecked(collective):
        return re.sub(r"(?<=\.\d\d) +0\b(?!\.)", " N/A", table(FOUR, collective))

    assert facts(judged(unchecked("all_gather")))["collective"] == ("all_gather", "assumed")
    assert list(judged(unchecked("alltoall")).missing) == ["collective"]
    assert judged(unchecked("alltoall"), collective="alltoall").verdict == "healthy"
    assert judged("$ mpirun ./alltoall_perf -c 0\n" + unchecked("alltoall")).verdict == "healthy"


@pytest.mark.parametrize(
    ("log", "stated", "missing"),
    [
        (table().replace("H100", "Z900"), {}, "gpu"),
        (table().replace("H100 80GB", "H100 PCIe"), {}, "nvlink_domain"),
        (table().replace("H100 80GB", "H200 NVL"), {}, "gpu"),
        (table().replace("H100", "A100", 1), {}, "gpu"),
        (table(sizes=SIZES[:5]), {}, "larger_sizes"),
        (table(sizes=SIZES[:8], slowdown=3), {}, "larger_sizes"),
        (table(), {"nics_per_node": 1}, "hardware"),
        (table(Cluster("A100", 4, 4, 2), slowdown=1.1), {}, "nics_per_node"),
        (table(layout="2026").replace("all_reduce", "hypercube"), {}, "collective"),
        (table(), {"nodes": 1, "gpus_per_node": 1}, "gpus_per_node"),
        (table(hosts=["same", "same"]), {}, "gpus_per_node"),
        (table(sizes=[]), {}, "rows"),
    ],
    ids=lambda value: value if len(value) < 20 and isinstance(value, str) else "",
)
def test_unknown_says_what_is_missing(log, stated, missing):
    finding = judged(log, **stated)
    assert (finding.verdict, list(finding.missing), finding.causes) == ("unknown", [missing], ())
    assert finding.summary == finding.missing[missing]


def test_the_line_between_healthy_and_slow():
    verdicts = [judged(table(FOUR, "all_gather", slowdown=slowdown)).verdict for slowdown in (1.5, 1.58)]
    assert verdicts == ["healthy", "slow"]
    assert "below the band" in judged(table(FOUR, "all_gather", slowdown=1.5)).notes[0]
    assert judged(table(sizes=SIZES[:8], slowdown=10)).verdict == "slow"
    assert "above the band" in judged(table(FOUR, slowdown=0.6)).summary
    assert judged(table(sizes=[2**27])).verdict == "healthy"


def test_a_ring_on_two_nodes_is_healthy_and_a_tree_may_hide_a_fault():
    pair = Cluster("B200", nodes=2)
    assert judged(table(pair, algorithm="ring")).verdict == "healthy"
    hidden = judged(table(pair, faults=Fault("slow_port")))
    assert hidden.verdict == "healthy" and "all_gather_perf and NCCL_ALGO=Ring" in hidden.notes[0]
    assert judged(table(pair, "all_gather", faults=Fault("slow_port"))).verdict == "slow"


def test_stating_all_of_a_servers_nics_does_not_condemn_a_run_on_one_gpu():
    assert judged(table(Cluster("GB200", 36, 1), "alltoall"), nics_per_node=4).share == pytest.approx(1, abs=0.01)


def test_trays_that_nvlink_does_not_join():
    log = table(Cluster("GB200", 2, nvlink_domain=4), "all_gather")
    assert judged(log).verdict == "slow" and "NVLink is assumed" in judged(log).notes[0]
    assert judged(log, nvlink_domain=4).verdict == "healthy"


def test_wrong_values_outrank_speed_and_need_no_hardware():
    assert judged(table(wrong=3)).verdict == judged(without_devices(table(wrong=3))).verdict == "wrong_values"


def test_what_contradicts_the_log_is_noted():
    notes = judged(table(), nodes=4, gpus_per_node=8, collective="broadcast").notes
    assert "looks like all_reduce" in notes[0] and "shows 16" in notes[1]


@pytest.mark.parametrize("gpu", ["A100", "H100", "B200"])
@pytest.mark.parametrize(
    ("fault", "nodes"),
    [(Fault("tcp_fallback", cores=0.4), 8), (Fault("shared_nic", count=8), 8), (Fault("no_nvlink"), 1)],
    ids=repr,
)
def test_a_fault_with_a_curve_of_its_own_comes_first(gpu, fault, nodes):
    finding = judged(table(Cluster(gpu, nodes), faults=fault))
    assert fault.kind in causes(finding)[: 2 if fault.kind == "shared_nic" else 1]
    weights = [cause.weight for cause in finding.causes]
    assert weights == sorted(weights, reverse=True) and 0.9 < sum(weights) < 1.001
    assert all(cause.command and cause.evidence for cause in finding.causes)


def nics(count):
    return (
        "NET/IB : Using " + " ".join(f"[{nic}]mlx5_{nic}:1/IB" for nic in range(count)) + " [RO]; OOB eth0:10.0.0.1<0>"
    )


@pytest.mark.parametrize(
    ("info", "cause", "quoted"),
    [
        ([("gpu01", "Using network Socket")], "tcp_fallback", "Socket"),
        ([("gpu01", "NET/OFI Selected Provider is tcp (found 1 nics)")], "tcp_fallback", "tcp"),
        ([("gpu00", "via NET/IB/0/GDRDMA"), ("gpu02", "via NET/IB/0")], "no_gpudirect", "gpu02"),
        ([("gpu00", "via NET/IB/0/GDRDMA"), ("gpu00", "via NET/IB/5")], "mispaired_nic", "NIC 5"),
        ([("gpu00", nics(8)), ("gpu03", nics(7))], "shared_nic", "7 NICs on gpu03"),
        ([("gpu00", "Channel 00 : 0[0] -> 1[1] via SHM/direct/direct")], "no_nvlink", "SHM"),
    ],
)
def test_info_lines_decide_between_faults_that_give_one_curve(info, cause, quoted):
    slowdown = 8 if cause == "no_nvlink" else 2.2
    assert causes(judged(table(FOUR, "all_gather", slowdown=slowdown)))[0] != cause
    first = judged(table(FOUR, "all_gather", slowdown=slowdown, info=info)).causes[0]
    assert first.id == cause and quoted in first.evidence[0]


def test_info_lines_can_clear_a_cause_or_warn_of_one():
    tcp = {"faults": Fault("tcp_fallback", cores=0.4)}
    assert causes(judged(table(FOUR, info=[("gpu00", "Using network IB")], **tcp)))[0] != "tcp_fallback"
    assert "Socket" in judged(table(sizes=SIZES[:3], info=[("gpu00", "Using network Socket")], **tcp)).notes[0]
    harmless = [("gpu00", "NET/IB : No device found."), ("gpu00", "via NET/IB/0"), ("gpu00", "via NET/IB/0/GDRDMA")]
    assert judged(table(FOUR, info=harmless)).notes == ()


def test_nics_are_inferred_from_info_lines_but_too_few_do_not_excuse_a_slow_run():
    log = table(Cluster("H100", 4, 8, 2), info=[("gpu00", nics(2))])
    finding = judged(log)
    assert (finding.verdict, facts(finding)["nics_per_node"]) == ("unknown", (2, "inferred"))
    assert list(finding.missing) == ["nics_per_node"] and judged(log, nics_per_node=2).verdict == "healthy"
    assert "found 2 NICs for 8 GPUs" in finding.notes[0]
    assert causes(judged(log, nics_per_node=8))[0] == "shared_nic"
    assert judged(table(info=[("gpu00", nics(32))])).cluster == Cluster("H100", 2, 8, 32, 100)
    assert judged(table(info=[("gpu00", nics(10))])).cluster == PAIR


def test_a_run_that_failed_is_not_healthy_and_does_not_taint_the_next():
    def failed(log):
        return log.split("# Out")[0] + "gpu01: Test NCCL failure common.cu:303 'remote process exited'\n"

    before_devices = failed(table().split("# Using")[0])
    runs = read(failed(table()) + failed(table(sizes=SIZES[:3])) + before_devices + table())
    assert [list(each.missing) for each in diagnose(runs).runs] == [["whole_run"]] * 3 + [[]]
    assert 'gpu01 says "Test NCCL failure"' in judged(writing.as_text(runs[0])).summary
    slow = judged(failed(table(slowdown=3)))
    assert slow.verdict == "slow" and "also failed" in slow.notes[0]


def test_one_half_of_a_table_does_not_show_which_collective_it_is():
    assert list(judged(one_half(table(FOUR, "alltoall"))).missing) == ["collective"]
    assert judged(one_half(table(FOUR))).verdict == "healthy"


def test_nothing_is_inferred_from_columns_that_are_not_there():
    assert "collective" not in judged(table(sizes=[])).facts


def test_a_large_ring_within_its_links_rates_is_not_impossible():
    size, algbw = 2**33, 360 / (511 / 512)
    half = f"{size / algbw / 1e3:.1f} {algbw:.2f} 360.00 0"
    finding = judged(f"{size} {size // 4 // 512} float none -1 {half} {half}", gpu="H100")
    assert (finding.cluster.nodes, finding.verdict) == (64, "healthy")


def test_names_may_be_given_as_the_tools_print_them():
    found = facts(judged(table(), gpu="NVIDIA H100 80GB HBM3", collective="AllReduce"))
    assert (found["gpu"][0], found["collective"][0]) == ("H100", "all_reduce")
    assert judged(table(), collective="all_reduce_perf").verdict == "healthy"
    with pytest.raises(InputError, match="gpu must be"):
        judged(table(), gpu="H200 NVL")


def test_a_layout_that_the_log_or_the_model_may_not_share_is_noted():
    assert "the device list shows 2" in judged(table(), gpus_per_node=4).notes[0]
    assert list(judged(table(), nvlink_domain=2).missing) == ["hardware"]
    assert "with no switch" in judged(table(Cluster("V100", 1, 2), slowdown=3)).notes[0]


@pytest.mark.parametrize("sizes", [[], SIZES[:2]], ids=["before its table", "at a small size"])
def test_a_pair_that_hung_is_named_and_does_not_hide_the_suspect(sizes):
    logs = [table(hosts=list(hosts), slowdown=2 if "c" in hosts else 1) for hosts in ("ab", "ac", "bc")]
    pairs = diagnose(read("".join(logs) + table(hosts=["a", "d"], sizes=sizes))).pairs
    assert pairs.suspects == ("c",) and pairs.summary.endswith("stopped early: a and d.")
    assert pairs.busbw_bytes_per_s["a", "b"] == read(logs[0])[0].rows[-1].busbw_bytes_per_s


def pairs_of(speeds):
    """A log for each pair, from how many times slower it is."""
    pair = Cluster("H100", 2, 1)
    logs = (table(pair, hosts=list(hosts), slowdown=slowdown, sizes=SIZES[-2:]) for hosts, slowdown in speeds.items())
    return diagnose(read("".join(logs))).pairs


@pytest.mark.parametrize(
    ("speeds", "suspects", "words"),
    [
        ({"ab": 1, "cd": 1.02}, "", "No pair"),
        ({"ab": 1, "cb": 1.4}, "c", "Suspect c"),
        ({"ab": 1, "cd": 2}, "", "Undecided for c and d"),
        ({"ab": 1, "cd": 1, "ac": 2}, "", "path between a and c"),
        ({"ab": 2, "ac": 2, "ad": 2}, "a", "Suspect a"),
        ({"ab": 2, "ac": 2, "bc": 2}, "", "Every pair is slow"),
        ({a + b: 2 if {a, b} & {"b", "e"} else 1 for a, b in itertools.combinations("abcde", 2)}, "be", "b, e"),
    ],
)
def test_pairs_name_the_suspect_only_when_they_can(speeds, suspects, words):
    pairs = pairs_of(speeds)
    assert pairs.suspects == tuple(suspects) and words in pairs.summary


def test_repeats_of_one_pair_are_no_heatmap():
    assert pairs_of({"ab": 1, "ba": 2}) is None


@pytest.mark.parametrize(
    ("name", "good"),
    {"gpu": "H100", "nodes": 2, "gpus_per_node": 8, "nics_per_node": 8, "nic_gbps": 400, "nvlink_domain": 8}.items(),
)
def test_what_is_stated_is_checked(name, good):
    assert_refused_by_name(diagnose, {"runs": read(table()), name: good}, name)


_LOGS = [
    table(Cluster("H100", 2, 2), sizes=SIZES[::3], slowdown=3, info=[("gpu00", nics(2)), ("gpu01", "via NET/IB/0")]),
    table(Cluster("GB200", 2, 1), "alltoall", layout="2021", sizes=SIZES[::3]) * 2,
    table(Cluster("A100", 2, 1), "broadcast", layout="2026", sizes=SIZES[::3]),
    as_json(),
]
_ODD = ["0", "-1", "1e+99", "9" * 15, "9" * 5000, "NaN", "null", "[", "{}", '"', "\n", "\x1b[", "\x07", "\u202e", "N/A"]
_EDITS = st.tuples(st.integers(0, 10**6), st.integers(0, 3), st.sampled_from(_ODD) | st.text(max_size=3))


@settings(max_examples=250, derandomize=True, deadline=None, database=None)
@given(st.sampled_from(_LOGS), st.lists(_EDITS, max_size=6), st.sampled_from([{}, {"gpu": "H100"}, {"nodes": 3}]))
def test_no_damage_gives_a_traceback_or_unsafe_text(log, edits, stated):
    parts = re.findall(r"[\w.]+|\s+|.", log)
    for place, removed, inserted in edits:
        start = place * 7919 % len(parts)
        parts[start : start + removed] = [inserted]
    try:
        report = diagnose(read("".join(parts)), **stated)
    except InputError as refusal:
        shown = str(refusal)
    else:
        shown = str(report) + json.dumps(report.as_dict(), allow_nan=False)
    assert shown.replace("\n", "").isprintable()
    assert f"TOKEN={SECRET}" not in shown
