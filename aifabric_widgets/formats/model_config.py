"""A model's shape, from the config.json that Hugging Face keeps beside its weights.

Only sizes are read. Left out: biases and extra norms, which are under a thousandth of the parameters; sliding windows,
so attention over long texts is timed as if it saw them whole; and the layers that only predict further tokens.
"""

import json
from pathlib import Path
from typing import Any

from aifabric_widgets import _checks, catalog
from aifabric_widgets.formats import _architectures, _saving
from aifabric_widgets.formats._saving import FilePath

__all__ = ["load", "loads"]


def load(path: FilePath) -> catalog.ModelShape:
    """The shape in a config.json, or in the folder that holds one. It is accepted wherever a model's name is."""
    file = _saving.as_path(path)
    if file.is_dir():
        file /= "config.json"
    try:
        return loads(_saving.read_text(file, "a config.json"), _name(file))
    except _checks.InputError as mistake:
        raise _checks.InputError(f"{_saving.shown(file)}: {mistake}") from None


def loads(text: str, name: str | None = None) -> catalog.ModelShape:
    """The shape in the text of a config.json. A key that is left out takes the value that `transformers` gives it.

    >>> shape = loads('{"model_type": "llama", "num_hidden_layers": 80, "hidden_size": 8192}', name="Ours")
    >>> shape.layers, shape.heads
    (80, 32)
    """
    config = _parsed(_checks.instance("text", text, str))
    architecture = _architecture(config)
    given_name = config.get("_name_or_path") if name is None else name
    is_named = isinstance(given_name, str) and given_name.strip()
    return catalog.model(
        catalog.ModelShape(
            name=_checks.title(
                "name", _saving.shown(given_name)[-_checks.LONGEST_TITLE :] if is_named else architecture
            ),
            source="Its config.json",
            basis="datasheet",
            **_architectures.sizes(architecture, config),
        )
    )


def _name(file: Path) -> str | None:
    """Every such file has the same name, so it is known by its folder's."""
    if file.stem.lower() != "config":
        return file.stem
    folders = file.absolute().parent.parts
    cached = [part.split("--")[-1] for part in folders if part.startswith("models--")]
    return cached[-1] if cached else folders[-1]


def _parsed(text: str) -> dict[str, Any]:
    if len(text) > _saving.MOST_BYTES:
        raise _saving.too_large("a config.json")
    # Text that was pasted from a page often has no-break spaces.
    text = text.lstrip("\ufeff").replace("\xa0", " ").strip()
    if text.startswith("<"):
        raise _checks.InputError('It is a web page. On the page of the file, choose "raw" or "download".')
    if not text:
        raise _checks.InputError("It is empty.")
    try:
        config = json.loads(text)
    except json.JSONDecodeError as failure:
        raise _checks.InputError(f"Line {failure.lineno:,} is not valid JSON: {failure.msg}.") from None
    except (RecursionError, ValueError):
        raise _checks.InputError("Its brackets or numbers go on too long for a config.json.") from None
    if not isinstance(config, dict):
        raise _checks.InputError("It is JSON, but not one object between { and }.")
    return config


def _architecture(config: dict[str, Any]) -> str:
    given = config.get("model_type")
    if not isinstance(given, str):
        raise _checks.InputError("It has no model_type, so it is not a model's config.json.")
    if given.strip().lower() not in _architectures.DEFAULTS:
        raise _checks.InputError(
            f"The architecture {_saving.shown(given[:60])!r} is not one that can be read. These can: "
            f"{', '.join(_architectures.DEFAULTS)}. For another, give its sizes as a catalog.ModelShape, or in a "
            "design's [model]."
        )
    return given.strip().lower()
