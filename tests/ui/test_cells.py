import gc
import itertools
import weakref

import pytest
from IPython.core.interactiveshell import InteractiveShell
from ipywidgets.widgets import widget
from traitlets.config import Config

from aifabric_widgets import panels
from aifabric_widgets.models import Cluster
from aifabric_widgets.ui import Readout, call


@pytest.fixture
def shell(tmp_path):
    shell = InteractiveShell.instance(config=Config({"HistoryManager": {"enabled": False}}), ipython_dir=str(tmp_path))
    shell.user_ns["panels"] = panels
    yield shell
    InteractiveShell.clear_instance()


@pytest.mark.parametrize("name", panels.ALL)
def test_closing_a_panel_frees_all_its_widgets_and_figures(name):
    before = set(widget._instances)
    panel = panels.ALL[name]()
    parts = [weakref.ref(part) for part in (panel.figures[0], *panel.controls.values())]
    described, readout = panel._describe, panel._current
    panel.close()
    assert described(panel.result).sentence == readout.sentence
    del described
    gc.collect()
    assert set(widget._instances) == before
    assert [part() for part in parts if part()] == []
    assert "closed" in repr(panel)


def test_a_closed_panel_lets_go_of_a_result_that_it_can_work_out_again():
    panel = panels.incast()
    queue_bytes, result = panel.result.queue_bytes, weakref.ref(panel.result)
    panel.close()
    gc.collect()
    assert result() is None
    assert (panel.result.queue_bytes == queue_bytes).all()


@pytest.mark.parametrize("wrap", [lambda model: model(), call, lambda model: call(Cluster, nodes=call(model))])
def test_a_closed_panel_never_runs_a_users_function_again(make_panel, wrap):
    calls = itertools.count(1)
    panel = make_panel(
        model=lambda **_: wrap(lambda: next(calls)), draw=lambda *_: None, readout=lambda _: Readout([], "Counted.")
    )
    result = panel.result
    panel.close()
    assert panel.result is result


@pytest.mark.parametrize("cell_id", ["a", None])
def test_running_a_cell_again_closes_what_it_made(shell, cell_id):
    counts = []
    for _ in range(3):
        shell.run_cell("panels.move_a_model()", store_history=True, cell_id=cell_id).raise_error()
        counts.append(len(widget._instances))
    assert len(set(counts)) == 1


def test_other_cells_leave_a_panel_alone(shell):
    shell.run_cell("first, second = panels.move_a_model(), panels.move_a_model()", cell_id="a").raise_error()
    for _ in range(2):
        shell.run_cell("first", cell_id="b").raise_error()
    assert shell.user_ns["first"].figures and shell.user_ns["second"].figures


def test_a_refused_starting_value_leaves_no_widgets_behind():
    before = set(widget._instances)
    with pytest.raises(ValueError, match="nodes"):
        panels.collective_time(nodes=-1)
    assert set(widget._instances) == before
