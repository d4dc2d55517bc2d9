"""Signals, media, floors and stacks, against arithmetic and the few figures that are published."""

from collections.abc import Callable, Iterable, Iterator

from aifabric_widgets import _amounts, _data, units
from aifabric_widgets._validation.row import Comparison, Row, Score
from aifabric_widgets.models import Cluster, Fabric, copper, floor, media, signalling, stacks
from aifabric_widgets.models.cabling import _fec, _on_sale

_NRZ_MISS = "25G lanes have a weaker code than PAM4's, or none, and the model gives every lane the same one."


def arithmetic() -> Iterator[Row]:
    """The first rows show only that the library does the sums, so they count as calibration."""
    sums, lane, fec = _data.figure("cabling", "signalling"), signalling.lane(100), _fec.CODE
    rows: list[tuple[str, float, float, Callable[[float], str], float]] = [
        ("A 100G lane on the wire", sums["line_gbps"], lane.line_gbps, "{:.2f} Gb/s".format, 1e-6),
        ("Its symbol rate", sums["gbaud"], lane.gbaud, "{:.3f} GBd".format, 1e-6),
        ("PAM4's smaller eye", sums["pam4_penalty_db"], lane.penalty_db, "{:.2f} dB".format, 0.001),
        ("The code's overhead", sums["fec_overhead"], _fec.GROWTH - 1, "{:.2%}".format, 0.001),
        ("A metre of fibre", sums["fibre_s_per_m"], media.sold_at(100)["DR"].s_per_m, units.format_time, 0.01),
    ]
    for lanes, time_s in zip((1, 4), sums["codeword_s"], strict=True):
        model_s = _fec.codeword_s(lanes * lane.line_gbps)
        rows.append((f"One codeword at {lanes * lane.gbps}G", time_s, model_s, units.format_time, 0.01))
    for name, published, model, shown, tolerance in rows:
        yield Comparison(
            name=name, published=published, model=model, format=shown, tolerance=tolerance, calibration=True
        )
    yield Score(
        name=f"Bit errors that the code leaves of {fec['most_raw_errors']:.1e}",
        value=signalling.errors_after_fec(fec["most_raw_errors"]),
        at_most=fec["most_errors_left"],
        format="{:.0e}".format,
        calibration=False,
    )


def cables() -> Iterator[Row]:
    for lane_gbps in _on_sale.LANE_RATES:
        yield Comparison(
            name=f"Passive copper's reach, {lane_gbps}G lanes",
            published=media.sold_at(lane_gbps)["DAC"].reach_m,
            model=copper.reach_m(lane_gbps),
            format=_amounts.length,
            tolerance=0.3,
            calibration=lane_gbps == 100,
            known_miss=_NRZ_MISS if lane_gbps == 25 else "",
            known_error=0.48,
        )
    modules, offers = (
        _data.figure("cabling", "modules_400g"),
        {o.medium.name: o for o in media.choose(10, 400).offers},
    )
    for name, watts in zip(modules["medium"], modules["watts"], strict=True):
        yield Comparison(
            name=f"A 400G {name} transceiver, as half of an 800G one",
            published=watts,
            model=offers[name].power_w / 2,
            format="{:.1f} W".format,
            tolerance=0.15,
            calibration=False,
        )
    pod = _data.figure("fabrics", "superpod_h100")
    yield Comparison(
        name=f"Cables on the floor of a {pod['gpus'][-1]:,}-GPU SuperPOD",
        published=sum(pod[tier][-1] for tier in ("host_links", "leaf_spine_links", "spine_core_links")),
        model=floor.plan(Cluster(nodes=pod["gpus"][-1] // 8), Fabric(radix=pod["radix"])).cable_count,
        format="{:,.0f}".format,
        calibration=True,
    )


def parity() -> Iterator[Row]:
    """Meta gives neither a figure nor a workload, so this is a weak test."""
    meta = _data.figure("cabling", "meta_parity")
    fabric = Fabric("top_of_rack", queue_pairs=meta["queue_pairs"])
    result = stacks.compare("all_reduce", 2**30, Cluster(nodes=128), fabric, dcqcn=False)
    yield Comparison(
        name="Tuned RoCE's time over InfiniBand's, which Meta calls equal",
        published=meta["time_ratio"],
        model=result.roce.time_s / result.infiniband.time_s,
        format=units.format_ratio,
        tolerance=0.1,
        calibration=False,
    )


SECTIONS: dict[str, Callable[[], Iterable[Row]]] = {
    "Interconnects: the arithmetic of signals": arithmetic,
    "Interconnects: cables and transceivers": cables,
    "Interconnects: InfiniBand and RoCE": parity,
}
