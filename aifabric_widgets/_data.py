"""The files in `data/`, as plain values."""

import tomllib
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from types import MappingProxyType
from typing import Any

from aifabric_widgets import _files


@dataclass(frozen=True, kw_only=True)
class Record:
    name: str
    source: str
    basis: str
    assumed: tuple[str, ...] = ()
    """The fields that `source` does not back."""


def rows(file: str, table: str) -> list[dict[str, Any]]:
    text = (_files.shipped("data") / f"{file}.toml").read_text(encoding="utf-8")
    return [
        {key: tuple(value) if isinstance(value, list) else value for key, value in row.items()}
        for row in tomllib.loads(text)[table]
    ]


@cache
def figure(file: str, name: str) -> Mapping[str, Any]:
    """One `[[figure]]` of a file in `data/`."""
    return MappingProxyType(next(row for row in rows(file, "figure") if row["name"] == name))


@cache
def published(name: str) -> dict[str, Any]:
    return dict(figure("published", name))
