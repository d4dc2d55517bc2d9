from dataclasses import replace

import pytest

from aifabric_widgets import _validation, cli
from aifabric_widgets.models import transformer
from aifabric_widgets.models.communication import _algorithms
from aifabric_widgets.models.evidence import _collective_runs


def test_validate_passes(capsys):
    assert cli.main(["validate"]) == 0
    printed = capsys.readouterr().out
    assert "calibration  ok" in printed and "validation   ok" in printed


@pytest.mark.parametrize(("module", "name"), [(_algorithms, "_tree_s_per_byte"), (transformer, "_attention")])
def test_validate_fails_when_a_model_is_wrong(module, name, monkeypatch, capsys):
    right = getattr(module, name)
    monkeypatch.setattr(module, name, lambda *arguments: 2 * right(*arguments))
    assert cli.main(["validate"]) == 1
    assert "FAILED" in capsys.readouterr().out


def test_a_known_miss_still_misses_and_would_fail_without_its_reason():
    rows = [row for row in _validation.collectives.largest_messages() if row.known_miss]
    assert len(rows) == sum(bool(run.known_miss) for run in _collective_runs.runs()) > 0
    assert {replace(row, known_miss="").verdict for row in rows} == {"FAILED"}


def test_a_known_miss_fails_when_it_gets_worse():
    rows = [row for row in _validation.collectives.largest_messages() if row.known_miss]
    assert {replace(row, published=row.published * (1.5 if row.error < 0 else 1 / 1.5)).verdict for row in rows} == {
        "FAILED"
    }
