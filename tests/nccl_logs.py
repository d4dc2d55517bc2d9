"""Logs for tests: made-up ones, printed here without the package's own writer, and the index of the public ones."""

import csv
import json
import re

import pytest

from aifabric_widgets.models import Cluster, collectives
from tools.lessons import ROOT

PUBLIC = ROOT.parent / "shared" / "reference" / "logs"
needs_public_logs = pytest.mark.skipif(not PUBLIC.is_dir(), reason="the complete public logs are not distributed")

PAIR = Cluster("H100", nodes=2)
SIZES = [2**power for power in range(12, 35, 2)]
SECRET = "hunter2-not-a-real-token"


def public_index():
    with (PUBLIC / "index.csv").open(encoding="utf-8") as index:
        return list(csv.DictReader(index))


def figures(cluster=PAIR, collective="all_reduce", sizes=SIZES, slowdown=1, **keywords):
    """Size, count, microseconds, algbw and busbw."""
    n = cluster.gpus
    factor = {"all_reduce": 2 * (n - 1) / n, "broadcast": 1, "sendrecv": 1}.get(collective, (n - 1) / n)
    shares = n if collective in ("all_gather", "reduce_scatter", "alltoall") else 1
    for wanted in sizes:
        count = wanted // (4 * shares)
        size = count * 4 * shares
        time_us = collectives.predict(collective, size, cluster, **keywords).time_s * 1e6 * slowdown
        yield size, count, round(time_us, 1), size / time_us / 1e3, size / time_us / 1e3 * factor


def table(cluster=PAIR, collective="all_reduce", *, layout="2022", hosts=None, info=(), wrong=0, **keywords):
    hosts = hosts or [f"gpu{node:02}" for node in range(cluster.nodes)]
    old, per_node = layout == "2021", cluster.gpus_per_node
    lines = [f"# Collective test starting: {collective}_perf"] if layout == "2026" else []
    lines += ["# nThread 1 nGpus 1 minBytes 8 maxBytes 17179869184 step: 2(factor) warmup iters: 5", "# Using devices"]
    lines += [
        f"#  Rank {rank:2} {'' if old else 'Group  0 '}Pid {900 + rank:6} on {hosts[rank // per_node]:>10} "
        f"device {rank % per_node:2} [0x1b] NVIDIA {cluster.gpu} 80GB"
        for rank in range(cluster.gpus)
    ]
    lines += [f"{host}:900:950 [0] NCCL INFO {words}" for host, words in info]
    redop = "sum" if collective in ("all_reduce", "reduce_scatter", "sendrecv") else "" if old else "none"
    root = 0 if collective == "broadcast" else "" if old else -1
    heading = f"     time   algbw   busbw {'error' if old else '#wrong'}"
    lines += ["#", f"#       size         count      type   redop    root{heading * 2}"]
    extras, stamp = ("   10.11   12.50   12.40    1.25", "  2026-07-01 12:00:00") if layout == "2026" else ("", "")
    for size, count, time_us, algbw, busbw in figures(cluster, collective, **keywords):
        checks = ["2e-07" if old else wrong, "N/A" if collective in ("alltoall", "sendrecv") else "1e-07" if old else 0]
        halves = "".join(f"  {time_us:7.1f}  {algbw:6.2f}  {busbw:6.2f}  {check:>5}{extras}" for check in checks)
        lines.append(f"{size:12}  {count:12}     float  {redop:>6}  {root:>6}{halves}{stamp}")
    return "\n".join([*lines, "# Out of bounds values : 0 OK", "# Avg bus bandwidth    : 100.5 ", "#", ""])


def one_half(text):
    return re.sub(r"(?m)^(.*(?:float|count).*?)(?: +\S+){4}$", r"\1", text)


