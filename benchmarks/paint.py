"""From a key press on a slider or a picture to strokes on a canvas, in Chromium. All are timed the same way."""

import statistics
import tempfile
from collections.abc import Iterator
from pathlib import Path

from playwright.sync_api import Locator

from aifabric_widgets import panels
from benchmarks.result import Result
from tools import lab, lessons

_PRESSES = 30
_ARROWS, _CLICKS = ("ArrowLeft", "ArrowRight"), ("Enter", "Enter")
_TOUCHES = [
    ("one_slow_link", "Link 2 to 3", _CLICKS),
    ("incast", "Kmin", _ARROWS),
    ("pause_spread", "The receiver's NIC", _CLICKS),
    ("buffer_headroom", "Cable length", _ARROWS),
    ("pfc_deadlock", "Link L1-S2", _CLICKS),
]

_WATCH_CANVAS = """() => {
    window.timing = {input: 0, paint: 0, first: 0};
    const stroke = CanvasRenderingContext2D.prototype.stroke;
    CanvasRenderingContext2D.prototype.stroke = function (...args) {
        if (timing.paint < timing.input) timing.first = performance.now();
        timing.paint = performance.now();
        return stroke.apply(this, args);
    };
    for (const kind of ["keydown", "mouseup"]) addEventListener(kind, (e) => timing.input = e.timeStamp, true);
}"""
_WAIT_FOR_LAST_PAINT = """async (mustPaint) => {
    const busy = () => performance.now() - Math.max(timing.paint, timing.input) < 500;
    const owed = () => mustPaint && timing.paint < timing.input && performance.now() - timing.input < 20000;
    while (busy() || owed()) await new Promise((done) => setTimeout(done, 100));
    if (mustPaint && timing.paint < timing.input) throw new Error("Nothing was painted.");
    return [timing.first, timing.paint].map((time) => Math.max(0, time - timing.input));
}"""


def _slider(inside: Locator, label: str) -> Locator:
    return inside.locator(".widget-slider").filter(has_text=label)


def _median_paint_ms(tab: lab.Tab, control: Locator, keys: tuple[str, str] = _ARROWS) -> tuple[float, float]:
    """To the first stroke, and to the last."""
    control.focus()
    times_ms = []
    for press in range(_PRESSES + 2):
        tab.page.keyboard.press(keys[press % 2])
        times_ms.append(tab.page.evaluate(_WAIT_FOR_LAST_PAINT, True))
    first_ms, last_ms = map(statistics.median, zip(*times_ms[2:], strict=True))
    return first_ms, last_ms


def _lag_after_drag_ms(tab: lab.Tab, panel: Locator) -> float:
    """Sweep the size slider to and fro, and let go at its left end."""
    slider, mouse = _slider(panel, "Message size"), tab.page.mouse
    track = slider.locator(".noUi-base").bounding_box()
    assert track is not None
    slider.get_by_role("slider").hover()
    mouse.down()
    for sweep in range(6):
        mouse.move(track["x"] + (-5 if sweep % 2 else track["width"]), track["y"], steps=30)
    mouse.up()
    _, lag_ms = tab.page.evaluate(_WAIT_FOR_LAST_PAINT, False)
    if panels.collective_time(size_bytes=8).readout.splitlines()[-1] not in panel.inner_text():
        raise RuntimeError("The drag did not end on its last value.")
    return float(lag_ms)


def measure() -> Iterator[Result]:
    with tempfile.TemporaryDirectory() as scratch, lab.chromium() as browser:
        folder = Path(scratch)
        lessons.write_notebook(
            folder / "ours.ipynb", panel="from aifabric_widgets import panels\npanels.collective_time()"
        )
        lessons.write_notebook(
            folder / "usual.ipynb",
            load=f"import sys\nsys.path.append({str(lessons.ROOT)!r})\n"
            "from benchmarks import interact_baseline\ninteract_baseline.load_bokeh()",
            figures="interact_baseline.display()",
        )
        with lab.serve_lessons(folder) as server:
            with lab.tab(browser, server) as tab:
                tab.open("usual.ipynb")
                tab.run_all()
                cell = tab.cell("figures")
                cell.get_by_role("slider").wait_for()
                tab.page.evaluate(_WATCH_CANVAS)
                usual_first_ms, usual_ms = _median_paint_ms(tab, _slider(cell, "NIC speed").get_by_role("slider"))
            yield Result("interact and show: slider to first stroke, median", usual_first_ms, "ms")
            yield Result("interact and show: slider to last stroke, median", usual_ms, "ms")

            with lab.tab(browser, server) as tab:
                tab.open("ours.ipynb")
                tab.run_all()
                panel = tab.panel("panel")
                tab.page.evaluate(_WATCH_CANVAS)
                _, ours_ms = _median_paint_ms(tab, _slider(panel, "NIC speed").get_by_role("slider"))
                yield Result("The panel: slider to last stroke, median", ours_ms, "ms")
                yield Result(
                    "Times faster: our last stroke against their first", usual_first_ms / ours_ms, "×", at_least=7
                )
                # One update may be under way at release, and one more carries the last value.
                lag_ms = _lag_after_drag_ms(tab, panel)
                yield Result("Last paint after a drag of 180 moves ends", lag_ms, "ms", under=3 * ours_ms)

            for name, part, keys in _TOUCHES:
                with lab.tab(browser, server) as tab:
                    lessons.write_notebook(
                        folder / f"{name}.ipynb", panel=f"from aifabric_widgets import panels\npanels.{name}()"
                    )
                    tab.open(f"{name}.ipynb")
                    tab.run_all()
                    target = tab.panel("panel").locator(f'.aif-targets > [aria-label^="{part}"]')
                    tab.page.evaluate(_WATCH_CANVAS)
                    _, touch_ms = _median_paint_ms(tab, target, keys)
                    yield Result(f"{name}: touch to last stroke, median", touch_ms, "ms")
                    yield Result(f"{name}: times faster than their first", usual_first_ms / touch_ms, "×", at_least=7)
