"""The `aifabric` command."""

import errno
import os
import sys
from collections.abc import Sequence

__all__ = ["main"]

_INTERRUPTED = 130


def main(arguments: Sequence[str] | None = None) -> int:
    """Run the command with these arguments, or the process's own, and return its exit status."""
    try:
        return _status(list(sys.argv[1:] if arguments is None else arguments))
    except KeyboardInterrupt:
        print("\naifabric: stopped.", file=sys.stderr)
        return _INTERRUPTED


def _status(arguments: list[str]) -> int:
    # Most of a short command's time goes on imports, so that is when Ctrl-C is most likely to come.
    from aifabric_widgets import _checks
    from aifabric_widgets._commands import dispatch

    try:
        status = dispatch.run(arguments)
        sys.stdout.flush()
        return status
    except BrokenPipeError:
        # The reader has gone, as `head` does.
        _drop_unwritten_output()
        return 1
    except _checks.InputError as mistake:
        message = str(mistake)
    except OSError as failure:
        message = _explained(failure)
        _drop_unwritten_output()
    print("aifabric:", " ".join(message.splitlines()), file=sys.stderr)
    return 2


def _explained(failure: OSError) -> str:
    cause = failure.strerror or str(failure)
    if failure.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
        return f"cannot write {failure.filename or 'the output'}: {cause}. Free some space, or write elsewhere."
    return f"cannot use {failure.filename}: {cause}" if failure.filename else cause


def _drop_unwritten_output() -> None:
    """Python would try it again at exit, and complain."""
    try:
        sys.stdout.flush()
    except OSError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
