from collections.abc import Mapping
from functools import lru_cache
from typing import Any

from aifabric_widgets import _checks, catalog, diagnosis, units
from aifabric_widgets.diagnosis._verdict import Finding
from aifabric_widgets.formats import nccl_tests
from aifabric_widgets.panels import _names
from aifabric_widgets.panels._diagnose_a_cluster import curve, examples, findings
from aifabric_widgets.panels._diagnose_a_cluster.inputs import Inputs
from aifabric_widgets.ui import Chart, Diagram, Panel, Readout, Stat, call, controls
from aifabric_widgets.ui._control import AnyControl, Control, shown

_AUTO = "auto"
_WORST_FIRST = ("wrong_values", "slow", "unknown", "healthy")


def cluster_health(**start: Any) -> Panel:
    """Is my cluster healthy?"""
    inputs = Inputs()
    named = {
        "log": inputs.log,
        "upload": inputs.upload,
        "path": inputs.path,
        "nic_gbps": controls.steps("NIC speed", [0, 10, 25, 50, 100, 200, 400, 800], 0, _or_auto(units.format_gbps)),
        "nics_per_node": controls.steps("NICs in a node", [0, 1, 2, 3, 4, 5, 6, 8, 16, 32], 0, _or_auto()),
        "gpu": controls.menu("GPU", [_AUTO, *catalog.gpus()], _AUTO),
        "nodes": shown(Control("number", "Nodes (0 is auto)", 0, max=2**20)),
        "gpus_per_node": controls.steps("GPUs in a node", range(9), 0, _or_auto()),
        "nvlink_domain": controls.steps("GPUs on one NVLink", [0, 1, 2, 4, 8, 36, 72], 0, _or_auto()),
        "collective": controls.menu("Collective", {_AUTO: _AUTO} | _names.COLLECTIVE_MENU, _AUTO),
        "example": controls.menu("Example", examples.MENU, "healthy"),
        "run": controls.count("Run, worst first", 1, 1, 1),
    }

    def adapt(_: Mapping[str, AnyControl]) -> None:
        inputs.settle()
        named["example"].disabled = bool(inputs.log.value.strip() or inputs.path.value.strip())
        named["run"].max = _count_runs(inputs.log.value, inputs.path.value, named["example"].value)
        named["run"].disabled = named["run"].max == 1

    def model(log: str, upload: object, path: str, example: str, **hardware: Any) -> object:
        if refusal := inputs.refusal:
            inputs.refusal = None
            raise refusal
        stated = {name: value for name, value in hardware.items() if value not in (0, _AUTO)}
        if path.strip():
            return call(diagnosis.diagnose, call(nccl_tests.read_files, path.strip()), **stated)
        if log.strip():
            return call(diagnosis.diagnose, call(nccl_tests.read, log, "Your log"), **stated)
        ours = examples.example(example)
        return call(diagnosis.diagnose, call(nccl_tests.read, ours.text, ours.title), **ours.nics | stated)

    return Panel(
        "Is my cluster healthy?",
        controls=named,
        scenarios={label: {"example": name} for label, name in examples.MENU.items() if name != "healthy"},
        more=["nodes", "gpus_per_node", "nvlink_domain", "collective", "example", "run"],
        display=["run"],
        adapt=adapt,
        model=model,
        canvases=[Chart("", curve.sizes(), curve.rates(), share=1 - findings.SHARE), Diagram("", share=findings.SHARE)],
        draw=_draw,
        readout=readout,
        start=start,
    )


def _or_auto(format: Any = units.format_number) -> Any:
    return lambda value: format(value) if value else _AUTO


def _count_runs(log: str, path: str, example: str) -> int:
    try:
        if path.strip():
            return len(nccl_tests.read_files(path.strip()))
        return _runs_in(log if log.strip() else examples.example(example).text)
    except _checks.InputError:
        return 1


@lru_cache(maxsize=2)
def _runs_in(log: str) -> int:
    return len(nccl_tests.read(log))


def _worst_first(report: diagnosis.Report) -> list[Finding]:
    return sorted(report.runs, key=lambda each: (_WORST_FIRST.index(each.verdict), each.share or 0))


def _chosen(report: diagnosis.Report, place: int) -> Finding:
    return _worst_first(report)[min(place, len(report.runs)) - 1]


def _draw(report: diagnosis.Report, chart: Chart, diagram: Diagram, run: int) -> None:
    finding = _chosen(report, run)
    curve.draw(chart, finding)
    source, hosts = finding.run.source, finding.run.hosts
    chart.title = source if len(source) <= 30 else f"…{source[-29:]}"
    if len(report.runs) > 1:
        chart.title += f": {' and '.join(host[-10:] for host in hosts)}" if len(hosts) == 2 else f": run {run}"
    findings.draw(diagram, finding, report.pairs, [each.run.hosts for each in _worst_first(report)])


def readout(report: diagnosis.Report, *, run: int = 1) -> Readout:
    finding = _chosen(report, run)
    verdict = finding.verdict.replace("_", " ").capitalize()
    stats = [Stat("Verdict", verdict)]
    if len(report.runs) > 1:
        healthy = sum(each.verdict == "healthy" for each in report.runs)
        stats = [Stat(f"This run ({healthy:,} of {len(report.runs):,} healthy)", verdict)]
    top = max(finding.run.rows, key=lambda row: row.size_bytes, default=None)
    stats.append(Stat("busbw, largest size", top.busbw_bytes_per_s if top else "–", units.format_bytes_per_s))
    stats.append(Stat("Of what is expected", finding.share or "–", units.format_share))
    if report.pairs:
        suspects = report.pairs.suspects
        stats.append(Stat("Suspect", suspects[0] if len(suspects) == 1 else f"{len(suspects) or 'no'} nodes"))
    return Readout(stats, _sentence(report, finding))


def _sentence(report: diagnosis.Report, finding: Finding) -> str:
    if finding.verdict == "wrong_values":
        return f"{finding.summary} {finding.notes[0]}"
    opening = report.pairs.summary if report.pairs else finding.summary
    if finding.causes:
        return f"{opening} Next, run “{finding.causes[0].command}”."
    if finding.missing.keys() & {"gpu", "nodes", "gpus_per_node", "collective"}:
        return f"{opening} Choose the GPU above. The other facts are under More."
    return " ".join([opening, *finding.notes[:1]]) if finding.verdict == "healthy" else opening
