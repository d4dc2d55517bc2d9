"""Released paths, such as `models.wiring`, that now lead into a chapter. Old programs and pickles still name them."""

import importlib
import sys
from collections.abc import Mapping
from importlib.abc import Loader, MetaPathFinder
from importlib.machinery import ModuleSpec
from types import ModuleType

_PREFIX = f"{__package__}."

# Private, but named by pickles of public results.
_PICKLED_MODULES = {
    "_bundles": "cabling._bundles",
    "_exchange_times": "training._exchange_times",
    "_hall": "cabling._racks",
    "_memory": "training._memory",
    "_relays": "network._relays",
}
_PICKLED_NAMES = {
    "_bill": ("cabling.floor", {"Item": "Line"}),
    "_pieces": ("network._subflows", {"Pieces": "Subflows", "_listed": "_listed"}),
}


class _Forwarder(MetaPathFinder, Loader):
    def __init__(self, homes: Mapping[str, str]) -> None:
        self._homes = homes

    def find_spec(self, fullname: str, path: object = None, target: object = None) -> ModuleSpec | None:
        name = fullname.removeprefix(_PREFIX)
        has_moved = fullname.startswith(_PREFIX) and (name in self._homes or name in _PICKLED_NAMES)
        return ModuleSpec(fullname, self) if has_moved else None

    def exec_module(self, module: ModuleType) -> None:
        name = module.__name__.removeprefix(_PREFIX)
        if name in self._homes:
            # Python hands the importer whatever it finds here, so both paths give the very same module.
            sys.modules[module.__name__] = importlib.import_module(_PREFIX + self._homes[name])
            return
        home, new_names = _PICKLED_NAMES[name]
        for old, new in new_names.items():
            setattr(module, old, getattr(importlib.import_module(_PREFIX + home), new))


def keep_importable(homes: Mapping[str, str]) -> None:
    # First in line, or bytecode that an older installation left behind could answer instead.
    sys.meta_path.insert(0, _Forwarder({**homes, **_PICKLED_MODULES}))
