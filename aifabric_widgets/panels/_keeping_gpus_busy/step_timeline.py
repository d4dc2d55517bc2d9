from dataclasses import replace
from typing import Any

import numpy as np

from aifabric_widgets import _amounts, units
from aifabric_widgets.models import Cluster, Fault, Job, step, stragglers
from aifabric_widgets.models.training.step import Rent, Step
from aifabric_widgets.ui import Axis, Chart, Panel, Readout, Stat, call, controls

_GPUS, _SEQUENCE_TOKENS, _TRAINING_TOKENS = 256, 512, 1e12
_BATCHES = [512, 1024, 1536, 2048, 3072, 4096, 6144, 8192, 12288, 16384]
# A token's number, or the raw pixels of a 14 x 14 patch of a picture.
_TOKEN_BYTES = {"Text": 4, "Pictures": 588}
# Three of the GPUs are drawn: a typical one, the quickest and the slowest.
_PERCENTILES = (50, 0, 100)
_NICS, _STORAGE = 3, 3.8
_SHOWN_S, _MOST_STEPS, _FRAMES = 2.0, 40, 81
_SLOWDOWN = 1.3


def step_timeline(**start: Any) -> Panel:
    """Where does a step go?"""
    names = {row: f"GPU {row}" for row in range(len(_PERCENTILES))}
    lanes = Axis("", 4.25, -1.7, ticks={**names, _NICS: "Their NICs", _STORAGE: "Storage"}, grid=False)
    batches = Axis("Batch for each GPU (tokens)", 440, 19_000, log=True, ticks={n: f"{n:,}" for n in (512, 2048, 8192)})
    return Panel(
        "Where does a step go?",
        controls={
            "nic_gbps": controls.steps("NIC speed", [25, 50, 100, 200, 400, 800], 200, units.format_gbps),
            "gpu_tokens": controls.steps("Batch for each GPU", _BATCHES, 4096, "{:,} tokens".format),
            "gpu": controls.menu("GPU", ["A100", "H100", "B200"], "A100"),
            "overlap": controls.switch("Overlap: send while computing"),
            "gpu_hour_usd": controls.steps(
                "A GPU-hour (assumed)", [2, 2.5, 3, 3.5, 4], 3, "${:.2f}".format, any_value=True
            ),
            "model": controls.menu("Model", ["Llama 3 8B", "Llama 3 70B", "Mixtral 8x7B"], "Llama 3 8B"),
            "storage_gbps": controls.steps("Storage feed, for all", [1, 2.5, 10, 25, 100], 10, units.format_gbps),
            "token_bytes": controls.menu("Training data", _TOKEN_BYTES, 4),
            "jitter": controls.steps("Jitter in computing", [0, 0.01, 0.02, 0.05, 0.1], 0.02, units.format_share),
            "delayed": controls.switch("Delay one GPU by 30%"),
            "delayed_gpu": controls.count("The GPU to delay", 0, len(names) - 1, 0),
        },
        more=["gpu_hour_usd", "model", "storage_gbps", "token_bytes", "jitter", "delayed", "delayed_gpu"],
        display=["delayed_gpu"],
        scenarios={
            "A faster GPU": {"gpu": "B200"},
            "Hide the sending": {"overlap": True},
            "Too small a batch": {"overlap": True, "gpu_tokens": 512},
            "Starved by storage": {"overlap": True, "token_bytes": 588, "storage_gbps": 2.5},
        },
        model=_model,
        canvases=[
            Chart(f"Three of the {_GPUS} GPUs", Axis("Time (seconds)", 0, _SHOWN_S), lanes, share=0.68),
            Chart("Share of the time spent computing", batches, Axis("", 0, 1, format=units.format_share), share=0.32),
        ],
        draw=_draw,
        readout=readout,
        start=start,
    )


