"""A mystery's cluster, with what is being measured lit."""

from typing import Any, NamedTuple

from aifabric_widgets import units
from aifabric_widgets.diagnosis import _band, _case, _probes
from aifabric_widgets.diagnosis.mystery import Measurement
from aifabric_widgets.formats.nccl_tests import Row, Run
from aifabric_widgets.ui import Diagram
from aifabric_widgets.ui._sketch import keep_flowing

_SPINE_Y, _LEAF_Y, _FIRST_NODE_Y, _NODE_STEP = 14, 62, 104, 33
_HALF_RACK = 56
_GAUGE_Y = 268


class Speed(NamedTuple):
    measured: float
    healthy: float
    slow: bool


def healthy_busbw(run: Run, row: Row) -> float:
    healthy_s = _band.time_s(_probes.COLLECTIVE, row.size_bytes, _case.cluster(len(run.hosts)))
    return row.busbw_bytes_per_s * row.time_s / healthy_s


def speed(run: Run) -> Speed:
    slow = _band.compare(run, _probes.COLLECTIVE, _case.cluster(len(run.hosts))).outcome == "slow"
    return Speed(run.rows[-1].busbw_bytes_per_s, healthy_busbw(run, run.rows[-1]), slow)


def draw(diagram: Diagram, result: Measurement) -> None:
    nodes, middle = result.nodes, diagram.width / 2 - 6
    on_network, on_switches = len(nodes) > 1, result.test == "counters"
    crosses = on_network and _case.spans_racks(nodes)
    tested = speed(result._run) if result._run else None
    lit = "first" if tested is None else "bottleneck" if tested.slow else "compute"

    def part(x: float, y: float, half_width: float, label: str, on: bool) -> None:
        edges = (x - half_width, x + half_width, y - 12, y + 12)
        diagram.box(*edges, "card")
        diagram.box(*edges, lit, alpha=0.25 * on, outline=lit if on else "wait", width=2 if on else 1)
        diagram.text(x, y, label, bold=on)

    keep_flowing(diagram)
    part(middle, _SPINE_Y, 70, "spines", crosses)
    diagram.touch("The spines", middle, _SPINE_Y, {"test": "all"}, width=140, height=24, tip="Test all the nodes")
    for rack, x in enumerate((middle - 76, middle + 84)):
        members = range(1 + rack * _case.NODES_IN_A_RACK, 1 + (rack + 1) * _case.NODES_IN_A_RACK)
        for uplink in range(_case.UPLINKS):
            ends = [middle + (62 * rack - 59) + 8 * uplink, x - 35 + 10 * uplink]
            diagram.line(ends, [_SPINE_Y + 12, _LEAF_Y - 12], "spine" if crosses else "wait", width=1.2)
        part(
            x, _LEAF_Y, _HALF_RACK, f"leaf {rack + 1}", on_switches or (on_network and bool(set(members) & set(nodes)))
        )
        whole_rack = {"test": "range", "node": members[0], "partner": members[-1]}
        diagram.touch(f"Leaf {rack + 1}", x, _LEAF_Y, whole_rack, width=2 * _HALF_RACK, height=24, tip="Test this rack")
        for place, node in sorted(enumerate(members), key=lambda each: each[1] in nodes):
            y, edge, busy = _FIRST_NODE_Y + _NODE_STEP * place, x - _HALF_RACK, on_network and node in nodes
            trunk = edge - 5 - 4 * place
            path = [edge, trunk, trunk, edge], [y, y, _LEAF_Y + 8 - 5 * place, _LEAF_Y + 8 - 5 * place]
            diagram.line(*path, "network" if busy else "wait", width=2 if busy else 1.2)
            if busy:
                diagram.stream(list(zip(*path, strict=True)), 0.3)
            part(x - 20, y, _HALF_RACK - 20, f"node {node}", node in nodes)
            part(x + 38, y, 18, "NICs", busy)
            _offer_tests(diagram, result, node, x, y)
            if node in (result._fixed or ()):
                _tag(diagram, x + _HALF_RACK + 10, y, result.solved)
    if result._fixed == ():
        _tag(diagram, middle + 58, _SPINE_Y, result.solved)
    diagram.key("being measured" if tested is None else "tested: slow" if tested.slow else "tested: healthy", lit)
    _gauge(diagram, speed(result._whole_job))


def _offer_tests(diagram: Diagram, result: Measurement, node: int, x: float, y: float) -> None:
    """A click tests a node alone, and a click on a second node tests the two together."""
    other = next((each for each in reversed(result.nodes) if each != node), node % _case.NODES + 1)
    sets: dict[str, Any]
    if result.test in ("topology", "info"):
        sets, tip = {"node": node}, f"Look at node {node}"
    elif result.test == "node" and node not in result.nodes:
        sets, tip = {"test": "pair", "node": other, "partner": node}, f"Test nodes {other} and {node} together"
    else:
        sets, tip = {"test": "node", "node": node}, f"Test node {node} alone"
    diagram.touch(f"Node {node}", x - 20, y, sets, width=2 * _HALF_RACK - 42, height=24, tip=tip)
    rails = {"test": "rails", "node": min(node, other), "partner": max(node, other)}
    tip = f"Test each rail between nodes {node} and {other}"
    diagram.touch(f"The NICs of node {node}", x + 38, y, rails, width=34, height=24, tip=tip)


def _tag(diagram: Diagram, x: float, y: float, solved: bool) -> None:
    diagram.dot(x, y, "compute" if solved else "ink", size=17)
    diagram.text(x, y, "✓" if solved else "✗", "paper", bold=True)


def _gauge(diagram: Diagram, job: Speed) -> None:
    left, right = 2, diagram.width - 24
    share = min(job.measured / job.healthy, 1)
    words = f"The whole job: {units.format_share(round(share, 2))} of a healthy one's speed"
    diagram.text(left, _GAUGE_Y - 20, words, align="left", bold=True)
    diagram.box(left, right, _GAUGE_Y - 7, _GAUGE_Y + 13, "grid", behind=True)
    color = "bottleneck" if job.slow else "compute"
    diagram.box(left, left + (right - left) * share, _GAUGE_Y - 7, _GAUGE_Y + 13, color, pin=True)
