"""Why a faster lane reaches less far in copper. The model is illustrative: design no cable with it.

A current that alternates keeps to a thin skin of its wire, so resistance grows with the root of the frequency. The
insulation's loss grows with the frequency itself. Both grow with length, and both smear each symbol into the next.
A receiver's *equalizer* undoes that by boosting what was lost, and boosts the noise with it. The cable's reach is
where the errors become too many for the code to repair.

Calibrated: the noise, so that 100G lanes reach what the catalog gives a DAC, on 26 AWG wire. Assumed: the wire of
`data/cabling.toml`, a perfect equalizer, and the same noise at every rate. Left out: circuit boards and connectors,
which lose as much as a short cable; reflections; crosstalk; and jitter.
"""

import math
from dataclasses import dataclass, field
from functools import cache
from statistics import NormalDist

import numpy as np
from numpy.typing import NDArray

from aifabric_widgets import _checks, _data
from aifabric_widgets.models._arrays import Floats
from aifabric_widgets.models.cabling import _fec, media, signalling

__all__ = ["Eye", "Signal", "loss_db", "reach_m", "send"]

_WIRE = _data.figure("cabling", "twinax")
_DB_PER_NEPER = 20 / math.log(10)
_MU_0 = 4e-7 * math.pi
_LONGEST_M = 20
_SYMBOLS, _SAMPLES = 256, 12


@dataclass(frozen=True, kw_only=True)
class Eye:
    """What a receiver sees of one kind of signal, and how often it misreads a bit."""

    levels: int
    bit_error_rate: float
    """Before error correction."""
    wave: Floats = field(repr=False, compare=False)
    """What the receiver sees, with levels from -1 to 1. Each row is one symbol, and starts at its middle."""


@dataclass(frozen=True, kw_only=True)
class Signal:
    """The same cable carrying NRZ and PAM4."""

    lane: signalling.Lane
    length_m: float
    awg: int
    equalizer: bool
    nrz: Eye
    pam4: Eye
    """Both at the lane's symbol rate, so NRZ carries half of PAM4's bits."""

    @property
    def loss_db(self) -> float:
        """At the lane's Nyquist frequency."""
        return loss_db(self.lane.nyquist_ghz, self.length_m, self.awg)


def loss_db(frequency_ghz: float, length_m: float, awg: int = 26) -> float:
    """A higher `awg` is a thinner wire. Every 6 dB halves the voltage.

    >>> round(loss_db(26.56, length_m=2), 1)
    9.1
    """
    hertz = np.array([_checks.number("frequency_ghz", frequency_ghz, 0, 1000) * 1e9])
    return float(_nepers_per_m(hertz, _awg(awg))[0]) * _length_m(length_m) * _DB_PER_NEPER


def reach_m(lane_gbps: int, awg: int = 26) -> float:
    """The longest cable whose errors the code can still repair.

    With an equalizer.

    >>> round(reach_m(100), 1), round(reach_m(200), 1)
    (2.0, 1.3)
    """
    lane, awg = signalling.lane(lane_gbps), _awg(awg)
    most_gain, short_m, long_m = _most_noise(lane.levels) / _noise(), 0.0, float(_LONGEST_M)
    while long_m - short_m > 1e-4:
        middle_m = (short_m + long_m) / 2
        short_m, long_m = (middle_m, long_m) if _noise_gain(lane, middle_m, awg) < most_gain else (short_m, middle_m)
    return short_m


