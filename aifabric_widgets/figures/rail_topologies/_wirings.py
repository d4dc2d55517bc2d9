"""What a rail is, and the ways to cable one."""

from itertools import pairwise

import numpy as np

from aifabric_widgets._amounts import counted
from aifabric_widgets.figures.rail_topologies._sketch import RAIL_COLORS, RAILS, Sketch, small_network
from aifabric_widgets.ui import Diagram, Figure, shapes
from aifabric_widgets.ui._sketch import keep_flowing


def rails() -> Figure:
    """Four servers of eight GPUs, and the rails that run across them."""

    def draw(picture: Diagram) -> None:
        keep_flowing(picture)
        xs, ys = 140 + 145 * np.arange(4.0), 46 + 31 * np.arange(8.0)
        picture.box(xs - 38, xs + 38, 2, 284, "card", outline="wait", behind=True)
        picture.text(xs, 15, [f"server {server}" for server in range(xs.size)], bold=True)
        picture.box(4, 636, ys - 9, ys + 9, RAIL_COLORS, behind=True)
        picture.text(14, ys + 1, [f"rail {rail}" for rail in range(ys.size)], "on_pale", align="left", bold=True)
        for rail, y in enumerate(ys):
            for x in xs:
                shapes.gpu(picture, x, y, str(rail), size=20)
            for start, end in pairwise(xs):
                picture.stream([(start + 20, y), (end - 20, y)], 0.35, "on_pale")

    return Figure(
        "A rail is all the GPUs that have the same number. Most packets between servers (black) keep to their rail.",
        draw,
        alt="Four servers stand side by side, each with GPUs 0 to 7. Eight coloured rails join the like-numbered GPUs.",
        height=288,
        moves=True,
    )


def top_of_rack() -> Figure:
    """The usual cabling, and a flow along a rail of it."""

    def draw(picture: Diagram) -> None:
        keep_flowing(picture)
        sketch = Sketch(picture, small_network("top_of_rack", 4))
        sketch.draw()
        sketch.follow(0, 2 * RAILS)

    return Figure(
        "With top-of-rack wiring, GPU 0 of server 0 reaches GPU 0 of server 2 through a leaf, a spine and a leaf.",
        draw,
        alt="Each of four servers has all its cables in its own leaf. Packets go up to a spine, and down again.",
        height=216,
        moves=True,
    )


def two_wirings() -> Figure:
    """The same flow over the same switches, cabled in two ways."""

    def draw(picture: Diagram) -> None:
        keep_flowing(picture)
        for left, name, title in ((0, "top_of_rack", "Top-of-rack"), (334, "rail_optimized", "Rail-optimized")):
            sketch = Sketch(picture, small_network(name, 4), left, 306, top=46)
            sketch.draw()
            crossed = counted(sketch.follow(0, 2 * RAILS).switches, "switch")
            picture.text(left + 153, 12, f"{title}: the flow crosses {crossed}", bold=True)
        picture.line([320, 320], [0, 240], "grid")

    return Figure(
        "Only the servers' cables have moved. On the right each leaf takes one colour, so the flow needs no spine.",
        draw,
        alt="On the left a leaf takes one server, and a flow crosses 3 switches. On the right it takes one rail: 1.",
        height=244,
        moves=True,
    )


def two_units() -> Figure:
    """What happens when a rail outgrows its leaf."""

    def draw(picture: Diagram) -> None:
        keep_flowing(picture)
        sketch = Sketch(picture, small_network("rail_optimized", 8))
        sketch.draw()
        sketch.follow(3 * RAILS, 4 * RAILS)
        for unit, left in enumerate((4, 324)):
            picture.line([left, left, left + 312, left + 312], [217, 223, 223, 217], "ink", width=1.5)
            picture.text(left + 156, 236, f"unit {unit}: four servers and their four leaves", bold=True)

    return Figure(
        "Rail 0 now has two leaves, 0 and 4. A flow from one unit to the other needs a spine, even on its own rail.",
        draw,
        alt="Eight servers in two units. Packets from server 3 to server 4 go from leaf 0 through a spine to leaf 4.",
        height=246,
        moves=True,
    )


def rail_only() -> Figure:
    """The same servers, with nothing between the rails."""

    def draw(picture: Diagram) -> None:
        keep_flowing(picture)
        sketch = Sketch(picture, small_network("rail_only", 8), top=-22, drop=120)
        sketch.draw()
        sketch.follow(3 * RAILS, 4 * RAILS)
        picture.text(320, 12, "No spines: nothing joins one leaf to another", "muted", bold=True)

    return Figure(
        "Rail-only: the same eight servers, with four switches in place of twelve. Each rail is a network of its own.",
        draw,
        alt="Four leaves and no spines. Each leaf has a cable to the like-numbered GPU of all eight servers.",
        height=206,
        moves=True,
    )
