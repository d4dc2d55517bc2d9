"""The output of nccl-tests and rccl-tests, as text or JSON, in whatever state it was passed on.

Only the figures, the hosts, the GPUs' names and a few kinds of INFO line are kept, all as printable ASCII.
"""

import glob
import os
import stat
from dataclasses import replace
from functools import lru_cache
from pathlib import Path

from aifabric_widgets import _checks
from aifabric_widgets.formats._nccl import cleaning, json_output, other_tools, table
from aifabric_widgets.formats._nccl.records import TYPE_BYTES, Row, Run

__all__ = ["Row", "Run", "read", "read_files"]

_MOST_LINES = 2_000_000
_TOO_LARGE = (
    f"it is larger than {cleaning.MOST_BYTES // 10**6} MB or {_MOST_LINES:,} lines. Keep only the lines of rank 0."
)
_SIGNS = ("busbw", "nThread", "Pid", "Collective test", *TYPE_BYTES)


def read(log: str | bytes, source: str = "the log") -> tuple[Run, ...]:
    """Every run in a log's contents. `source` names it in reports and refusals.

    >>> (run,) = read("0: 1048576 262144 float sum -1 100.0 10.49 18.35 0 99.0 10.59 18.54 0")
    >>> run.rows[0].size_bytes, run.rows[0].time_s
    (1048576, 0.0001)
    """
    if not isinstance(log, str | bytes):
        raise _checks.refusal("log", "text or bytes", log)
    source = _shown(_checks.instance("source", source, str))
    try:
        return tuple(replace(run, source=source) for run in _runs(log))
    except _checks.InputError as reason:
        raise _checks.InputError(f"Cannot read {source}: {reason}") from None


def read_files(*paths: str | os.PathLike[str]) -> tuple[Run, ...]:
    """Every run in these files. A path may have wildcards, as in "pairs/*.log"."""
    return tuple(run for path in paths for match in _matches(path) for run in _read_file(match))


def _runs(log: str | bytes) -> list[Run]:
    if len(log) > cleaning.MOST_BYTES:
        raise _checks.InputError(_TOO_LARGE)
    text = cleaning.plain_text(log)
    if text.count("\n") + (text.count("\\n") if "\\" in text else 0) > _MOST_LINES:
        raise _checks.InputError(_TOO_LARGE)
    has_json = json_output.is_present(text)
    runs = table.read(text, beside_json=has_json) if any(sign in text for sign in _SIGNS) else []
    runs += json_output.read(text) if has_json else []
    if not runs:
        raise _checks.InputError("it is binary, not text." if cleaning.is_binary(log) else other_tools.explain(text))
    return runs


def _matches(path: object) -> list[str]:
    if not isinstance(path, str | os.PathLike) or "\0" in (name := os.fsdecode(path)):
        raise _checks.refusal("path", "the name of a file", path)
    name = os.path.expanduser(name)  # noqa: PTH111 (pathlib's raises on an unknown user)
    return [name] if os.path.lexists(name) else sorted(glob.glob(name)) or [name]  # noqa: PTH207


def _read_file(name: str) -> tuple[Run, ...]:
    try:
        status = Path(name).stat()
        if stat.S_ISDIR(status.st_mode):
            reason = f"it is a folder. Name its logs, as in {_shown(str(Path(name) / '*.log'))}."
        elif status.st_size > cleaning.MOST_BYTES:
            reason = _TOO_LARGE
        elif stat.S_ISREG(status.st_mode):
            return _read_unchanged(name, status.st_ino, status.st_size, status.st_ctime_ns)
        else:
            return _open_and_read(name)
    except OSError as failure:
        reason = f"{failure.strerror}."
    raise _checks.InputError(f"Cannot read {_shown(name)}: {reason}")


@lru_cache(maxsize=16)
def _read_unchanged(name: str, *version: int) -> tuple[Run, ...]:
    """A panel asks again at every move of a slider."""
    return _open_and_read(name)


def _open_and_read(name: str) -> tuple[Run, ...]:
    with Path(name).open("rb") as file:
        return read(file.read(cleaning.MOST_BYTES + 1), name)


def _shown(name: str) -> str:
    return "".join(letter if letter.isprintable() else "?" for letter in name[-300:])