def as_json(out_of_bounds=0, **dumping):
    def half(time_us, algbw, busbw):
        return {"time": time_us, "alg_bw": algbw, "bus_bw": busbw, "nwrong": 0.0}

    devices = [
        {"rank": rank, "group": 0, "hostname": f"gpu{rank // 8:02}", "device": rank % 8, "device_info": "NVIDIA H100"}
        for rank in range(16)
    ]
    results = [
        {"size": size, "count": count, "type": "float", "redop": "sum", "root": "    -1"}
        | {"out_of_place": half(*rest), "in_place": half(*rest)}
        for size, count, *rest in figures()
    ]
    decoys = [f"TOKEN={SECRET}", f'A="results":[{{"size":1}}] Rank 0 Pid 1 on {SECRET} device 0']
    whole = {"version": 1, "args": ["all_reduce_perf", SECRET], "env": decoys, "config": {"devices": devices}}
    ending = {"results": results, "out_of_bounds": {"count": out_of_bounds, "okay": "true"}}
    return json.dumps(whole | ending, **dumping)


def _prefixed(prefix):
    return lambda text: "".join(prefix + line for line in text.splitlines(keepends=True))


def _inside_rows(insert):
    """After the preamble and after the first half, where nccl-tests pauses to measure."""
    preamble = r"(\d+ +\d+ +(?:float|double)(?: +(?:sum|none))?(?: +(?:-1|0)(?= +\d))?)"
    return lambda text: re.sub(preamble + r"((?: +\S+){4})(?= +\d)", rf"\g<1>{insert}\g<2>{insert}", text)


def _wrapped(text):
    return re.sub(r"(?m)^( *\d+ +\d+ +(?:float|double).{40}\S*) ", r"\1\n", text)


PASSED_ON = {
    "mpirun": _prefixed("[1,0]<stdout>:"),
    "mpirun 5": _prefixed("[prterun-login-77@1,0]<stdout>: "),
    "tags inside rows": _inside_rows("[1,0]<stdout>:"),
    "MPICH": _prefixed("[0] "),
    "srun": _prefixed(" 0: "),
    "kubectl": _prefixed("[pod/launcher-x7/main] 2026-01-02T03:04:05.123456789Z "),
    "journal": _prefixed("Jan 05 10:11:12 login bash[77]: "),
    "quoted twice": _prefixed("> > "),
    "colours": lambda text: re.sub(r"\S+", "\x1b[1;32m\\g<0>\x1b[0m", text),
    "INFO between rows": lambda text: text.replace("\n", "\nx7:1:2 [3] NCCL INFO 128 32 float Connected all rings\n"),
    "INFO inside rows": _inside_rows("x7:1:2 [3] NCCL INFO Connected all trees\n"),
    "both, under srun": lambda text: _prefixed("0: ")(_inside_rows("x7:1:2 [3] NCCL INFO Connected 2\n")(text)),
    "both, with words for a prefix": lambda text: _prefixed("Mon Jan  5 10:11:12 2026[1,0]<stdout>:")(
        _inside_rows("x7:1:2 [3] NCCL INFO Connected 2\n")(text)
    ),
    "INFO from a container": _inside_rows("7f3a9c:1:2 [3] NCCL INFO Connected all trees\n"),
    "INFO with a timestamp": _inside_rows("[2026-01-02 03:04:05] x7:1:2 [3] NCCL INFO Connected all trees\n"),
    "the version inside rows": _inside_rows("NCCL version 2.21.5+cuda12.4\n"),
    "colours without their escape": lambda text: re.sub(r".+", r"[1;32m\g<0>[0m", text),
    "Markdown": lambda text: re.sub(r"\d+\.\d\d\b", r"**\g<0>**", re.sub(r"(?m)^#|_(?=perf)", r"\\\g<0>", text)),
    "Docker's log file": lambda text: "".join(json.dumps({"log": line + "\n"}) + "\n" for line in text.splitlines()),
    "in a message": lambda text: f"Hi, we have 2 racks. Is 128 GB/s normal?\n\n```text\n{text}\n```\nThanks!\n42\n",
    "no marks": lambda text: text.replace("#", ""),
    "spaces collapsed": lambda text: re.sub(" +", " ", text),
    "tabs": lambda text: re.sub("  +", "\t", text),
    "wrapped by mail": _wrapped,
    "non-breaking spaces": lambda text: text.replace(" ", "\xa0"),
    "the same, from Windows": lambda text: text.replace(" ", "\xa0").encode("cp1252"),
    "CRLF and a mark": lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
    "CR": lambda text: text.replace("\n", "\r"),
    "UTF-16": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    "UTF-16 with no mark": lambda text: text.encode("utf-16-be"),
}
