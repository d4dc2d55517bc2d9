import math
from typing import Any

import numpy as np

from aifabric_widgets import units
from aifabric_widgets.models import copper, signalling
from aifabric_widgets.models.cabling import _fec
from aifabric_widgets.models.cabling.copper import Eye, Signal
from aifabric_widgets.panels._interconnect_selection.shared import metres, one_in
from aifabric_widgets.ui import Axis, Chart, Panel, Readout, Stat, call, controls

_LANE_RATES = [50, 100, 200]
_TRACES = 56
_EDGE = 1.5
_HEIGHT = 340


def copper_eyes(**start: Any) -> Panel:
    """Why does copper run out?"""

    def eye(title: str, levels: int) -> Chart:
        volts = Axis("", -_EDGE, _EDGE + 0.25, ticks=dict.fromkeys(np.linspace(-1, 1, levels).tolist(), ""))
        return Chart(title, Axis("Two symbols", -1, 1, ticks={0: "read here"}), volts, share=0.3, height=_HEIGHT)

    loss = Chart(
        "Loss in the wire (illustrative)",
        Axis("Frequency, GHz", 0, 60),
        Axis("dB lost", 20, 0),
        share=0.4,
        height=_HEIGHT,
    )
    return Panel(
        "Why does copper run out?",
        controls={
            "length_m": controls.steps("Length", [0.25, 0.5, 1, 1.5, 2, 2.5, 3, 4, 5, 7], 1.5, metres, any_value=True),
            "lane_gbps": controls.steps("Each lane, as PAM4", _LANE_RATES, 100, units.format_gbps),
            "awg": controls.menu("Wire", {"Thick, 26 AWG": 26, "Thin, 30 AWG": 30}, 26),
            "equalizer": controls.switch("Equalizer", True),
        },
        more=["equalizer"],
        scenarios={
            "Too long": {"length_m": 3},
            "The same, at 50G": {"length_m": 3, "lane_gbps": 50},
            "No equalizer": {"length_m": 1.5, "equalizer": False},
        },
        model=lambda **choices: call(copper.send, **choices),
        canvases=[loss, eye("NRZ: one eye, half the bits", 2), eye("PAM4: three eyes", 4)],
        draw=_draw,
        readout=readout,
        start=start,
    )


def _repairable(eye: Eye) -> bool:
    return eye.bit_error_rate <= _fec.MOST_RAW_ERRORS * (1 + 1e-6)


def _draw(signal: Signal, loss: Chart, nrz: Chart, pam4: Chart) -> None:
    ghz = np.linspace(0, math.sqrt(60), 30) ** 2
    loss.line(ghz, [copper.loss_db(each, signal.length_m, signal.awg) for each in ghz], "third", width=3, pin=True)
    for lane in map(signalling.lane, _LANE_RATES):
        db, chosen = copper.loss_db(lane.nyquist_ghz, signal.length_m, signal.awg), lane == signal.lane
        tip = f"{lane.gbps}G lanes: {db:.1f} dB at {lane.nyquist_ghz:.1f} GHz"
        loss.dot(lane.nyquist_ghz, db, "ink", size=12 if chosen else 8, hollow=not chosen, tip=tip)
        loss.text(lane.nyquist_ghz, db + 1.6, f"{lane.gbps}G", "ink" if chosen else "muted", bold=chosen)
    nyquist_ghz = signal.lane.nyquist_ghz
    db_per_m = copper.loss_db(nyquist_ghz, 1, signal.awg)
    loss.handle("Length", "length_m", nyquist_ghz, lambda length_m: length_m * db_per_m, within=(0, 20 / db_per_m))
    for eye, chart in ((signal.nrz, nrz), (signal.pam4, pam4)):
        _draw_eye(eye, chart)


def _draw_eye(eye: Eye, chart: Chart) -> None:
    samples, color = eye.wave.shape[1], "compute" if _repairable(eye) else "bottleneck"
    wave, times = np.clip(eye.wave.ravel(), -_EDGE, _EDGE), np.linspace(-1, 1, 2 * samples + 1)
    for start in range(0, 2 * samples * _TRACES, 2 * samples):
        chart.line(times, wave[start : start + times.size], color, width=1.1, alpha=0.45)
    chart.dot(0, wave[samples : 2 * samples * _TRACES : 2 * samples], "ink", size=2.5)
    chart.text(0, _EDGE + 0.12, "works" if _repairable(eye) else "fails", color, size="large", bold=True)


def readout(signal: Signal) -> Readout:
    lane, limit = signal.lane, one_in(_fec.MOST_RAW_ERRORS)
    verdict = "PAM4 works" if _repairable(signal.pam4) else "PAM4 fails"
    reach = f"On this wire, {lane.gbps}G lanes end at about {copper.reach_m(lane.gbps, signal.awg):.1f} m"
    smear = "With no equalizer, each symbol also spills into the next"
    return Readout(
        [
            Stat(f"Loss at {lane.nyquist_ghz:.1f} GHz", signal.loss_db, "{:.1f} dB".format),
            Stat("Voltage left", 10 ** (-signal.loss_db / 20), units.format_share),
            Stat("NRZ's wrong bits", one_in(signal.nrz.bit_error_rate)),
            Stat("PAM4's wrong bits", one_in(signal.pam4.bit_error_rate)),
        ],
        f"Error correction can repair {limit}, so {verdict}. {reach if signal.equalizer else smear}.",
    )
