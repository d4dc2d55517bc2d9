"""Saved lessons are compared with fresh runs, so no picture may depend on the order of a set."""

import json
import os
import subprocess
import sys

DIGESTS = """
import hashlib, importlib, json, pkgutil
from aifabric_widgets import figures

digests = {}
for each in pkgutil.iter_modules(figures.__path__):
    package = importlib.import_module(f"{figures.__name__}.{each.name}")
    for name in package.__all__:
        digests[f"{each.name}.{name}"] = hashlib.sha256(getattr(package, name)()._repr_svg_().encode()).hexdigest()
print(json.dumps(digests))
"""


def digests(seed):
    environment = os.environ | {"PYTHONHASHSEED": str(seed)}
    return json.loads(subprocess.check_output([sys.executable, "-c", DIGESTS], env=environment))


def test_every_figure_is_the_same_in_every_process():
    first, *others = map(digests, range(3))
    assert first
    assert {name for other in others for name in first if other[name] != first[name]} == set()
