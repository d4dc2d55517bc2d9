"""The three ways to hand over a log. The latest one counts."""

from aifabric_widgets import _checks
from aifabric_widgets.formats import nccl_tests
from aifabric_widgets.formats._nccl import cleaning, json_output, writing
from aifabric_widgets.ui._control import Control, shown

# The kernel's connection drops a message of about 10 MB, and says nothing.
_MOST_MB = 5


class Inputs:
    """A widget's value can be saved with the notebook. So an upload, or JSON with its environment, is replaced at once
    by a table of what was read from it."""

    def __init__(self) -> None:
        self.log = shown(Control("text", "Paste", "", placeholder="nccl-tests output"))
        self.upload = shown(Control("upload", f"Upload, {_MOST_MB} MB at most", ()))
        self.path = shown(Control("line", "Path", "", placeholder="logs/*.log, then Enter"))
        self.refusal: _checks.InputError | None = None
        self._seen = ("", "")

    def settle(self) -> None:
        files, self.upload.value = self.upload.value, ()
        try:
            if sum(len(file["content"]) for file in files) > _MOST_MB * 10**6:
                raise _checks.InputError(f"An upload can be {_MOST_MB} MB at most. For a larger log, give its path.")
            if files:
                self._keep([run for file in files for run in nccl_tests.read(bytes(file["content"]), file["name"])])
            elif self.log.value != self._seen[0] and json_output.is_present(cleaning.plain_text(self.log.value)):
                pasted, self.log.value = self.log.value, ""
                self._keep(list(nccl_tests.read(pasted)))
        except _checks.InputError as refusal:
            self.refusal = refusal
        if self.log.value and self.path.value:
            (self.path if self.path.value == self._seen[1] else self.log).value = ""
        self._seen = (self.log.value, self.path.value)

    def _keep(self, runs: list[nccl_tests.Run]) -> None:
        self.log.value = "".join(map(writing.as_text, runs))
