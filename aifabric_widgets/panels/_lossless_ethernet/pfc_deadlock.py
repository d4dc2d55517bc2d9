import itertools
from collections.abc import Mapping
from typing import Any

import numpy as np

from aifabric_widgets.models import deadlock
from aifabric_widgets.ui import Diagram, Panel, Readout, Stat, call, controls, shapes
from aifabric_widgets.ui._canvas import Point
from aifabric_widgets.ui._control import AnyControl

_DETOURS = {
    "Through any leaf": "any_leaf",
    "Through one leaf only": "one_leaf",
    "In a second priority": "second_priority",
    "Not allowed": "none",
}
_SPINE_Y, _LEAF_Y, _HALF = 60.0, 235.0, 15
_LINK_HALF = 10
_TURNS = ("first", "second", "third")
_USUAL = "The usual one"
_LINKS = [_USUAL, *(f"L{leaf}-S{spine}" for leaf in range(1, 7) for spine in (1, 2))]


def pfc_deadlock(**start: Any) -> Panel:
    """Can it deadlock?"""
    return Panel(
        "Can it deadlock?",
        controls={
            "failed_links": controls.count("Failed links", 0, 3, 1),
            "detours": controls.menu("Detours", _DETOURS, "any_leaf"),
            "leaves": controls.count("Leaves", 4, 6, 4),
            **{name: controls.menu(f"{name.capitalize()} to fail", _LINKS, _USUAL) for name in _TURNS},
        },
        more=_TURNS,
        scenarios={
            "A second link fails": {"failed_links": 2},
            "Detour in a second priority": {"failed_links": 2, "detours": "second_priority"},
            "A third link fails": {"failed_links": 3},
            "Forbid detours": {"failed_links": 2, "detours": "none"},
        },
        model=_model,
        adapt=_adapt,
        canvases=[Diagram("The fabric", share=0.42), Diagram("Which link waits for which", share=0.58)],
        draw=_draw,
        readout=readout,
        start=start,
    )


def _adapt(named: Mapping[str, AnyControl]) -> None:
    for turn, name in enumerate(_TURNS):
        named[name].disabled = turn >= named["failed_links"].value


def _model(**values: Any) -> Any:
    failing = [None if (link := values.pop(name)) == _USUAL else link for name in _TURNS]
    return call(deadlock.leaf_spine, **values, **{"failing": failing} if any(failing) else {})


def _after_a_click(routing: deadlock.Routing, link: tuple[str, str]) -> dict[str, Any]:
    """A failed link is mended. A working one fails, and if three have failed already the oldest is mended."""
    failed = [each for each in routing.failed if each != link] if link in routing.failed else [*routing.failed, link]
    names = ["-".join(each) for each in failed[-len(_TURNS) :]]
    return {"failed_links": len(names), **dict(itertools.zip_longest(_TURNS, names, fillvalue=_USUAL))}


def _detours(routing: deadlock.Routing) -> list[deadlock.Route]:
    return [route for route in routing.routes if len(route) > 3]


def _draw(routing: deadlock.Routing, fabric: Diagram, graph: Diagram) -> None:
    _draw_fabric(routing, fabric)
    _draw_dependencies(routing, graph)


def _draw_fabric(routing: deadlock.Routing, picture: Diagram) -> None:
    places: dict[Any, Point] = {}
    for names, y in ((routing.spines, _SPINE_Y), (routing.leaves, _LEAF_Y)):
        places |= {name: (picture.width * 0.96 * (i + 0.5) / len(names), y) for i, name in enumerate(names)}

    def ends(link: tuple[Any, Any]) -> tuple[Point, Point]:
        (x0, y0), (x1, y1) = (places[name.rstrip("'")] for name in link)
        down = _HALF if y1 > y0 else -_HALF
        return (x0, y0 + down), (x1, y1 - down)

    for link in itertools.product(routing.leaves, routing.spines):
        (x0, y0), (x1, y1) = ends(link)
        failed = link in routing.failed
        picture.line([x0, x1], [y0, y1], "muted", width=1.2, dash="dotted" if failed else "solid")
        has_room = link[1] == routing.spines[0] or len(routing.leaves) == 4
        way_up = 0.2 if has_room else 0.42
        x, y = x0 + way_up * (x1 - x0), y0 + way_up * (y1 - y0)
        tip = f"{'Mend' if failed else 'Break'} the link from {link[0]} to {link[1]}"
        picture.touch("Link " + "-".join(link), x, y, _after_a_click(routing, link), tip=tip)
        if failed:
            picture.dot(x, y, "ink", size=19, hollow=True, tip=f"{link[0]} to {link[1]} has failed", pin=True)
            picture.text(x, y, "✕", bold=True)
    for link in itertools.pairwise(next(iter(_detours(routing)), ())):
        (x0, y0), (x1, y1) = ends(link)
        picture.line([x0, x1], [y0, y1], "network", width=9, alpha=0.55)
    for each in routing.cycle:
        picture.arrow(*ends(each), "bottleneck", width=3)
    for name, (x, y) in places.items():
        shapes.switch(picture, x, y, name, width=42, height=2 * _HALF)
    picture.text([picture.width * 0.48] * 2, [_SPINE_Y - 32, _LEAF_Y + 32], ["spines", "leaves"], "muted")
    picture.key("a detour", "network")
    picture.key("the cycle", "bottleneck", "solid")


