"""Designs as short TOML files. docs/designs.md describes the format."""

import json
import os
import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import fields
from pathlib import Path
from typing import Any

from aifabric_widgets import _checks, _files, catalog
from aifabric_widgets.formats import _saving, _toml
from aifabric_widgets.formats._saving import FilePath
from aifabric_widgets.models import Cluster, Design, Fabric, Fault, Job
from aifabric_widgets.models.communication import _fault_costs
from aifabric_widgets.models.planning.design import Floor, Prices, Running

__all__ = ["dumps", "examples", "load", "loads", "save"]

_FORMAT = 1
_TABLES: dict[str, type[Any]] = {
    "job": Job,
    "cluster": Cluster,
    "fabric": Fabric,
    "floor": Floor,
    "running": Running,
    "prices": Prices,
}
_KEYS = {
    "": ["format", "name", *_TABLES, "fault"],
    **{table: [each.name for each in fields(kind)] for table, kind in _TABLES.items()},
    "fault": [each.name for each in fields(Fault)],
}
_KEYS["job"].insert(1, "tokens")
_SWITCHES = {each.name for kind in _TABLES.values() for each in fields(kind) if isinstance(each.default, bool)}
# Written even at their usual values, because they are what a reader looks for.
_ALWAYS_WRITTEN = {"model", "tensor", "pipeline", "batch_sequences", "gpu", "nodes", "nic_gbps", "wiring", "routing"}


def load(path: FilePath) -> Design:
    file = _saving.as_path(path)
    with _within(f"{_saving.shown(file)}:"):
        try:
            with file.open("rb") as opened:
                content = opened.read(_toml.MAX_BYTES + 1)
        except OSError as failure:
            raise _checks.InputError(f"cannot be read: {failure.strerror}.") from None
        return loads(_toml.decoded(content))


def loads(text: str) -> Design:
    r"""
    >>> loads('format = 1\n[job]\nmodel = "llama 3 8b"\n[cluster]\nnodes = 4').job.data
    32
    """
    top = _toml.parsed(_checks.instance("text", text, str))
    _check_format(top)
    top = _known(top, "")
    tables = {table: _known(top.get(table, {}), table) for table in _TABLES}
    for table, key in (("job", "model"), ("cluster", "nodes")):
        if key not in tables[table]:
            raise _checks.InputError(f"[{table}] needs {key}.")
    given = {key: table.pop(key) for key, table in (("name", top), ("tokens", tables["job"])) if key in table}
    parts: dict[str, Any] = {}
    for table in sorted(_TABLES, key=lambda table: table == "job"):
        with _within(f"In [{table}],"):
            parts[table] = _job(tables[table], parts["cluster"]) if table == "job" else _TABLES[table](**tables[table])
    return Design(**given, **parts, faults=_faults(top.get("fault", [])))


def dumps(design: Design) -> str:
    """Most of what has its usual value is left out."""
    design = _checks.instance("design", design, Design)
    if not isinstance(design.job.model, str):
        raise _checks.InputError("A design file can name only the catalog's models, and this job has its own shape.")
    tables = [(f"[{table}]", _chosen(getattr(design, table))) for table in _TABLES]
    job = tables[0][1]
    tables[0] = ("[job]", {"model": job.pop("model"), "tokens": design.tokens, **job})
    if design.job.gpus == design.cluster.gpus:
        tables[0][1].pop("data", None)
    tables += [("[[fault]]", {"kind": each.kind, **each._given}) for each in design.faults]
    blocks = [_lines({"format": _FORMAT, "name": design.name})]
    return "\n".join(blocks + [f"{heading}\n{_lines(values)}" for heading, values in tables if values])


def save(design: Design, path: FilePath, *, overwrite: bool = False) -> None:
    _saving.write(path, dumps(design).encode(), overwrite, "pass overwrite=True")


def examples() -> dict[str, Path]:
    """The shipped designs, by name.

    >>> load(examples()["superpod"]).cluster.gpus
    1024
    """
    return {path.stem: path for path in sorted((_files.shipped("data") / "designs").glob("*.toml"))}


def _found(name: FilePath) -> Path:
    """A file of the user's, or failing that a shipped design."""
    path = _saving.as_path(name)
    return path if os.path.lexists(path) else examples().get(_toml.plain(str(name)), path)