def send(lane_gbps: int, length_m: float, awg: int = 26, *, equalizer: bool = True, seed: int = 0) -> Signal:
    """Random symbols down a cable.

    >>> signal = send(100, length_m=3)
    >>> signal.nrz.bit_error_rate < 2.4e-4 < signal.pam4.bit_error_rate
    True
    """
    lane, length_m, awg = signalling.lane(lane_gbps), _length_m(length_m), _awg(awg)
    equalizer = _checks.flag("equalizer", equalizer)
    rng = np.random.default_rng(_checks.count("seed", seed, 0, 2**32))
    per_symbol = np.fft.rfftfreq(_SYMBOLS * _SAMPLES, 1 / _SAMPLES)
    nepers = _nepers_per_m(per_symbol * lane.gbaud * 1e9, awg) * length_m
    smooth = np.where(per_symbol < 1, np.cos(np.pi * per_symbol / 2) ** 2, 0) * _SAMPLES
    pulse = np.fft.irfft(smooth if equalizer else smooth * _causal(nepers))
    pulse = np.roll(pulse, -pulse.argmax())

    noise = _noise() * (_noise_gain(lane, length_m, awg) if equalizer else 1 / pulse[0])
    color = np.exp(nepers * equalizer * (per_symbol <= 0.5)) * (per_symbol <= 0.5)
    hiss = np.fft.irfft(np.fft.rfft(rng.standard_normal(pulse.size)) * color)

    def eye(levels: int) -> Eye:
        sent = np.zeros((_SYMBOLS, _SAMPLES))
        sent[:, 0] = rng.permutation(np.resize(np.linspace(-1, 1, levels), _SYMBOLS))
        wave = np.fft.irfft(np.fft.rfft(sent.ravel()) * np.fft.rfft(pulse / pulse[0]))
        errors = _bit_error_rate(sent[:, 0], wave[::_SAMPLES], levels, noise)
        return Eye(levels=levels, bit_error_rate=errors, wave=(wave + hiss * noise / hiss.std()).reshape(sent.shape))

    return Signal(lane=lane, length_m=length_m, awg=awg, equalizer=equalizer, nrz=eye(2), pam4=eye(4))


def _nepers_per_m(hertz: Floats, awg: int) -> Floats:
    diameter_m = 0.127e-3 * 92 ** ((36 - awg) / 39)
    surface_ohm = np.sqrt(np.pi * hertz * _MU_0 / _WIRE["conductivity_s_per_m"])
    both_wires_ohm_per_m = 2 * surface_ohm / (np.pi * diameter_m)
    insulation = np.pi * hertz * _data.figure("cabling", "flight")["copper_s_per_m"] * _WIRE["loss_tangent"]
    return np.asarray(both_wires_ohm_per_m / (2 * _WIRE["impedance_ohm"]) + insulation)


def _causal(nepers: Floats) -> NDArray[np.complex128]:
    """The response that has this loss, and in which nothing arrives before it is sent (the minimum phase)."""
    cepstrum = np.fft.irfft(-nepers)
    half = cepstrum.size // 2
    return np.asarray(np.exp(np.fft.rfft(cepstrum * np.repeat([1, 2, 1, 0], [1, half - 1, 1, half - 1]))))


def _noise_gain(lane: signalling.Lane, length_m: float, awg: int) -> float:
    hertz = (np.arange(64) + 0.5) / 64 * lane.nyquist_ghz * 1e9
    return math.sqrt(np.exp(2 * _nepers_per_m(hertz, awg) * length_m).mean())


def _most_noise(levels: int) -> float:
    """At which the errors are all that the code can repair. A symbol read one level off has one wrong bit."""
    neighbours = 2 * (levels - 1) / levels
    return 1 / (levels - 1) / -NormalDist().inv_cdf(_fec.MOST_RAW_ERRORS * math.log2(levels) / neighbours)


@cache
def _noise() -> float:
    return _most_noise(4) / _noise_gain(signalling.lane(100), media.sold_at(100)["DAC"].reach_m, 26)


def _bit_error_rate(sent: Floats, seen: Floats, levels: int, noise: float) -> float:
    margin = 1 / (levels - 1)
    gaps = np.concatenate([(sent + margin - seen)[sent < 1], (seen - sent + margin)[sent > -1]])
    return sum(math.erfc(gap / noise / math.sqrt(2)) / 2 for gap in gaps.tolist()) / sent.size / math.log2(levels)


def _awg(awg: int) -> int:
    return _checks.count("awg", awg, 24, 34)


def _length_m(length_m: float) -> float:
    return _checks.number("length_m", length_m, 0, _LONGEST_M)
