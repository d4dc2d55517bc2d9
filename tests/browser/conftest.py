import pytest

from tools import lab, lessons


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("lessons")


@pytest.fixture(scope="module")
def server(browser, folder):
    with lab.serve_lessons(folder) as running:
        yield running


@pytest.fixture
def tab(browser, server):
    with lab.tab(browser, server) as opened:
        yield opened
        assert opened.outside_requests == []
        assert [error for error in opened.script_errors if "blob:" in error or "okeh" in error] == []


@pytest.fixture(scope="module")
def scratch(browser, server, folder):
    """One tab and one kernel for a whole module, since loading JupyterLab is most of a test's time."""
    lessons.write_notebook(folder / "kit.ipynb", before="'Click here'", panel="", after="1")
    with lab.tab(browser, server, motion=True, touch=True) as opened:
        opened.open("kit.ipynb")
        yield opened
        assert opened.outside_requests == opened.script_errors == []


@pytest.fixture
def show(scratch):
    def show(call):
        imports = (
            "from aifabric_widgets import panels\nfrom aifabric_widgets.exercises import start_here, lossless_ethernet"
        )
        scratch.page.evaluate(
            "(source) => jupyterapp.shell.currentWidget.model.cells.get(1).sharedModel.setSource(source)",
            f"{imports}\n{call}",
        )
        scratch.run_all()
        return scratch.panel("panel") if call.startswith("panels.") or "Panel(" in call else scratch.card("panel")

    scratch.page.emulate_media(reduced_motion="reduce")
    return show
