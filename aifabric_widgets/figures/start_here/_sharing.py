"""Why GPUs must add up their gradients, and how large those are."""

import numpy as np

from aifabric_widgets.figures.start_here import _taxi
from aifabric_widgets.figures.start_here._labels import card, dollars, signed
from aifabric_widgets.ui import Axis, Chart, Diagram, Figure, controls, shapes

_STEPS = 30


def four_copies() -> Figure:
    """Four copies of a model, trained apart or together."""

    def draw(chart: Chart, shared: bool) -> None:
        steps = np.arange(_STEPS + 1)
        for gpu, ride in enumerate(_taxi.RIDES):
            alone = _taxi.prices(_STEPS, [ride])
            chart.line(steps, alone, "wait" if shared else "first", width=1.5 if shared else 2.5)
            if not shared:
                chart.text(_STEPS + 0.5, alone[-1], f"GPU {gpu}: {dollars(alone[-1])}", "first", align="left")
        if shared:
            together = _taxi.prices(_STEPS)
            chart.line(steps, together, "first", width=5)
            chart.text(
                _STEPS + 0.5, together[-1], f"All four: {dollars(together[-1])}", "first", align="left", bold=True
            )
        chart.text(_STEPS * 0.75, 1.15, "One model" if shared else "Four different models", size="large", bold=True)

    return Figure(
        "Copies that learn from different examples drift apart, unless they share their gradients at every step.",
        draw,
        alt="Four GPUs start at a price of $1. Without sharing they end at four different prices.",
        canvas=Chart(
            "",
            Axis("Steps", 0, _STEPS + 8, ticks={step: str(step) for step in range(0, _STEPS + 1, 10)}, grid=False),
            Axis("Each copy's price", 0.9, 3.5, ticks={price: f"${price}" for price in range(1, 4)}, grid=False),
            height=250,
        ),
        control=controls.switch("Share the gradients at every step"),
    )


def all_need_the_sum() -> Figure:
    """Four GPUs before and after an all-reduce."""

    def draw(picture: Diagram) -> None:
        gradients = _taxi.first_gradients()
        total = signed(sum(gradients))
        picture.text(4, [84, 200], ["Before: each has\nits own gradient", "After: each has\nthe sum"], align="left")
        for gpu, (ride, own) in enumerate(zip(_taxi.RIDES, gradients, strict=True)):
            x = 200 + 124 * gpu
            picture.text(x, 10, f"{ride.km} km for ${ride.fare}", "muted", size="small")
            shapes.gpu(picture, x, 44, f"GPU {gpu}", size=42)
            card(picture, x, 86, signed(own), "second")
            picture.arrow((x, 102), (x, 122), "network", width=3)
            picture.arrow((x, 162), (x, 183), "network", width=3)
            card(picture, x, 200, total, "second")
        picture.box(150, 622, 124, 160, "network", alpha=0.15, outline="network", width=2, rounded=True)
        picture.text(386, 142, "All-reduce: add up all four, and give every GPU the sum", bold=True)

    return Figure(
        "Four GPUs each hold a number, and all of them need the sum.",
        draw,
        alt="Four GPUs hold minus 2, minus 12, minus 42 and minus 64. After an all-reduce each holds minus 120.",
        height=222,
    )


def gradient_size() -> Figure:
    """A batch of any size, and the gradient with one number for each parameter."""
    parameters = 10

    def draw(picture: Diagram, examples: int) -> None:
        places = np.arange(examples)
        rows = places[-1] // 4 + 1
        left, top = 12 + 30 * (places % 4), 98 - 16 * rows + 32 * (places // 4)
        picture.text(68, top[0] - 16, f"{examples} example{'s' * (examples > 1)}", bold=True)
        picture.box(left, left + 23, top, top + 27, "paper", outline="muted", rounded=True)
        for line in (7, 13, 19):
            picture.box(left + 5, left + 18, top + line, top + line + 1.5, "ghost")
        picture.arrow((134, 96), (164, 96), "muted", width=3)
        shapes.gpu(picture, 194, 96, size=42)
        picture.arrow((222, 108), (252, 132), "second", width=3)
        picture.arrow((252, 60), (222, 84), "first", width=3)
        model = np.random.default_rng(0).integers(-9, 10, parameters) / 10
        gradients = np.random.default_rng(1).integers(-9, 10, (examples, parameters)).mean(axis=0)
        xs = 276 + 38 * np.arange(parameters)
        for x, parameter, slope in zip(xs, model, gradients, strict=True):
            picture.line([x, x], [70, 122], "wait", dash="dotted")
            for y, value, color in ((56, parameter, "first"), (136, round(slope, 1), "second")):
                picture.box(x - 18, x + 18, y - 14, y + 14, color, alpha=0.15, outline=color)
                picture.text(x, y, signed(value), size="small")
        picture.text(xs.mean(), 26, f"The model: {parameters} parameters", "first", bold=True)
        picture.text(xs.mean(), 168, f"The gradient: {parameters} numbers to share", "second", bold=True)

    return Figure(
        "The gradient has one number for each parameter. More examples change those numbers, but add none.",
        draw,
        alt="Examples go into a GPU. A row of ten parameters stands above a row of ten numbers, the gradient.",
        height=184,
        control=controls.count("Examples for this GPU", 1, 16, 4),
    )
