from collections.abc import Mapping
from typing import Any

import numpy as np

from aifabric_widgets import units
from aifabric_widgets.models import pauses
from aifabric_widgets.models.evidence import _packet_runs
from aifabric_widgets.models.transport import _switch_chain
from aifabric_widgets.panels._lossless_ethernet import chain_drawing
from aifabric_widgets.ui import Axis, Chart, Diagram, Panel, Readout, Stat, call, controls

_CAUSES = {"Incast, PFC alone": "pfc_only", "Incast, DCQCN": "dcqcn", "A stuck NIC": "storm"}
_WATCHDOGS_S = {"Off": 0, "After 100 ms": 0.1, "After 200 ms": 0.2, "After 400 ms": 0.4}
_MOMENTS_S = [us * 1e-6 for us in (50, 200, 400, 600, 800, 1000, 1200, 1500, 2000, 3000, 5000, 1e4, 2e4, 1e5, 1e6)]
_FIRST_S, _LAST_S = 2e-5, 2
_FRAMES, _SECONDS = 200, 20


def pause_spread(**start: Any) -> Panel:
    """Who else gets hurt?"""
    buffers = [units.MIB * 2**power for power in range(2, 8)]
    ticks = {time_s: units.format_time(time_s) for time_s in (1e-4, 1e-3, 1e-2, 0.1, 1)}
    return Panel(
        "Who else gets hurt?",
        controls={
            "cause": controls.menu("The trouble", _CAUSES, "pfc_only"),
            "senders": controls.steps("Senders", [1, 2, 3, 4, 8, 16], 3),
            "moment_s": controls.steps("Stop the clock at", _MOMENTS_S, _MOMENTS_S[9], units.format_time),
            "switches": controls.count("Switches", 2, 4, 4),
            "buffer_bytes": controls.steps("Buffer", buffers, 32 * units.MIB, units.format_binary_bytes),
            "watchdog_s": controls.menu("Watchdog", _WATCHDOGS_S, 0),
        },
        more=["moment_s", "buffer_bytes", "watchdog_s"],
        display=["moment_s"],
        scenarios={
            "Eight senders": {"senders": 8, "switches": 2},
            "The same, with DCQCN": {"senders": 8, "switches": 2, "cause": "dcqcn"},
            "A pause storm": {"cause": "storm", "moment_s": 1},
            "With a watchdog": {"cause": "storm", "moment_s": 1, "watchdog_s": 0.2},
        },
        model=_model,
        adapt=_adapt,
        canvases=[
            Diagram("The switches, in slow motion", share=0.65),
            Chart(
                "The victim's rate",
                Axis("Time, in steps of ten times", _FIRST_S, _LAST_S, log=True, ticks=ticks),
                Axis("Gb/s", -3, 116),
                share=0.35,
            ),
        ],
        draw=_draw,
        readout=readout,
        start=start,
    )


def _adapt(widgets: Mapping[str, Any]) -> None:
    widgets["watchdog_s"].disabled = widgets["cause"].value != "storm"


def _model(cause: str, watchdog_s: float, **others: Any) -> Any:
    if cause == "storm":
        return call(pauses.storm, watchdog_s=watchdog_s or None, **others)
    return call(pauses.incast, cause, **others)


def _draw(spread: pauses.Spread, picture: Diagram, chart: Chart, moment_s: float) -> None:
    frames_s = np.geomspace(_FIRST_S, min(spread.time_s[-1], _LAST_S), _FRAMES)
    still = min(int(np.searchsorted(frames_s, moment_s)), _FRAMES - 1)
    picture.play([units.format_time(each) for each in frames_s], seconds=_SECONDS, still=still)
    chain_drawing.draw(spread, picture, frames_s)

    shown = (spread.time_s >= _FIRST_S) & (spread.time_s <= _LAST_S)
    time_s, gbps = spread.time_s[shown], spread.victim_gbps[shown]
    if spread.cause == "dcqcn":
        # Its steps are even, and the axis is not.
        kept = np.unique(np.geomspace(1, len(time_s), 500).round().astype(np.intp) - 1)
        time_s, gbps = time_s[kept], gbps[kept]
    with chart.moving():
        chart.box(frames_s, frames_s, -3, 104, "ink", outline="ink", width=1)
    chart.area([time_s[0], *time_s, time_s[-1]], np.pad(gbps, 1), "second", alpha=0.18)
    chart.line(time_s, gbps, "second", width=2.5, pin=True)
    tips = [f"{units.format_time(t)}: {rate:.0f} Gb/s" for t, rate in zip(time_s[::10], gbps[::10], strict=True)]
    chart.line(time_s[::10], gbps[::10], alpha=0, tips=tips)
    if spread.victim_s:
        chart.text(spread.victim_s, 109, "done", "second", size="small", bold=True)
    if simulated_s := _packet_runs.victim_s(spread):
        chart.dot(simulated_s, 100, "ink", size=9, hollow=True, tip=f"Done in ns-3: {units.format_time(simulated_s)}")
        chart.key("done in ns-3", "ink", "hollow")


def readout(spread: pauses.Spread) -> Readout:
    first_s = spread.first_pause_s
    if spread.cause == "storm" and spread.victim_s is None:
        sentence = "The NIC never takes a packet, so each switch fills up to XOFF. Only a watchdog can end this."
    elif spread.cause == "storm":
        sentence = (
            "The watchdog gives up on the stuck port and drops its packets. The queues drain, and the victim goes on."
        )
    elif spread.senders == 1:
        sentence = "One sender cannot overload its receiver, so nothing is paused."
    elif spread.cause == "dcqcn":
        sentence = "Marks slow the senders themselves, so " + (
            "pauses are brief." if first_s else "no pause is needed."
        )
        if spread.victim_s and spread.victim_s > 1.01 * spread.alone_s:
            sentence += " The victim loses only what it shares of the first rush."
    elif spread.paused_s[1]:
        sentence = (
            "The victim never uses the congested port. But its packets wait in the same trunk queue, so until the "
            f"incast's 200 MB are through, it is held to what each sender gets: "
            f"{units.format_gbps(_switch_chain.HOST_GBPS / spread.senders)}."
        )
    else:
        sentence = "These buffers hold so much of the incast that pauses never reach the victim's own port."
    stats = [Stat("First pause", first_s or "none", units.format_time)]
    stats.append(
        Stat(
            "Time for the victim's 100 MB",
            spread.victim_s or "for ever",
            units.format_time,
        )
    )
    stats.append(Stat("Time with no incast", spread.alone_s, units.format_time))
    return Readout(stats, sentence)