@contextmanager
def _within(place: str) -> Iterator[None]:
    try:
        yield
    except _checks.InputError as mistake:
        raise _checks.InputError(f"{place} {mistake}") from None


def _check_format(top: Mapping[str, Any]) -> None:
    """Before any other key, since a newer format may have keys that this one does not."""
    found = [value for key, value in top.items() if _toml.plain(key) == "format"]
    if not found:
        raise _checks.InputError(f"A design must begin with format = {_FORMAT}, above any [table].")
    if (
        _checks.count("format", _spelt("format", found[0]) if isinstance(found[0], str) else found[0], 1, 10**9)
        > _FORMAT
    ):
        raise _checks.InputError(
            f"This design is in format {found[0]}, and this release reads format {_FORMAT}. Upgrade aifabric-widgets."
        )


def _known(given: object, table: str) -> dict[str, Any]:
    """The table with its keys and names as the models spell them."""
    if not isinstance(given, dict):
        raise _checks.InputError(f"{table} must be one table, under the heading [{table}].")
    known: dict[str, Any] = {}
    for typed, value in given.items():
        if (key := _toml.plain(typed)) not in _KEYS[table]:
            raise _checks.InputError(_toml.unknown_key(typed, table, _KEYS))
        if key in known:
            raise _checks.InputError(f"{key} is given twice{f' in [{table}]' if table else ''}.")
        known[key] = _spelt(key, value) if isinstance(value, str) and key != "name" else value
    return known


def _spelt(key: str, typed: str) -> str:
    if re.fullmatch(r"[\d.]+(e-?\d+)?|true|false", typed.strip().lower()):
        raise _checks.InputError(f"{key} has quotes round {typed.strip()[:40]}. Only names take quotes.")
    if key in _SWITCHES:
        raise _checks.InputError(f"{key} must be true or false, without quotes.")
    if key not in ("model", "gpu"):
        return _toml.plain(typed)
    names = catalog.models() if key == "model" else catalog.gpus()
    return {_toml.plain(name).replace("_", ""): name for name in names}.get(_toml.plain(typed).replace("_", ""), typed)


def _job(values: dict[str, Any], cluster: Cluster) -> Job:
    """Unless `data` is given, there are as many copies of the model as fill the cluster."""
    if "data" in values:
        return Job(**values)
    tensor, context, pipeline = (
        _checks.count(name, values.get(name, 1), 1, 2**20) for name in ("tensor", "context", "pipeline")
    )
    data, left_over = divmod(cluster.gpus, tensor * context * pipeline)
    if left_over:
        raise _checks.InputError(
            f"tensor × context × pipeline must divide the cluster's {cluster.gpus:,} GPUs, "
            f"and {tensor * context * pipeline:,} does not."
        )
    return Job(**values, data=data)


def _faults(listed: object) -> tuple[Fault, ...]:
    found = []
    for each in listed if isinstance(listed, list) else [listed]:
        values = _known(each, "fault")
        with _within("In [[fault]],"):
            found.append(Fault(_checks.choice("kind", values.pop("kind", ""), _fault_costs.KINDS), **values))
    return tuple(found)


def _chosen(part: Any) -> dict[str, Any]:
    """The fields that differ from their defaults."""
    if isinstance(part, Cluster):
        usual = vars(Cluster(part.gpu)) | {"nics_per_node": part.gpus_per_node}
    else:
        usual = {each.name: each.default for each in fields(part)}
    values = {each.name: getattr(part, each.name) for each in fields(part)}
    return {name: value for name, value in values.items() if name in _ALWAYS_WRITTEN or value != usual[name]}


def _lines(values: Mapping[str, Any]) -> str:
    return "".join(f"{key} = {_literal(value)}\n" for key, value in values.items())


def _literal(value: object) -> str:
    """JSON's numbers and printable strings are also TOML's.

    >>> _literal(15.6e12), _literal(400.0), _literal(True)
    ('15.6e12', '400', 'true')
    """
    if isinstance(value, float) and value >= 1e9:
        power = 12 if value >= 1e12 else 9
        if float(short := f"{value / 10**power:.7g}e{power}") == value:
            return short
    return json.dumps(int(value) if isinstance(value, float) and value.is_integer() else value, ensure_ascii=False)
