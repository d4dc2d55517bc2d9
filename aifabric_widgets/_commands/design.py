"""`aifabric design`."""

import argparse
import json

from aifabric_widgets import _checks, units
from aifabric_widgets.formats import _saving, design_file, design_report
from aifabric_widgets.formats._design import reading, spreadsheet
from aifabric_widgets.models import design
from aifabric_widgets.models.training import _memory


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE", help="a design in TOML, or the name of a shipped one")
    parser.add_argument("--json", action="store_true", help="print one JSON object")
    parser.add_argument("--bom", metavar="CSV", help="also write the bill of materials")
    parser.add_argument("--force", action="store_true", help="let --bom replace a file")
    parser.epilog = f"Shipped designs: {', '.join(design_file.examples())}."


def run(parsed: argparse.Namespace) -> int:
    path = reading.found(parsed.file)
    loaded = design_file.load(path)
    with reading.within(f"{_saving.shown(path)}:"):
        result = design.evaluate(loaded)
        if not (memory := result.step.memory).fits:
            needed, capacity = map(units.format_bytes, (memory.needed_bytes, memory.capacity_bytes))
            raise _checks.InputError(
                f"The job needs {needed} of memory on a GPU that has {capacity}. {_memory.cures(loaded.job)}"
            )
        report = json.dumps(design_report.as_dict(result), indent=2) if parsed.json else design_report.as_text(result)
    if parsed.bom is not None:
        target = _saving.as_path(parsed.bom)
        if target.exists() and target.samefile(path):
            raise _checks.InputError("--bom names the design itself. Give the bill a file of its own.")
        _saving.write(target, spreadsheet.as_csv(result), parsed.force, "add --force")
    print(report)
    return 0
