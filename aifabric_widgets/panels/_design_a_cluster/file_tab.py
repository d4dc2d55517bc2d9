"""The design panel's controls for saving and loading."""

import html
import os
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

import ipywidgets

from aifabric_widgets import _checks
from aifabric_widgets.formats import _saving, design_file
from aifabric_widgets.formats._design import reading, spreadsheet
from aifabric_widgets.models import Design
from aifabric_widgets.models.planning.design import Evaluation
from aifabric_widgets.ui import controls

_HOW_TO_ASK = "tick Replace"


class FileTab:
    def __init__(self, present: Callable[[], Evaluation], adopt: Callable[[Design], None]) -> None:
        self._present, self._adopt = present, adopt
        self.name = ipywidgets.Text("my_design.toml", description="File")
        self.title = ipywidgets.Text(description="Title", placeholder="as the file is named")
        self.replace = controls.switch("Replace")
        shipped = ", ".join(design_file.examples())
        self.status = ipywidgets.HTML(f"Files go beside this notebook. Load also knows {shipped}.")
        self.status.layout.grid_area = "2 / 1 / 3 / -1"
        actions = {"Save": self._save, "Load": self._load, "Save the bill": self._save_bill}
        self.buttons = {label: ipywidgets.Button(description=label) for label in actions}
        for label, action in actions.items():
            self.buttons[label].on_click(partial(self._run, action))
        row = ipywidgets.Box(list(self.buttons.values()), _dom_classes=("aif-player",))
        self.widgets = [self.name, self.title, row, self.replace, self.status]

    def show_title(self, design: Design) -> None:
        self.title.value = "" if design.name == Design.name else design.name

    def _run(self, action: Callable[[Path], str], _: object) -> None:
        try:
            message, color = action(self._path()), "ink"
        except _checks.InputError as mistake:
            message, color = str(mistake), "bottleneck"
        self.status.value = f'<span role="status" style="color:var(--aif-{color})">{html.escape(message)}</span>'

    def _path(self) -> Path:
        typed = self.name.value.strip()
        if not typed or typed.endswith(("/", os.sep)) or Path(typed).name in ("", ".."):
            raise _checks.InputError("Type the name of a file, such as my_design.toml.")
        return _saving.as_path(typed)

    def _named(self, path: Path) -> Evaluation:
        """A design that has no title takes its file's name."""
        result, typed = self._present(), self.title.value.strip()
        name = _checks.title("The title", typed) if typed else _saving.shown(path.stem)[: _checks.LONGEST_TITLE]
        return replace(result, design=replace(result.design, name=name))

    def _save(self, path: Path) -> str:
        return self._write(path, design_file.dumps(self._named(path).design).encode())

    def _save_bill(self, path: Path) -> str:
        return self._write(path.parent / f"{path.stem}.csv", spreadsheet.as_csv(self._named(path)))

    def _write(self, path: Path, content: bytes) -> str:
        _saving.write(path, content, self.replace.value, _HOW_TO_ASK)
        # Leave to replace one file is not leave to replace the next.
        self.replace.value = False
        return f"Saved {_saving.shown(path)}."

    def _load(self, path: Path) -> str:
        design = design_file.load(reading.found(path))
        self._adopt(design)
        return "Loaded. If you change this design, change its title too. Settings that have no control here are kept."
