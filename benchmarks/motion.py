"""How smoothly a run plays in Chromium, counted in frames that were really painted."""

import tempfile
from collections.abc import Iterator
from pathlib import Path

from benchmarks.result import Result
from tools import lab, lessons

_WATCHED_S = 6
_RUNS = {
    "incast": "incast()",
    "incast, PFC alone": 'incast(scheme="pfc_only")',
    "incast, lossy": 'incast(scheme="lossy")',
    "pause_spread": "pause_spread()",
    "buffer_headroom": "buffer_headroom()",
    "one_slow_link": "one_slow_link(slow_gbps=100)",
}
_COUNT = """async (picture, seconds) => {
    const plots = picture.aifabricViews.roots[0].child_views;
    const moving = plots.flatMap((plot) => plot.model.renderers).filter((layer) => layer.level === "overlay");
    // A plot in which nothing moves just now is not repainted, so the busiest one counts.
    const frames = plots.map(() => 0);
    let [marks, messages] = [0, 0];
    plots.forEach((plot, index) => plot.repainted.connect(() => {
        frames[index] += 1;
        marks = Math.max(marks, moving.reduce((sum, layer) => sum + layer.data_source.get_length(), 0));
    }));
    jupyterapp.shell.currentWidget.sessionContext.session.kernel.anyMessage.connect(() => messages++);
    const start = performance.now();
    await new Promise((done) => setTimeout(done, 1000 * seconds));
    return [(1000 * Math.max(...frames)) / (performance.now() - start), marks, messages];
}"""


def measure() -> Iterator[Result]:
    with (
        tempfile.TemporaryDirectory() as scratch,
        lab.chromium() as browser,
        lab.serve_lessons(Path(scratch)) as server,
    ):
        for number, (name, call) in enumerate(_RUNS.items()):
            lessons.write_notebook(
                Path(scratch) / f"{number}.ipynb", panel=f"from aifabric_widgets import panels\npanels.{call}"
            )
            with lab.tab(browser, server, motion=True) as tab:
                tab.open(f"{number}.ipynb")
                tab.run_all()
                per_s, marks, messages = tab.panel("panel").locator(".aif-figures").evaluate(_COUNT, _WATCHED_S)
                yield Result(f"{name}: frames a second, with up to {marks} moving marks", per_s, "", at_least=50)
                yield Result(f"{name}: messages to or from the kernel", messages, "", under=1)
