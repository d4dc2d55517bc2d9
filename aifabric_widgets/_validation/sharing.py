"""The models of inference and of failures against the published figures."""

from collections.abc import Callable, Iterable, Iterator

from aifabric_widgets import _data, units
from aifabric_widgets._validation.row import Comparison, Row
from aifabric_widgets.models import Cluster, checkpoints, inference

_HOUR_S = 3600
_MEASURED_TOLERANCE = 0.15


def kv_caches() -> Iterator[Row]:
    paper = _data.figure("sharing", "kv_cache")
    for model, token_bytes in zip(paper["model"], paper["token_bytes"], strict=True):
        yield Comparison(
            name=f"{model}: KV cache for one token",
            published=token_bytes,
            model=inference.kv_bytes(model),
            format="{:,.0f} B".format,
            calibration=False,
        )


def expert_limits() -> Iterator[Row]:
    """The model is the paper's formula, so this shows only that it was copied rightly."""
    paper = _data.figure("sharing", "expert_limit")
    shape = {name: paper[name] for name in ("tokens", "experts", "hidden", "layers")}
    for gbps, layer_us, token_ms in zip(paper["gbps"], paper["layer_us"], paper["token_ms"], strict=True):
        limit, name = inference.expert_limit(**shape, gbps=gbps), f"DeepSeek's limit at {units.format_gbps(gbps)}"
        yield _to_two_decimals(f"{name}: one layer", layer_us, limit.layer_s * 1e6, "µs")
        yield _to_two_decimals(f"{name}: one token", token_ms, limit.token_s * 1e3, "ms")


def measured_experts() -> Iterator[Row]:
    runs = _data.figure("sharing", "deepep")
    for row, gpus in enumerate(runs["gpus"]):
        cluster = Cluster(nodes=gpus // 8, nic_gbps=runs["nic_gbps"])
        experts = inference.serve("DeepSeek-V3", cluster, users=2 * runs["tokens"]).experts
        assert experts is not None
        for way, time_s in (("dispatch", experts.dispatch_s), ("combine", experts.combine_s)):
            yield Comparison(
                name=f"DeepEP on {gpus} GPUs: {way}",
                published=runs[f"{way}_us"][row] / 1e6,
                model=time_s,
                format=units.format_time,
                tolerance=_MEASURED_TOLERANCE,
                calibration=True,
            )


def failures() -> Iterator[Row]:
    llama, research = (
        _data.figure("sharing", "llama3_failures"),
        _data.figure("sharing", "research_cluster_failures"),
    )
    gap_h = checkpoints.run(llama["gpus"]).mtbf_s / _HOUR_S
    yield _to_two_decimals("Llama 3: 419 stops in 54 days", llama["gap_h"], gap_h, "h")
    gpu_mtbf_s = 8 * 24 * _HOUR_S / research["failures_per_node_day"]
    for gpus, published_h in zip(research["gpus"], research["gap_h"], strict=True):
        gap_h = checkpoints.run(gpus, gpu_mtbf_s=gpu_mtbf_s).mtbf_s / _HOUR_S
        # The paper projects in the same way, from the same rate.
        yield _to_two_decimals(f"Meta's projection for {gpus:,} A100s", published_h, gap_h, "h")


def best_intervals() -> Iterator[Row]:
    daly = _data.figure("sharing", "best_intervals")
    for mtbf_s, published_min in zip(daly["mtbf_s"], daly["interval_min"], strict=True):
        run = checkpoints.run(1, save_s=daly["save_s"], restart_s=daly["restart_s"], gpu_mtbf_s=mtbf_s)
        yield Comparison(
            name=f"A failure every {mtbf_s / _HOUR_S:g} h",
            published=published_min,
            model=run.interval_s / 60,
            format="{:.1f} min".format,
            tolerance=0.01,
            calibration=True,
        )


def _to_two_decimals(name: str, published: float, model: float, unit: str) -> Row:
    return Comparison(
        name=name,
        published=published,
        model=model,
        format=lambda value: f"{value:.2f} {unit}",
        tolerance=0.005 / published,
        calibration=True,
    )


SECTIONS: dict[str, Callable[[], Iterable[Row]]] = {
    "Inference: KV caches": kv_caches,
    "Inference: the published arithmetic for experts": expert_limits,
    "Inference: measured all-to-alls, which set one constant": measured_experts,
    "Failures: the time between them": failures,
    "Checkpoints: the best interval (against the same model solved by a series, not measurements)": best_intervals,
}
