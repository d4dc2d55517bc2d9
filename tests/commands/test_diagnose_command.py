import io
import json
import subprocess
import sys

import pytest

from aifabric_widgets import cli
from aifabric_widgets._validation import diagnosis as validation
from aifabric_widgets.diagnosis import _band
from aifabric_widgets.models import Cluster, Fault
from tests.nccl_logs import SECRET, as_json, figures, table


@pytest.fixture
def command(tmp_path, capsys):
    def run(logs, *options):
        paths = [tmp_path / f"{number}.log" for number in range(len(logs))]
        for path, log in zip(paths, logs, strict=True):
            path.write_bytes(log if isinstance(log, bytes) else log.encode())
        status = cli.main(["diagnose", *map(str, paths), *options])
        return status, *capsys.readouterr()

    return run


def test_json(command):
    status, out, err = command([table(), table(faults=Fault("tcp_fallback", cores=0.4)), table(wrong=1)], "--json")
    report = json.loads(out)
    healthy, slow, _ = report["runs"]
    assert (status, err, report["version"]) == (0, "", 1)
    assert [run["verdict"] for run in report["runs"]] == ["healthy", "slow", "wrong_values"]
    assert [(row["size_bytes"], row["time_s"]) for row in healthy["rows"]] == [
        (size, pytest.approx(time_us * 1e-6)) for size, _, time_us, *_ in figures()
    ]
    assert (healthy["causes"], slow["causes"][0]["id"]) == ([], "tcp_fallback")
    assert healthy["facts"]["nic_gbps"]["basis"] == "assumed"


@pytest.mark.parametrize("other", [table(slowdown=4), table(wrong=1), table(sizes=[1024])], ids=["slow", "wrong", "?"])
def test_check_fails_unless_all_are_healthy(command, other):
    assert command([table(), table()], "--check")[0] == command([table(), other])[0] == 0
    assert command([table(), other], "--check")[0] == 1


def test_the_report_says_what_was_stated_inferred_and_assumed(command):
    _, out, _ = command([table(slowdown=6)], "--nic-gbps", "200", "--collective", "all_reduce")
    assert "Stated: collective=all_reduce, nic_gbps=200" in out
    assert "Inferred: gpu=H100, nodes=2, gpus_per_node=8" in out
    assert "Assumed: nics_per_node=8" in out and out.count("Next: ") == 3


def test_every_option_reaches_the_verdict(command):
    options = "--gpu a100 --nodes 4 --gpus-per-node 4 --nics-per-node 2 --nic-gbps 100 --nvlink-domain 4 --json"
    facts = json.loads(command([table()], *options.split())[1])["runs"][0]["facts"]
    assert [fact["value"] for fact in facts.values() if fact["basis"] == "stated"] == ["A100", 4, 4, 2, 100, 4]


@pytest.mark.parametrize("nodes", [4, 20])
def test_pairs_give_a_table_and_a_suspect(command, nodes):
    ring = [(f"n{node}", f"n{(node + 1) % nodes}") for node in range(nodes)]
    logs = [table(Cluster("H100", 2, 1), hosts=pair, slowdown=2 if "n2" in pair else 1) for pair in ring]
    pairs = command(logs)[1].split("Pairs of nodes")[1]
    assert pairs.count("*") == (4 if nodes == 4 else 2) and "Suspect n2:" in pairs
    assert json.loads(command(logs, "--json")[1])["pairs"]["suspects"] == ["n2"]


@pytest.mark.parametrize(
    ("log", "options"),
    [("", ""), (b"\0\1\2\xff" * 99, ""), ("hello", ""), (table(), "--nodes 0"), (table(), "--nic-gbps nan")],
    ids=["empty", "binary", "unrelated", "nodes", "nan"],
)
def test_a_mistake_gets_one_line(command, log, options):
    status, out, err = command([log], *options.split())
    assert (status, out, err.count("\n")) == (2, "", 1)


@pytest.mark.parametrize("options", [(), ("--json",)])
def test_nothing_in_a_log_can_drive_the_terminal_or_leak(command, options):
    logs = [table(hosts=["a\x1b]0;title\x07\x9b2J", name]) for name in ("b\x08\x1bc", "\u202ec")]
    _, out, _ = command([*logs, as_json().replace("gpu00", r"\u001b[2J")], *options)
    assert out.replace("\n", "").isprintable() and "u001b" not in out and SECRET not in out


def test_standard_input(monkeypatch, capsys):
    command = [sys.executable, "-m", "aifabric_widgets", "diagnose", "-"]
    ran = subprocess.run(command, input=table().encode("utf-16"), capture_output=True, check=True)
    assert ran.stdout.startswith(b"standard input: healthy")
    monkeypatch.setattr(sys, "stdin", io.StringIO(""))
    assert cli.main(["diagnose", "-"]) == 2 and "empty" in capsys.readouterr().err


@pytest.mark.parametrize("bar", [0.4, 0.8])
def test_validation_fails_if_the_bar_moves(monkeypatch, bar):
    assert {row.verdict for row in validation.verdicts()} == {"ok"}
    monkeypatch.setitem(_band.SLOW_BELOW, 2**30, bar)
    assert "FAILED" in {row.verdict for row in validation.verdicts()}
