"""From a `Design` to the text of its file."""

import json
from collections.abc import Mapping
from dataclasses import fields, is_dataclass
from typing import Any

from aifabric_widgets.formats._design import keys
from aifabric_widgets.models import Cluster, Design

# Written even at their usual values, because they are what a reader looks for.
_ALWAYS_WRITTEN = {"model", "tensor", "pipeline", "batch_sequences", "gpu", "nodes", "nic_gbps", "wiring", "routing"}


def text(design: Design) -> str:
    """In the oldest format that can hold it, so that older releases open as much as they can."""
    tables = {table: chosen(getattr(design, table)) for table in keys.PARTS}
    tables["job"] = {"model": design.job.model, "tokens": design.tokens} | tables["job"]
    if design.job.gpus == design.cluster.gpus:
        tables["job"].pop("data", None)
    for table, part in keys.RECORDS.items():
        if is_dataclass(tables[part].get(table)):
            tables[table] = chosen(tables[part].pop(table))
    first = keys.of(1)
    fits_the_first = all(key in first.get(table, ()) for table, values in tables.items() for key in values)
    blocks = [_lines({"format": 1 if fits_the_first else keys.NEWEST, "name": design.name})]
    blocks += [f"[{table}]\n{_lines(values)}" for table, values in tables.items() if values]
    blocks += [f"[[fault]]\n{_lines({'kind': each.kind, **each._given})}" for each in design.faults]
    return "\n".join(blocks)


def chosen(part: Any) -> dict[str, Any]:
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
    if is_dataclass(value):
        return f"{{ {', '.join(_lines(vars(value)).splitlines())} }}"
    if isinstance(value, float) and value >= 1e9:
        power = 12 if value >= 1e12 else 9
        if float(short := f"{value / 10**power:.7g}e{power}") == value:
            return short
    return json.dumps(int(value) if isinstance(value, float) and value.is_integer() else value, ensure_ascii=False)
