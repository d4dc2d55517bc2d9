"""TOML as people and their editors write it, with each mistake put in one line."""

import difflib
import re
import reprlib
import tomllib
from collections.abc import Mapping, Sequence
from typing import Any

from aifabric_widgets import _checks
from aifabric_widgets.formats import _saving

# tomllib takes time and memory in the square of a dotted key's length, so these bound its work.
_MAX_LINES, _MAX_LINE = 500, 1000
# What people call a key, where spelling alone would point to a wrong one.
_ALSO_CALLED = {
    "nodes": ("servers", "hosts", "gpus"),
    "gpus_per_node": ("gpus_per_server",),
    "nic_gbps": ("speed", "bandwidth", "link_gbps"),
    "tensor": ("tp",),
    "context": ("cp",),
    "pipeline": ("pp", "stages"),
    "expert": ("ep",),
    "data": ("dp",),
    "sharded": ("fsdp", "zero"),
    "batch_sequences": ("batch", "batch_size"),
    "wiring": ("topology",),
    "queue_pairs": ("qps",),
    "fabric": ("network",),
    "format": ("version",),
}
EXAMPLES = {
    "tokens": 'a count such as 15e12, or "15T" in quotes',
    **dict.fromkeys(("nic_gbps", "storage_gbps", "gbps"), 'a speed in Gb/s such as 400, or "400G" in quotes'),
    **dict.fromkeys(("oversubscription", "core_oversubscription"), 'a ratio such as 3, or "3:1" in quotes'),
}


def parsed(text: str) -> dict[str, Any]:
    if len(text) > _saving.MOST_BYTES:
        raise _saving.too_large("a design")
    # Text that was pasted from a page often has no-break spaces.
    lines = re.split(r"\r\n|\r|\n", text.lstrip("\ufeff").replace("\xa0", " "))
    lines = ["" if line.lstrip().startswith("#") else line.rstrip() for line in lines]
    if not any(lines):
        raise _checks.InputError("It is empty. A design needs format = 1, a [job] and a [cluster].")
    if sum(map(bool, lines)) > _MAX_LINES or max(map(len, lines)) > _MAX_LINE:
        raise _checks.InputError(
            f"Apart from comments, a design has at most {_MAX_LINES} lines of {_MAX_LINE:,} characters."
        )
    try:
        return tomllib.loads("\n".join(lines) + "\n")
    except RecursionError:
        raise _checks.InputError("Its brackets are nested too deeply for a design.") from None
    except tomllib.TOMLDecodeError as failure:
        raise _checks.InputError(_explained(str(failure), lines)) from None


def plain(typed: str) -> str:
    """
    >>> plain(" Top-of  Rack ")
    'top_of_rack'
    """
    return re.sub(r"[\s_-]+", "_", typed.strip().casefold())


def unknown_key(typed: str, table: str, keys: Mapping[str, Sequence[str]]) -> str:
    """`keys` lists the right ones for each table, and for "" those at the top."""
    key = plain(typed)
    opening = f"{reprlib.repr(typed)} is not a key {f'of [{table}]' if table else 'or table of a design'}."
    places = {name: f"under [{home}]" for home in reversed(list(keys)) for name in keys[home]}
    places |= {name: "above any table" for name in keys[""] if name not in ("model", "gpu", "nic")}
    if key in places:
        return f"{opening} Move it {places[key]}."
    nearest, *_ = (
        [name for name, others in _ALSO_CALLED.items() if key in others]
        or difflib.get_close_matches(key, keys[table])
        or difflib.get_close_matches(key, places, cutoff=0.8)
        or difflib.get_close_matches(key, keys[table], cutoff=0)
    )
    return f"{opening} The nearest is {nearest!r}{'' if nearest in keys[table] else f', which goes {places[nearest]}'}."


def _explained(complaint: str, lines: Sequence[str]) -> str:
    place = re.search(r" \(at line (\d+), column \d+\)", complaint)
    if not place:
        return f"It is not valid TOML: {complaint[:200]!r}."
    line = lines[int(place[1]) - 1].strip()
    if re.match("Cannot (overwrite|declare)", complaint):
        return f"Line {place[1]}, {line[:60]!r}, is given twice. Only [[fault]] may be repeated, in double brackets."
    hint = " Names need straight quotes, true and false are in lower case, and numbers have no commas or units."
    if (key := plain(line.partition("=")[0])) in EXAMPLES:
        hint = f" Write {EXAMPLES[key]}."
    reason = repr(complaint[: place.start()][:100])[1:-1]
    return f"Line {place[1]}, {line[:60]!r}, is not valid TOML: {reason}.{hint if '=' in line else ''}"