def _model(
    model: str, gpu: str, nic_gbps: float, gpu_tokens: int, gpu_hour_usd: float, delayed: bool, **options: Any
) -> Any:
    job = call(Job, model, data=_GPUS, sharded=True, sequence_tokens=_SEQUENCE_TOKENS, **_batch(gpu_tokens))
    if delayed:
        options["faults"] = call(Fault, "straggler", slowdown=_SLOWDOWN)
    predicted = call(step.predict, job, call(Cluster, gpu, nodes=_GPUS // 8, nic_gbps=nic_gbps), **options)
    return call(step.rent, predicted, tokens=_TRAINING_TOKENS, gpu_hour_usd=gpu_hour_usd)


def _batch(gpu_tokens: float) -> dict[str, Any]:
    sequences = round(gpu_tokens / _SEQUENCE_TOKENS)
    return {"batch_sequences": _GPUS * sequences, "microbatch_sequences": sequences}


def _draw(rent: Rent, timeline: Chart, curve: Chart, delayed_gpu: int) -> None:
    one = rent.step
    _draw_steps(one, timeline, delayed_gpu)
    _draw_end(one, timeline)
    hour_usd = _GPUS * rent.gpu_hour_usd
    bill = f" Waiting costs ${hour_usd * (1 - one.busy_share):,.0f} of every hour's ${hour_usd:,.0f}."
    timeline.text(0, -1.45, bill, size="small", align="left", bold=True)
    for row in range(len(_PERCENTILES)):
        is_delayed = bool(one.faults) and row == delayed_gpu
        sets, tip = {"delayed": not is_delayed, "delayed_gpu": row}, "Mend this GPU" if is_delayed else "Delay this GPU"
        timeline.touch(f"GPU {row}", one.time_s / 2, row, sets, width=one.time_s, height=0.86, tip=tip)
    if not one.faults and one.time_s < 0.75 * _SHOWN_S:
        timeline.text(one.time_s, delayed_gpu, "  ← click to delay", size="small", align="left")
    now_s = np.linspace(0, max(_SHOWN_S, one.time_s), _FRAMES)
    timeline.play([f"{each:.2f} s" for each in now_s], seconds=8, still=0)
    with timeline.moving():
        timeline.box(now_s, now_s + now_s[-1] / 400, -0.45, 4.2, "first")
    _draw_curve(one, curve)


def _draw_end(one: Step, timeline: Chart) -> None:
    low_s, high_s = one.range_s
    timeline.line([one.time_s] * 2, [-0.8, 4.25], "ink", width=1.5, pin=True)
    timeline.box(low_s, high_s, -0.8, -0.55, "first", alpha=0.3, tip=f"{low_s:.2f} to {high_s:.2f} s")
    words = f"The step ends at {one.time_s:.2f} s. Real runs: mostly {low_s:.2f} to {high_s:.2f} s (violet band)"
    timeline.text(0, -1.03, f" {words}", size="small", align="left")


def _draw_steps(one: Step, timeline: Chart, delayed_gpu: int) -> None:
    """The first step in full colour, and those that follow it paler."""
    parts_s, hidden_s = one.parts_s, one.hidden_s
    starts_s = np.arange(0, _SHOWN_S, one.time_s)[:_MOST_STEPS]
    edge_s, alpha = max(_SHOWN_S, one.time_s), np.where(starts_s == 0, 1, 0.35)

    def bar(begin_s: float, length_s: float, row: float, half: float, color: str, doing: str) -> None:
        left, right = (np.minimum(starts_s + time_s, edge_s) for time_s in (begin_s, begin_s + length_s))
        tip = f"{doing.capitalize()} for {units.format_time(length_s)}"
        timeline.box(left, right, row - half, row + half, color, alpha=alpha, tip=tip)
        if length_s > 0.017 * len(doing) * edge_s:
            timeline.text(begin_s + length_s / 2, row, doing, "ink" if color == "wait" else "paper", size="small")

    loaded_s = 0 if one.overlap else parts_s["storage"]
    slowest_s = parts_s["compute"] + parts_s["stragglers"]
    spread = stragglers.barrier(_GPUS, parts_s["compute"], one.jitter)
    for row, percentile in enumerate(_PERCENTILES):
        is_delayed = bool(one.faults) and row == delayed_gpu
        usual_s = spread.mean_step_s if percentile == 100 else spread.gpu_s(max(percentile, 100 / _GPUS))
        computing_s = slowest_s if is_delayed else min(usual_s, slowest_s)
        bar(0, loaded_s, row, 0.38, "wait", "waits for data")
        bar(loaded_s, computing_s, row, 0.38, *(("bottleneck", "is slow") if is_delayed else ("compute", "computes")))
        bar(loaded_s + computing_s, one.time_s - loaded_s - computing_s, row, 0.38, "wait", "waits")
    bar(loaded_s + slowest_s - hidden_s["data"], _sending_s(one), _NICS, 0.28, "network", "send")
    loading_s = hidden_s["storage"] + parts_s["storage"]
    bar(0, loading_s, _STORAGE, 0.28, "third", "loads a batch")
    if loading_s < 0.02 * edge_s:
        words = f"  loads a batch in {units.format_time(loading_s)}"
        timeline.text(loading_s, _STORAGE, words, "muted", size="small", align="left")


def _draw_curve(one: Step, curve: Chart) -> None:
    names = ("overlap", "jitter", "storage_gbps", "token_bytes", "faults")
    options: dict[str, Any] = {name: getattr(one, name) for name in names}
    steps = [step.predict(replace(one.job, **_batch(tokens)), one.cluster, **options) for tokens in _BATCHES]
    shares = [each.busy_share for each in steps]
    if (even := _even_tokens(steps)) > curve.x.low:
        curve.box(curve.x.low, min(even, curve.x.high), 0, 1, "network", alpha=0.16, behind=True)
        curve.text(curve.x.low, 0.05, " ← too small to hide the sending", size="small", align="left")
    tips = [f"{tokens:,} tokens: {units.format_share(share)}" for tokens, share in zip(_BATCHES, shares, strict=True)]
    curve.line(_BATCHES, shares, "compute", width=3, tips=tips, pin=True)
    curve.dot(one.job.batch_tokens / _GPUS, one.busy_share, size=11)
    curve.handle("The batch", "gpu_tokens", float, lambda tokens: float(np.interp(tokens, _BATCHES, shares)))


def _even_tokens(steps: list[Step]) -> float:
    """The batch whose computing takes as long as the sending, which is the same for any batch."""
    first, last = (each.parts_s["compute"] for each in (steps[0], steps[-1]))
    return _BATCHES[0] + (_sending_s(steps[0]) - first) / (last - first) * (_BATCHES[-1] - _BATCHES[0])


def _sending_s(one: Step) -> float:
    return one.parts_s["data"] + one.hidden_s["data"]


def readout(rent: Rent) -> Readout:
    one = rent.step
    parts_s = one.parts_s
    computing, sending = units.format_time(parts_s["compute"]), units.format_time(_sending_s(one))
    if one.faults and parts_s["stragglers"] > max(parts_s["data"], parts_s["storage"]):
        sentence = f"One GPU is slow, and the other {_GPUS - 1} wait {units.format_time(parts_s['stragglers'])} for it."
    elif parts_s["storage"] > max(parts_s["data"], parts_s["stragglers"]):
        loading = units.format_time(parts_s["storage"] + one.hidden_s["storage"])
        sentence = f"Storage takes {loading} to deliver a batch, so it holds the GPUs up more than the network does."
    elif _sending_s(one) > parts_s["compute"]:
        sentence = f"The network sets the pace: sending takes {sending}, and computing only {computing}."
    elif one.overlap:
        shown = units.format_time(parts_s["data"])
        sentence = f"Computing sets the pace. Of {sending} of sending, all but {shown} hides behind it."
    else:
        sentence = f"The GPUs compute for {computing}, wait for the slowest, and stand idle for {sending} of sending."
    if not one.memory.fits:
        sentence += f" This batch needs {units.format_bytes(one.memory.needed_bytes)} of memory, more than the GPU has."
    return Readout(
        [
            Stat("Time for a step", one.time_s, units.format_time),
            Stat("GPUs are computing for", one.busy_share, units.format_share),
            Stat("A trillion tokens take", rent.time_s, _amounts.days),
            Stat("Idle cost of that run", rent.idle_usd, _amounts.dollars),
        ],
        sentence,
    )