def _draw_dependencies(routing: deadlock.Routing, picture: Diagram) -> None:
    """Links up stand in one row, and links down under them. So a cycle needs an arrow that points back up."""
    graph = deadlock.dependencies(routing.routes)
    second = any(to.endswith("'") for route in routing.routes for to in route)
    rows = np.linspace(24, 276, 4) if second else np.array([_SPINE_Y, _LEAF_Y])
    columns = [(leaf, spine) for spine in routing.spines for leaf in routing.leaves]
    pitch = (picture.width - 4) / len(columns)

    def place(link: Any) -> Point:
        start, end = (name.rstrip("'") for name in link)
        down = start in routing.spines
        column = columns.index((end, start) if down else (start, end))
        return 2 + pitch * (column + 0.5), rows[down + 2 * link[1].endswith("'")]

    in_cycle = set(zip(routing.cycle, routing.cycle[1:] + routing.cycle[:1], strict=True))
    turns_up = {edge for edge in graph.edges if edge[0][1] in routing.leaves}
    for edge in sorted(graph.edges, key=lambda edge: (edge in in_cycle, edge in turns_up, edge)):
        (x0, y0), (x1, y1) = map(place, edge)
        down = _LINK_HALF if y1 > y0 else -_LINK_HALF
        color, width = (
            ("bottleneck", 3) if edge in in_cycle else ("network", 2.5) if edge in turns_up else ("first", 1.2)
        )
        picture.arrow((x0, y0 + down), (x1, y1 - down), color, width=width)
    for link in graph:
        (x, y), half = place(link), min(pitch / 2 - 1.5, 26)
        outline = "bottleneck" if link in routing.cycle else "muted"
        tip = f"The buffer at {link[1]} for packets from {link[0]}"
        picture.box(x - half, x + half, y - _LINK_HALF, y + _LINK_HALF, "card", outline=outline, width=1.5, tip=tip)
        picture.text(
            x, y, f"{link[0]}\N{SINGLE RIGHT-POINTING ANGLE QUOTATION MARK}{link[1]}".replace("'", ""), size="small"
        )
    if second:
        picture.box(0, picture.width, rows[1:3].mean(), picture.height, "third", alpha=0.12, behind=True)
        picture.key("second priority", "third")
    picture.key("up, then down", "first", "solid")
    picture.key("down, then up", "network", "solid")


def readout(routing: deadlock.Routing) -> Readout:
    detours = len(_detours(routing))
    if routing.cycle:
        loop = " → ".join(str(start) for start, _ in (*routing.cycle, routing.cycle[0]))
        sentence = f"Detours close the loop {loop}. If its buffers all fill, each waits for the next for ever."
    elif routing.cut_off:
        sentence = "No cycle can form. But some pairs of leaves now have no route, and their packets are lost."
    elif not detours:
        state = "Every pair of leaves still shares a spine" if routing.failed else "Nothing has failed"
        sentence = f"{state}. All routes go up and then down, so no cycle can form."
    elif routing.detours == "second_priority":
        sentence = (
            "A packet that turns back up moves to other buffers, which never wait for the first. So there is no cycle."
        )
    else:
        sentence = "There are detours, but no route leads from one of them back to another. So there is no cycle."
    return Readout(
        [
            Stat("Deadlock", "possible" if routing.cycle else "impossible"),
            Stat("Routes that detour", detours),
            Stat("Pairs of leaves cut off", len(routing.cut_off)),
        ],
        sentence,
    )
