import itertools

import pytest

from aifabric_widgets import panels
from aifabric_widgets.diagnosis import _case
from aifabric_widgets.models import Cluster
from tests.nccl_logs import SECRET, SIZES, as_json, table
from tools.controls import uploaded


@pytest.fixture
def panel():
    made = panels.cluster_health()
    yield made
    made.close()


def drawn_text(panel):
    return [text for layer in panel.figures[1].renderers for text in layer.data_source.data.get("text", [])]


def everything(panel):
    return repr([[each.value for each in panel.controls.values()], panel.code, panel, panel.result, drawn_text(panel)])


def test_paste_upload_and_path_each_replace_the_one_before(panel, tmp_path):
    (tmp_path / "run.log").write_text(table(wrong=1))
    slow = uploaded("slow.log", table(slowdown=4).encode("utf-16"))
    steps = [("log", table(), "Healthy"), ("path", f"{tmp_path}/*.log", "Wrong values"), ("upload", (slow,), "Slow")]
    for name, value, verdict in steps * 2:
        panel.controls[name].value = value
        assert panel.readout.startswith(f"Verdict: {verdict}") and panel.result.runs[0].cluster.gpu == "H100"


def test_an_examples_nics_do_not_stay_for_your_log(panel):
    panel.show_scenario("Ten times too slow")
    panel.controls["log"].value = table()
    assert panel.result.runs[0].cluster == Cluster("H100", 2)


@pytest.mark.parametrize("log", [as_json(), as_json()[:150]], ids=["whole", "cut off"])
@pytest.mark.parametrize("way", ["log", "upload"])
def test_the_environment_in_json_is_not_kept(panel, way, log):
    panel.controls[way].value = log if way == "log" else (uploaded("run.json", log.encode()),)
    assert SECRET not in everything(panel) and panel.controls["upload"].value == ()
    assert (panel.error is None) == log.endswith("}") == (panel.result.runs[0].cluster.gpu == "H100")


def test_a_large_upload_is_refused_and_the_panel_recovers(panel):
    assert "5 MB" in panel.controls["upload"].description
    panel.controls["upload"].value = (uploaded("large.log", table().encode().ljust(5_000_001)),)
    assert "give its path" in panel.error
    panel.controls["nic_gbps"].value = 100
    assert panel.error is None


def test_markup_in_a_log_stays_text(panel):
    logs = [table(hosts=[other, "<img/src=x>"], slowdown=4) for other in "ab"] + [table(hosts=["a", "b"])]
    panel.controls["log"].value = "".join(logs)
    panel._chrome.show_code.value = True
    assert "Suspect: <img/src=x>" in panel.readout
    chrome = panel._chrome
    assert "<img" not in chrome.readout.value + chrome.captions.value + chrome.code.value


def test_a_large_heatmap_keeps_its_suspect_in_view(panel):
    pair = Cluster("H100", 2, 1)
    logs = (
        table(pair, hosts=[f"n{a}", f"n{b}"], slowdown=2 if 48 in (a, b) else 1, sizes=SIZES[-1:])
        for a, b in itertools.pairwise(range(60))
    )
    panel.controls["log"].value = "".join(logs)
    assert {"n48", "32 of 60 nodes"} <= set(drawn_text(panel))


@pytest.mark.parametrize("sizes", [[], [8], [2**40]])
def test_any_range_of_sizes_can_be_drawn(panel, sizes):
    panel.controls["log"].value = table(sizes=sizes)
    assert panel.error is None and len(panel.result.runs[0].run.rows) == len(sizes)


def test_no_scenario_gives_a_case_away_and_the_right_fix_solves_it():
    panel, hidden = panels.mystery_cluster(), _case.draw(1)
    for name in panel.scenarios:
        panel.show_scenario(name)
        assert "The case: Open" in panel.readout and hidden.kind not in everything(panel)
    panel.controls["fix"].value, panel.controls["fix_node"].value = hidden.kind, hidden.node
    assert "The case: Solved" in panel.readout and f"node {hidden.node}" in panel.readout
    panel.close()
