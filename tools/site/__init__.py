"""The course's web site: its pages, and under `live/` the lessons themselves, running in the browser."""

import shutil
import tempfile
from pathlib import Path

from aifabric_widgets import _pages
from tools.site import lite

LIVE_URL = "live/lab/index.html?path="


def build(folder: Path) -> None:
    """Replace the pages and `live/` in the folder. A build that fails leaves the last one as it was."""
    with tempfile.TemporaryDirectory() as scratch:
        built = lite.build(Path(scratch))
        _pages.export(folder, LIVE_URL)
        if (folder / "live").exists():
            shutil.rmtree(folder / "live")
        shutil.move(built, folder / "live")
    # Without this, GitHub Pages drops files whose names start with an underscore when it publishes a branch.
    (folder / ".nojekyll").touch()
