import signal
import subprocess
import sys
from pathlib import Path

import pytest

from aifabric_widgets import cli
from aifabric_widgets._commands import dispatch

COMMAND = [sys.executable, "-m", "aifabric_widgets"]


def test_ctrl_c_stops_a_command_with_one_line(monkeypatch, capsys):
    monkeypatch.setattr(dispatch, "run", lambda _: signal.raise_signal(signal.SIGINT))
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        assert cli.main(["validate"]) == 130
    finally:
        signal.signal(signal.SIGINT, before)
    assert capsys.readouterr().err.strip() == "aifabric: stopped."


def test_nothing_slow_is_loaded_before_ctrl_c_can_be_caught():
    check = "import sys, aifabric_widgets.cli; sys.exit('numpy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", check]).returncode == 0


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs /dev/full")
def test_output_to_a_full_disk_says_so():
    with Path("/dev/full").open("w") as full:
        done = subprocess.run([*COMMAND, "design", "superpod"], stdout=full, stderr=subprocess.PIPE, text=True)
    assert done.returncode == 2
    assert done.stderr.startswith("aifabric: cannot write the output: No space") and done.stderr.count("\n") == 1


@pytest.mark.skipif(sys.platform == "win32", reason="needs a limit on the size of files")
@pytest.mark.parametrize("command", ["init", "export"])
def test_a_file_that_does_not_fit_is_named(command, tmp_path):
    limit = "import resource as r; r.setrlimit(r.RLIMIT_FSIZE, (1000, 1000))\n"
    limit += "from aifabric_widgets import cli; exit(cli.main())"
    done = subprocess.run([sys.executable, "-B", "-c", limit, command, tmp_path], capture_output=True, text=True)
    assert done.returncode == 2 and f"cannot write {tmp_path}" in done.stderr and "Free some space" in done.stderr
