"""Tell Jupyter that the lessons which we ship can be trusted, so that their Start button raises no warning."""

import sqlite3
from collections.abc import Iterable

from aifabric_widgets import _files


def sign_shipped(names: Iterable[str]) -> str | None:
    """Returns why not, if it cannot be done.

    A signature is of a notebook's contents. Only our own files are read, so no changed copy can be signed by mistake.
    """
    # Slow to import, and most commands do not need it.
    import nbformat
    from nbformat.sign import NotebookNotary

    try:
        notary = NotebookNotary()
        for name in (name for name in names if name.endswith(".ipynb")):
            notary.sign(nbformat.read(_files.shipped("notebooks") / name, as_version=4))
        notary.store.close()
    except (OSError, sqlite3.Error) as failure:
        return getattr(failure, "strerror", None) or str(failure)
    return None
