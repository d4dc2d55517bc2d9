import subprocess
import sys
from dataclasses import replace

import pytest

from aifabric_widgets.models import Cluster


def test_what_is_left_out_is_the_usual_server():
    assert Cluster("A100") == Cluster("a100", 1, 8, 8, 200)
    assert replace(Cluster("GB200"), nodes=18).gpus == 72


def test_changing_the_gpu_changes_where_nvlink_ends():
    assert replace(Cluster("GB200", nodes=8), gpu="H100").domains == 8


def test_a_server_of_bridged_cards_needs_no_nic_inside():
    bridged = Cluster("H100", nodes=3, nvlink_domain=2)
    assert (bridged.gpus_on_nvlink, bridged.domains) == (2, 3)


@pytest.mark.parametrize(
    ("cluster", "domains"),
    [
        (Cluster("H100", nodes=4), 4),
        (Cluster("H100", nodes=4, gpus_per_node=2), 4),
        (Cluster("H100", nodes=4, nvlink_domain=16), 2),
        (Cluster("GB200", nodes=18), 1),
        (Cluster("GB200", nodes=19), 2),
        (Cluster("GB200", nodes=36, gpus_per_node=1), 2),
        (Cluster("GB200", nodes=2, nvlink_domain=4), 2),
    ],
)
def test_where_nvlink_ends(cluster, domains):
    assert cluster.domains == domains


def test_nics_are_optional_inside_one_domain():
    assert Cluster("GB200", nodes=18, nics_per_node=0).nics_per_node == 0


def test_importing_the_models_does_not_load_the_widget_stack():
    program = """
import importlib, pkgutil, sys
from aifabric_widgets import models
for module in pkgutil.walk_packages(models.__path__, "aifabric_widgets.models."):
    importlib.import_module(module.name)
print(sorted({"bokeh", "ipywidgets", "IPython", "aifabric_widgets.models.communication.traffic"} & set(sys.modules)))
"""
    loaded = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, check=True).stdout
    assert loaded.strip() == "['aifabric_widgets.models.communication.traffic']"
