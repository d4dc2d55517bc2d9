import numpy as np
import pytest

from aifabric_widgets._validation import fabrics
from aifabric_widgets.models import topology
from aifabric_widgets.models.network import _whole_flows


def in_turn(*fields):
    """A "hash" that deals flows out evenly."""
    together = np.broadcast(*fields)
    return np.arange(together.size, dtype=np.uint64).reshape(together.shape or 1)


@pytest.mark.parametrize(
    ("section", "module", "name", "wrong"),
    [
        (fabrics.superpods, topology, "_switches_above", lambda below, uplinks, radix: -(-below * uplinks // radix)),
        (fabrics.hashing, _whole_flows, "hashed", in_turn),
    ],
)
def test_a_plausible_wrong_model_fails(section, module, name, wrong, monkeypatch):
    monkeypatch.setattr(module, name, wrong)
    assert any(row.verdict == "FAILED" and not row.calibration for row in section())
