import pytest

from aifabric_widgets._validation import sharing
from aifabric_widgets.models import checkpoints, inference


@pytest.mark.parametrize(
    ("section", "name", "wrong"),
    [
        (sharing.kv_caches, "_numbers.BYTES_EACH", 1),
        (sharing.expert_limits, "_MICROBATCHES", 1),
        (sharing.measured_experts, "_START_S", 0),
        (sharing.measured_experts, "_COMBINE_BYTES", 1),
    ],
)
def test_a_wrong_model_of_inference_fails(section, name, wrong, monkeypatch):
    assert {row.verdict for row in section()} == {"ok"}
    monkeypatch.setattr(f"{inference.__name__}.{name}", wrong)
    assert "FAILED" in {row.verdict for row in section()}


def test_counting_failures_by_server_fails(monkeypatch):
    assert {row.verdict for row in sharing.failures()} == {"ok"}
    right = checkpoints.run
    monkeypatch.setattr(checkpoints, "run", lambda gpus, **rest: right(gpus // 8, **rest))
    assert {row.verdict for row in sharing.failures()} == {"FAILED"}
