"""The files in `data/`, as plain values."""

import csv
import json
import tomllib
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from types import MappingProxyType
from typing import Any, TypeVar

from aifabric_widgets import _checks, _files


@dataclass(frozen=True, kw_only=True)
class Record:
    name: str
    source: str = "Given by its user"
    basis: str = "assumed"
    assumed: tuple[str, ...] = ()
    """The fields that `source` does not back."""

    def __post_init__(self) -> None:
        # Results are remembered by their inputs, and a list cannot be a key.
        _checks.settle(self, **{name: tuple(value) for name, value in vars(self).items() if isinstance(value, list)})

    def __str__(self) -> str:
        return self.name


def rows(file: str, table: str) -> list[dict[str, Any]]:
    text = (_files.shipped("data") / f"{file}.toml").read_text(encoding="utf-8")
    return [
        {key: tuple(value) if isinstance(value, list) else value for key, value in row.items()}
        for row in tomllib.loads(text)[table]
    ]


def measured(table: str) -> list[dict[str, str]]:
    """The rows of a table in `data/measured/`, without their empty cells."""
    text = (_files.shipped("data") / "measured" / f"{table}.csv").read_text(encoding="utf-8")
    return [{key: cell for key, cell in row.items() if cell} for row in csv.DictReader(text.splitlines())]


@cache
def fitted(model: str) -> Mapping[str, Any]:
    """What `python -m tools.calibrate` found for "collectives" or "steps"."""
    return MappingProxyType(json.loads((_files.shipped("data") / "fitted.json").read_bytes())[model])


@cache
def figure(file: str, name: str) -> Mapping[str, Any]:
    """One `[[figure]]` of a file in `data/`."""
    return MappingProxyType(next(row for row in rows(file, "figure") if row["name"] == name))


@cache
def published(name: str) -> dict[str, Any]:
    return dict(figure("published", name))


_R = TypeVar("_R", bound=Record)


def name_or_record(record: _R, listed: Mapping[str, _R]) -> str | _R:
    """A record of the catalog is kept as its name, so that both ways of giving it come to the same."""
    ours = listed.get(record.name)
    return record.name if record is ours or record == ours else record
