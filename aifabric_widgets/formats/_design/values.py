"""A key's value as people type it, put as the models spell it."""

import re
from decimal import Decimal
from typing import Any

from aifabric_widgets import _checks
from aifabric_widgets.formats import _toml
from aifabric_widgets.formats._design import keys

_FREE_TEXT = ("name", "model", "gpu", "nic", "like", "successor", "architecture", "source")
_SPEEDS = {"g": 1, "gbps": 1, "gb/s": 1, "gbe": 1, "t": 1000, "tbps": 1000, "tb/s": 1000}
_COUNTS = {"m": 10**6, "b": 10**9, "t": 10**12, "million": 10**6, "billion": 10**9, "trillion": 10**12}
_UNITS = {
    "tokens": _COUNTS,
    **dict.fromkeys(("nic_gbps", "storage_gbps", "gbps"), _SPEEDS),
    **dict.fromkeys(("oversubscription", "core_oversubscription"), {":1": 1}),  # noqa: RUF024
}


def read(key: str, typed: Any) -> Any:
    """
    >>> read("wiring", "Top-of-Rack"), read("oversubscription", "3:1"), read("tokens", "15.6T")
    ('top_of_rack', 3.0, 15600000000000.0)
    """
    if key in keys.SWITCHES and not isinstance(typed, bool):
        raise _checks.InputError(f"{key} must be true or false{', without quotes' if isinstance(typed, str) else ''}.")
    if isinstance(typed, list) and key == "transports":
        return [_toml.plain(each) if isinstance(each, str) else each for each in typed]
    if not isinstance(typed, str) or key in _FREE_TEXT:
        return typed
    if re.fullmatch(r"[\d.]+(e-?\d+)?|true|false", typed.strip().lower()):
        raise _checks.InputError(f"{key} has quotes round {typed.strip()[:40]}. Only names take quotes.")
    return _with_a_unit(key, typed) if key in _UNITS else _toml.plain(typed)


def _with_a_unit(key: str, typed: str) -> float:
    found = re.fullmatch(r"(\d{1,20}(?:\.\d{1,20})?)(\D.*)", typed.replace(" ", ""))
    # GB/s is eight times Gb/s, so here the case of a letter matters.
    in_bytes = _UNITS[key] is _SPEEDS and re.search(r"B(/s|ps)", typed)
    if found and not in_bytes and (factor := _UNITS[key].get(found[2].lower())):
        return float(Decimal(found[1]) * factor)
    raise _checks.refusal(key, _toml.EXAMPLES[key], typed)
