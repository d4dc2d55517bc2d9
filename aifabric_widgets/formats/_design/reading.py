"""From a design file's text to a `Design`."""

import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import MISSING, fields, replace
from pathlib import Path
from typing import Any

from aifabric_widgets import _checks, _files, catalog
from aifabric_widgets.formats import _saving, _toml, model_config
from aifabric_widgets.formats._design import filling, keys, values
from aifabric_widgets.models import Design, Fault
from aifabric_widgets.models.communication import _fault_costs

_RECORDS: dict[str, tuple[type[Any], Any]] = {
    "model": (catalog.ModelShape, catalog.model),
    "gpu": (catalog.Gpu, catalog.gpu),
    "nic": (catalog.Nic, catalog.nic),
}


def design(text: str, folder: Path) -> Design:
    """`folder` is where a model's config.json is looked for."""
    top = _toml.parsed(text)
    format = _format(top)
    top = _known(top, "", format)
    tables = {table: _known(top.get(table, {}), table, format) for table in keys.PARTS}
    for table, part in keys.RECORDS.items():
        if table in top:
            if table in tables[part]:
                raise _checks.InputError(
                    f"{table} is given both in [{part}] and as a table. Keep [{table}], and give it like = "
                    "the name, if it starts from one of the catalog's."
                )
            described = _known(top[table], table, format)
            with within(f"In [{table}],"):
                tables[part][table] = _record(table, described)
    for table, key in (("job", "model"), ("cluster", "nodes")):
        if key not in tables[table]:
            raise _checks.InputError(f"[{table}] needs {key}.")
    job = tables.pop("job")
    given = {key: table.pop(key) for key, table in (("name", top), ("tokens", job)) if key in table}
    parts: dict[str, Any] = {}
    for table, chosen in tables.items():
        with within(f"In [{table}],"):
            parts[table] = keys.PARTS[table](**chosen)
    with within("In [job],"):
        job["model"] = _model(job["model"], folder, format)
        filling.one_copy(job)
    return Design(
        **given, **parts, job=filling.job(job, parts["cluster"]), faults=_faults(top.get("fault", []), format)
    )


def shipped() -> dict[str, Path]:
    return {path.stem: path for path in sorted((_files.shipped("data") / "designs").glob("*.toml"))}


def found(name: _saving.FilePath) -> Path:
    """A file of the user's, or failing that a shipped design."""
    path = _saving.as_path(name)
    return path if os.path.lexists(path) else shipped().get(_toml.plain(str(name)), path)


@contextmanager
def within(place: str) -> Iterator[None]:
    try:
        yield
    except _checks.InputError as mistake:
        raise _checks.InputError(f"{place} {mistake}") from None


def _format(top: Mapping[str, Any]) -> int:
    """Before any other key, since a newer format may have keys that this one does not."""
    given = [value for key, value in top.items() if _toml.plain(key) == "format"]
    if not given:
        raise _checks.InputError(f"A design must begin with format = 1 or format = {keys.NEWEST}, above any [table].")
    format = _checks.count("format", values.read("format", given[0]), 1, 10**9)
    if format > keys.NEWEST:
        raise _checks.InputError(
            f"This design is in format {format}, and this release reads up to format {keys.NEWEST}. "
            "Upgrade aifabric-widgets."
        )
    return format


def _known(given: object, table: str, format: int) -> dict[str, Any]:
    """The table with its keys and names as the models spell them."""
    if not isinstance(given, dict):
        belongs = f' A name goes under [{keys.RECORDS[table]}], as {table} = "…".' if table in keys.RECORDS else ""
        raise _checks.InputError(f"{table} must be one table, under the heading [{table}].{belongs}")
    allowed = keys.of(format)
    known: dict[str, Any] = {}
    for typed, value in given.items():
        key = _toml.plain(typed)
        misplaced_name = not table and key in keys.RECORDS and not isinstance(value, dict)
        if key not in allowed[table] and key in keys.of(keys.NEWEST)[table] and not misplaced_name:
            raise _needs_newest(f"{key} in [{table}]" if table else f"[{key}]")
        if key not in allowed[table]:
            raise _checks.InputError(_toml.unknown_key(typed, table, allowed))
        if key in known:
            raise _checks.InputError(f"{key} is given twice{f' in [{table}]' if table else ''}.")
        known[key] = values.read(key, value)
    return known


def _needs_newest(what: str) -> _checks.InputError:
    return _checks.InputError(f"{what} needs format = {keys.NEWEST}. Change that line: the rest reads the same.")


def _model(given: Any, folder: Path, format: int) -> Any:
    if not isinstance(given, str) or not given.strip().lower().endswith(".json"):
        return given
    if format == 1:
        raise _needs_newest("a model's config.json")
    return model_config.load(folder / _saving.as_path(given.strip()))


def _record(table: str, described: dict[str, Any]) -> Any:
    kind, checked = _RECORDS[table]
    if "latent" in described:
        described["latent"] = _latent(described["latent"])
    for key in ("name", "basis"):
        if key in described:
            described[key] = _checks.title(key, described[key])
    _checks.instance("source", described.get("source", ""), str)
    _checks.listed("assumed", described.get("assumed", []), str)
    for key, value in described.items():
        if key == "transports":
            _checks.listed(key, value, str)
        elif key not in ("assumed", "latent") and isinstance(value, list | dict):
            raise _checks.refusal(key, "one value", value)
    if "like" in described:
        base = checked(described.pop("like"))
        ours = {"name": f"{base.name}, changed", "source": kind.source, "basis": kind.basis, "assumed": ()}
        return checked(replace(base, **ours | described))
    if lacking := [each.name for each in fields(kind) if each.default is MISSING and each.name not in described]:
        raise _checks.InputError(f'give {", ".join(lacking)}, or take them from the catalog with like = "its name".')
    return checked(kind(**described))


def _latent(given: object) -> catalog.LatentAttention:
    names = [each.name for each in fields(catalog.LatentAttention)]
    if not isinstance(given, dict) or sorted(given) != sorted(names):
        raise _checks.InputError(f"latent must be {{ {', '.join(f'{name} = …' for name in names)} }}.")
    return catalog.LatentAttention(**{name: _checks.count(name, size, 0, 2**20) for name, size in given.items()})


def _faults(listed: object, format: int) -> tuple[Fault, ...]:
    faults = []
    for each in listed if isinstance(listed, list) else [listed]:
        given = _known(each, "fault", format)
        with within("In [[fault]],"):
            faults.append(Fault(_checks.choice("kind", given.pop("kind", ""), _fault_costs.KINDS), **given))
    return tuple(faults)
