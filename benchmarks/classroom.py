"""Thirty students on the shipped JupyterHub configuration, all moving a slider at once."""

import asyncio
import json
import random
import tempfile
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import psutil

from aifabric_widgets import panels, units
from benchmarks.result import Result
from benchmarks.student import Student
from tools import hub, lessons

STUDENTS = 30

_LESSON = lessons.ROOT / "notebooks" / "02_traffic_patterns.ipynb"
_MOVES = 30
_START_S = 600


@dataclass(frozen=True)
class _Load:
    title: str
    panel: str
    control: str
    pause_s: float
    """The mean time between one student's moves. With none, each follows the last at once, as in a drag."""


_LOADS = [
    _Load("Lesson 02, a move a second", "collective_time", "size_bytes", 1),
    _Load("Lesson 02, all dragging", "collective_time", "size_bytes", 0),
    _Load("The incast, a move a second", "incast", "senders", 1),
    _Load("The incast, all dragging", "incast", "senders", 0),
]


def measure(count: int = STUDENTS) -> Iterator[Result]:
    if not hub.has_proxy():
        print("  Skipped: no configurable-http-proxy. With npm on the PATH, `make bench` installs it.")
        return
    names = [f"student{number}" for number in range(count)]
    with tempfile.TemporaryDirectory() as folder, hub.serve(Path(folder), names) as running, asyncio.Runner() as loop:
        alone_mib = _memory_mib(running)
        yield Result("The hub and its proxy", alone_mib, "MiB")

        start = time.perf_counter()
        students = loop.run(_arrive(running, names))
        yield Result(f"{count} servers start and run lesson 02", time.perf_counter() - start, "s")
        for load in _LOADS:
            yield from loop.run(_move_sliders(running, students, load))
        yield Result("Memory for each student", (_memory_mib(running) - alone_mib) / count, "MiB")
        kernels = [process for process in _family(running) if "ipykernel_launcher" in process.cmdline()]
        yield Result("Of which the kernel", _pss_mib(kernels) / count, "MiB")


async def _arrive(running: hub.Hub, names: Sequence[str]) -> list[Student]:
    code = [cell.source for cell in lessons.read(_LESSON).cells if cell.cell_type == "code"]

    async def arrive(name: str) -> Student:
        student = await Student.start(running, name)
        for source in code:
            await student.run(source)
        return student

    return await asyncio.wait_for(asyncio.gather(*map(arrive, names)), _START_S)


async def _move_sliders(running: hub.Hub, students: Sequence[Student], load: _Load) -> list[Result]:
    right = _readouts(load)
    await asyncio.gather(*(student.open_panel(load.panel, load.control) for student in students))
    times_ms: list[float] = []
    lost = 0

    async def move(student: Student, seed: int) -> None:
        nonlocal lost
        chance = random.Random(seed)
        due = time.perf_counter()
        for _ in range(_MOVES):
            # Timed from when the move was due, so that a slow answer also counts against the move that it holds up.
            due = due + chance.uniform(0, 2 * load.pause_s) if load.pause_s else time.perf_counter()
            await asyncio.sleep(due - time.perf_counter())
            position = chance.choice([each for each in right if right[each] != right.get(student.position)])
            update = await student.move(position)
            times_ms.append((time.perf_counter() - due) * 1e3)
            lost += not (update.readout == right[position] and json.loads(update.patch or "{}").get("events"))

    before_s = _cpu_s(running)
    await asyncio.gather(*(move(student, seed) for seed, student in enumerate(students)))
    return [
        Result(f"{load.title}: median update", float(np.median(times_ms)), "ms"),
        Result(f"{load.title}: 95th percentile", float(np.percentile(times_ms, 95)), "ms"),
        Result(f"{load.title}: CPU for an update", (_cpu_s(running) - before_s) * 1e3 / len(times_ms), "ms"),
        Result(f"{load.title}: lost or wrong, of {len(times_ms)}", lost, "", under=1),
    ]


def _readouts(load: _Load) -> dict[int, str]:
    """What the same panel shows in this process, at each position of the slider."""
    panel = panels.ALL[load.panel]()
    slider, readouts = panel.controls[load.control], {}
    for position in range(len(slider.options)):
        slider.index = position
        readouts[position] = panel._chrome.readout.value
    panel.close()
    return readouts


def _family(running: hub.Hub) -> list[psutil.Process]:
    everyone = [running.process, *running.process.children(recursive=True)]
    return [process for process in everyone if process.status() != psutil.STATUS_ZOMBIE]


def _pss_mib(processes: Sequence[psutil.Process]) -> float:
    """Pages that several processes share are divided among them, so the figures add up."""
    return float(sum(process.memory_full_info().pss for process in processes) / units.MIB)


def _memory_mib(running: hub.Hub) -> float:
    return _pss_mib(_family(running))


def _cpu_s(running: hub.Hub) -> float:
    return float(sum(sum(process.cpu_times()[:2]) for process in _family(running)))
