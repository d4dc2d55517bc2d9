"""Start a Jupyter server that opens on a deck."""

import asyncio
import json
import os
import shutil
import tempfile
from collections.abc import Sequence
from pathlib import Path
from urllib.parse import quote

from aifabric_widgets import _checks
from aifabric_widgets._folder import lab
from aifabric_widgets._slides import choosing, talk

# Voila looks for templates under voila/templates in Jupyter's data folders.
_DATA = Path(__file__).parent
_CULL = "cull_idle_timeout"
_SET_BY_US = ("root_dir", "notebook-dir", "notebook_dir", "default_url", "default-url")


def present(wanted: str, options: Sequence[str]) -> int:
    for name in (option.partition("=")[0] for option in options if option.startswith("-")):
        if name.endswith(_SET_BY_US):
            raise _checks.InputError(f"present chooses the folder and the page itself, so leave out {name}.")
    if own := choosing.own_notebook(wanted):
        # Served where it is, so that its pictures and imports are found. Voila only reads it.
        return _serve(own, options)
    stem = choosing.shipped_deck(wanted)
    with tempfile.TemporaryDirectory(prefix="aifabric-slides-") as scratch:
        folder = Path(scratch)
        for lesson in choosing.lessons().values():
            shutil.copyfile(lesson, folder / lesson.name)
        (folder / f"{choosing.TALK}.ipynb").write_text(json.dumps(talk.notebook()), encoding="utf-8")
        return _serve(folder / f"{stem}.ipynb", options)


def _serve(notebook: Path, options: Sequence[str]) -> int:
    os.environ.update(lab.quiet_environment())
    os.environ["JUPYTER_PATH"] = os.pathsep.join(filter(None, [str(_DATA), os.environ.get("JUPYTER_PATH")]))
    # Slow to import, and they read the environment as they do.
    from jupyter_server.serverapp import ServerApp
    from jupyterlab.labapp import LabApp

    # Each load of the page starts a kernel. Free those that no page has used for an hour.
    culling = [] if any(_CULL in option for option in options) else [f"--MappingKernelManager.{_CULL}=3600"]
    LabApp.launch_instance(  # type: ignore[no-untyped-call]
        [
            *options,
            *culling,
            f"--ServerApp.root_dir={notebook.parent}",
            f"--LabApp.default_url=/voila/render/{quote(notebook.name)}",
            "--VoilaConfiguration.template=deck",
            "--VoilaConfiguration.allow_template_override=NO",
            "--VoilaConfiguration.allow_theme_override=NO",
            "--VoilaConfiguration.show_tracebacks=True",
            "--VoilaExecutor.allow_errors=True",
            f"--AsyncKernelManager.client_factory={__package__}.kernel_client.Client",
            f"--VoilaExporter.markdown_renderer_class={__package__}.pictures.Renderer",
        ]
    )
    _cancel_what_is_left(ServerApp.instance().io_loop.asyncio_loop)  # type: ignore[attr-defined]
    return 0


def _cancel_what_is_left(loop: asyncio.AbstractEventLoop) -> None:
    """A page that was still loading at Ctrl+C has a thread that would keep Python from exiting."""
    if tasks := asyncio.all_tasks(loop):
        for task in tasks:
            task.cancel()
        loop.run_until_complete(asyncio.wait(tasks, timeout=5))
