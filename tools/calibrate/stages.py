"""Write `data/fitted.json`: for each model its constants, the same without each publisher, and its spreads.

Steps are timed with the collectives' constants, and spreads come from the constants without each publisher. The package
reads that file as it is imported, so each stage runs in a new process, after the one before has written.
"""

import json
import multiprocessing
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from types import ModuleType
from typing import Any

from aifabric_widgets.models import _ranges
from aifabric_widgets.models.evidence import _unseen
from tools.calibrate import collectives, fitting, steps

FILE = Path(__file__).parents[2] / "data" / "fitted.json"


def constants(model: ModuleType) -> dict[str, Any]:
    def without(publisher: str | None) -> fitting.Constants:
        runs = [run for run in model.runs() if run.publisher != publisher]
        return fitting.fit(partial(model.errors, runs), model.weights(runs), model.GUESSES)

    publishers = sorted({run.publisher for run in model.runs()})
    return {"constants": without(None), "left_out": {publisher: without(publisher) for publisher in publishers}}


def sureness(cases: Sequence[_unseen.Case]) -> dict[str, Any]:
    by_size = sorted(cases, key=lambda case: case.cluster.gpus)
    return {
        "spreads": {kind: fitting.rounded(spread) for kind, spread in _unseen.spreads(cases).items()},
        "most_gpus": {_ranges.family(case.cluster): case.cluster.gpus for case in by_size},
    }


STAGES: list[tuple[str, Callable[[], dict[str, Any]]]] = [
    ("collectives", lambda: constants(collectives)),
    ("collectives", lambda: sureness(_unseen.collectives())),
    ("steps", lambda: constants(steps)),
    ("steps", lambda: sureness(_unseen.steps())),
]


def run_stage(index: int) -> None:
    model, find = STAGES[index]
    found, stored = find(), json.loads(FILE.read_bytes())
    stored[model] |= found
    FILE.write_text(json.dumps(stored, indent=1) + "\n", encoding="utf-8")
    print(model, next(iter(found.values())), flush=True)


def main() -> int:
    for index in range(len(STAGES)):
        process = multiprocessing.get_context("spawn").Process(target=run_stage, args=(index,))
        process.start()
        process.join()
        if process.exitcode:
            return 1
    return 0
