import pytest

from aifabric_widgets.models import Cluster, Penalty
from aifabric_widgets.models._tuning import TUNING
from aifabric_widgets.models.communication.collectives import COLLECTIVES, predict


@pytest.mark.parametrize("collective", COLLECTIVES)
def test_a_penalty_is_the_same_as_worse_hardware(collective):
    worse = Cluster("A100", nodes=4, nic_gbps=50, network_hop_s=TUNING.network_hop_s + 20e-6, sharp=True)
    penalty = Penalty(bandwidth_share=0.5, latency_s=5e-6) + Penalty(bandwidth_share=0.5, latency_s=15e-6, stall_s=2)
    penalized = predict(collective, 2**24, Cluster("A100", nodes=4, sharp=True), penalty=penalty)
    assert penalized.time_s - 2 == pytest.approx(predict(collective, 2**24, worse).time_s)


def test_it_spares_what_stays_on_nvlink():
    penalty = Penalty(bandwidth_share=0, latency_s=1, stall_s=1)
    assert predict("all_reduce", 2**24, Cluster(), penalty=penalty) == predict("all_reduce", 2**24, Cluster())
