"""What the job computes on, and what it sends."""

import numpy as np

from aifabric_widgets import units
from aifabric_widgets.ui import Diagram, Figure, controls, shapes
from aifabric_widgets.ui._sketch import block, flow, keep_flowing

_MODEL_BYTES = 2 * 8e9
_MOMENTS = {
    "Between steps": "",
    "1. Forward pass": "GPU 0 fetches the other slices' parameters",
    "2. Backward pass": "GPU 0 fetches the same parameters again",
    "3. After the backward pass": "GPU 0 sends each slice's gradient to its owner",
}


def tokens() -> Figure:
    """A sentence cut into tokens."""
    pieces = ["The", "switch", "re", "boot", "ed", "at", "mid", "night", "."]

    def draw(picture: Diagram) -> None:
        picture.text(320, 16, "The switch rebooted at midnight.", size="large")
        picture.arrow((320, 30), (320, 52), "muted")
        for number, piece in enumerate(pieces):
            x = 64 + 64 * number
            block(picture, x, 74, piece, (58, 30), "first")
            picture.text(x, 102, f"token {number + 1}", "muted", size="small")

    return Figure(
        "A model reads text as tokens. A common word is one token, and a rarer word is cut into several.",
        draw,
        alt="The sentence 'The switch rebooted at midnight' cut into nine tokens, such as 're', 'boot' and 'ed'.",
        height=114,
    )


def slices() -> Figure:
    """Four GPUs that each store a quarter of the model."""

    def draw(picture: Diagram, moment: str) -> None:
        keep_flowing(picture)
        doing, returning = _MOMENTS[moment], moment.startswith("3")
        for gpu in range(4):
            x = 90 + 150 * gpu
            shapes.gpu(picture, x, 78, f"GPU {gpu}", size=44)
            for part, name in enumerate("ABCD"):
                y, held = 122 + 21 * part, part == gpu or (gpu == 0 and bool(doing))
                color = f"origin{part}" if held else "pale"
                picture.box(x - 44, x + 44, y - 9, y + 9, color, alpha=0.4 if held and part != gpu else 1)
                if held:
                    words = (
                        f"stores {name}" if part == gpu else f"gradient of {name}" if returning else f"borrows {name}"
                    )
                    picture.text(x, y, words, "on_pale" if part == gpu else "ink", size="small")
            if gpu and doing:
                way = [(x, 52), (x, 52 - 13 * gpu), (108 - 9 * gpu, 52 - 13 * gpu), (108 - 9 * gpu, 52)]
                flow(picture, way[::-1] if returning else way, 0.5)
        picture.text(320, 214, doing or "Each GPU stores one slice of the model, and nothing else", bold=True)

    return Figure(
        "A GPU stores one slice of the model. Three times in a step, all the other slices pass through its link.",
        draw,
        alt="Four GPUs store slices A to D. GPU 0 fetches slices B, C and D from the other three.",
        height=228,
        control=controls.menu("Moment", list(_MOMENTS), "1. Forward pass"),
    )


def eight_nics() -> Figure:
    """A server's NICs share the fetching, and NVLink hands it round."""
    moved_bytes = 3 * _MODEL_BYTES

    def draw(picture: Diagram) -> None:
        keep_flowing(picture)
        xs = 82.0 + 68 * np.arange(8)
        block(
            picture, 320, 16, f"the other servers: {units.format_bytes(moved_bytes)} in each step", (560, 26), "network"
        )
        picture.box(36, 604, 84, 218, "card", outline="wait", behind=True)
        picture.text(40, 230, "one server", "muted", size="small", align="left")
        for x in xs:
            flow(picture, [(x, 30), (x, 88)])
            picture.text(x + 8, 58, units.format_bytes(moved_bytes / xs.size), size="small", align="left")
            shapes.nic(picture, x, 102, width=44)
            shapes.cable(picture, (x, 114), (x, 128))
            shapes.gpu(picture, x, 146)
            flow(picture, [(x, 188), (x, 167)], color="nvlink")
        block(picture, 320, 200, "NVLink: each GPU passes what it fetched to the other seven", (530, 24), "nvlink")

    return Figure(
        "The data enters a server only once. Each of its eight NICs carries an eighth.",
        draw,
        alt="48 GB enter a server through eight NICs, 6 GB through each. NVLink passes the data to all eight GPUs.",
        height=238,
        moves=True,
    )
