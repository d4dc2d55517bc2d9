"""What a model is, and how one step improves it."""

import numpy as np

from aifabric_widgets.figures.start_here import _taxi
from aifabric_widgets.figures.start_here._labels import card, dollars, signed
from aifabric_widgets.ui import Axis, Chart, Diagram, Figure, controls

_PRICES = [quarter / 4 for quarter in range(2, 21)]
_STEPS = 12
_STAGE_WIDTH, _STAGE_HEIGHT = 176, 76


def next_word() -> Figure:
    """A language model, before and after training."""

    def draw(picture: Diagram) -> None:
        rows = [("Before training", "banana", "bottleneck", "wrong"), ("After training", "switch", "compute", "right")]
        picture.text(
            [95, 335, 560], 12, ["text goes in", "the model: a formula full of parameters", "a guess comes out"]
        )
        for row, (when, word, color, verdict) in enumerate(rows):
            y = 66 + 88 * row
            card(picture, 95, y, "Plug the cable into the …", "ghost", width=186, height=34)
            picture.arrow((192, y), (226, y), "muted")
            picture.box(230, 440, y - 38, y + 38, "card", outline="first", width=2, rounded=True)
            picture.text(335, y - 24, when, bold=True)
            numbers = np.random.default_rng(row).integers(-99, 100, 9) / 100
            labels = [*(f"{each:.2f}".replace("-", "−") for each in numbers), "…"]
            places = np.arange(10)
            picture.text(255 + 40 * (places % 5), y + 20 * (places // 5), labels, "first", size="small")
            picture.arrow((444, y), (506, y), "muted")
            card(picture, 560, y, word, color, width=100, height=34)
            picture.text(560, y + 29, verdict, color, size="small", bold=True)

    return Figure(
        "Training leaves the formula as it is. It changes only the numbers inside, until the guesses are good.",
        draw,
        alt="The text 'Plug the cable into the' goes into a box of numbers. Before training the guess is 'banana'. "
        "After training the numbers differ, and the guess is 'switch'.",
    )


def one_parameter() -> Figure:
    """Four taxi rides, and a line whose slope is the model's one parameter."""
    end_km = 4.6

    def draw(chart: Chart, price: float) -> None:
        chart.line([0, end_km], [0, price * end_km], "first", width=3)
        for ride in _taxi.RIDES:
            guess = ride.guess(price)
            chart.line([ride.km] * 2, [guess, ride.fare], "bottleneck", width=3)
            chart.dot(ride.km, ride.fare, size=10)
            chart.text(ride.km, ride.fare + (1.9 if ride.fare >= guess else -1.9), f"paid ${ride.fare}", size="small")
        chart.text(end_km + 0.16, price * end_km, "the model's\nguesses", "first", align="left", bold=True)
        misses = ", ".join(f"${abs(ride.guess(price) - ride.fare):g}" for ride in _taxi.RIDES)
        chart.text(0.1, 22.5, f"Misses: {misses}", "bottleneck", align="left")
        chart.text(0.1, 19.5, f"Loss: {_taxi.mean_loss(price):.2f}", "bottleneck", align="left", bold=True)
        chart.handle("Price", "value", x=end_km, y=lambda value: value * end_km)

    return Figure(
        "The parameter sets how steep the line is. The red misses make up the loss.",
        draw,
        alt="Four rides are dots on a chart of fare against distance. At $1 a km the model's line is below them all.",
        canvas=Chart(
            "",
            Axis("Length of the ride (km)", 0, 5.6, ticks={km: str(km) for km in range(5)}, grid=False),
            Axis("Fare", -2, 25, format=lambda fare: f"${fare:g}", grid=False),
            height=250,
        ),
        control=controls.steps("The parameter: price for each km", _PRICES, _taxi.FIRST_PRICE, dollars),
    )


def gradient() -> Figure:
    """The loss at every price, and its slope."""
    reach = 0.4

    def draw(chart: Chart, price: float) -> None:
        prices = np.linspace(_PRICES[0] - 0.2, _PRICES[-1] + 0.4, 80)
        chart.line(prices, [_taxi.mean_loss(each) for each in prices], "bottleneck", width=2)
        loss, slope = _taxi.mean_loss(price), _taxi.mean_gradient(price)
        chart.line([price - reach, price + reach], [loss - slope * reach, loss + slope * reach], "second", width=5)
        chart.dot(price, loss, size=10)
        advice = (
            "The loss falls to the right: raise the price." if slope < 0 else "The loss falls to the left: lower it."
        )
        chart.text(3, 54, f"Loss: {loss:.2f}", "bottleneck", bold=True)
        chart.text(3, 46, f"Gradient: {signed(slope)}", "second", size="large", bold=True)
        chart.text(3, 38, advice if slope else "It is flat here: leave the price alone.")
        chart.handle("Price", "value", x=lambda value: value, y=_taxi.mean_loss)

    return Figure(
        "The gradient is the slope of the loss. It says which way to move the parameter, and how urgent that is.",
        draw,
        alt="The loss is a valley whose bottom is at $3. At $1 the loss is 30.75, and the slope is minus 30.",
        canvas=Chart(
            "",
            Axis("The parameter: price for each km", 0, 6, format=lambda price: f"${price:g}", grid=False),
            Axis("Loss", -5, 65, grid=False),
            height=250,
        ),
        control=controls.steps("Price for each km", _PRICES, _taxi.FIRST_PRICE, dollars),
    )


def step_on_one_gpu() -> Figure:
    """A training step as a loop, with the taxi's numbers."""

    def draw(picture: Diagram, step: int) -> None:
        prices = _taxi.prices(step)
        before, after = prices[-2:]
        loss, slope = f"{_taxi.mean_loss(before):.2f}", signed(round(_taxi.mean_gradient(before), 1))
        _stage(picture, 92, 44, "1. Take a batch", "our examples are", "the four rides")
        _stage(picture, 312, 44, "2. Forward pass", "guess, and measure", f"loss: {loss}")
        _stage(picture, 312, 180, "3. Backward pass", "find the slope", f"gradient: {slope}")
        _stage(picture, 92, 180, "4. Update", "move the parameter", f"{dollars(before)} → {dollars(after)}")
        for start, end in [((184, 44), (220, 44)), ((312, 86), (312, 138)), ((220, 180), (184, 180))]:
            picture.arrow(start, end, "muted", width=3)
        picture.arrow((92, 138), (92, 86), "muted", width=3)
        picture.text(150, 112, f"Step {step}", size="large", bold=True)
        if step < _STEPS:
            picture.text(245, 112, "next step", bold=True)
            picture.touch("Next step", 245, 112, {"value": step + 1}, width=92, height=28)
        _draw_progress(picture, step)

    return Figure(
        "One step goes once round the loop. Each step leaves the parameter a little better than it was.",
        draw,
        alt="A loop of four stages: take a batch, forward pass, backward pass, update. Step by step the price "
        "climbs from $1 to $3.",
        height=224,
        control=controls.count("Step", 1, _STEPS, 1),
    )


def step_on_many_gpus() -> Figure:
    """The same loop, with the stage that needs the network."""

    def draw(picture: Diagram) -> None:
        _stage(picture, 96, 44, "1. Take a batch", "each GPU gets", "its own examples")
        _stage(picture, 320, 44, "2. Forward pass", "each GPU finds", "its own loss")
        _stage(picture, 544, 44, "3. Backward pass", "each GPU finds", "its own gradient")
        _stage(picture, 432, 172, "All-reduce", "add up the gradients", "over the network", "network")
        _stage(picture, 208, 172, "4. Update", "every GPU makes", "the same change")
        for start, end in [((188, 44), (228, 44)), ((412, 44), (452, 44)), ((340, 172), (300, 172))]:
            picture.arrow(start, end, "muted", width=3)
        picture.line([580, 580], [86, 172], "muted", width=3)
        picture.arrow((581, 172), (524, 172), "muted", width=3)
        picture.line([116, 59], [172, 172], "muted", width=3)
        picture.arrow((60, 172), (60, 86), "muted", width=3)
        picture.text(432, 120, "nobody goes on until this is done", "network", bold=True)

    return Figure(
        "With many GPUs the loop gains one stage. The green stages are computing, and the amber one is sharing.",
        draw,
        alt="The loop of a step, with an all-reduce between the backward pass and the update.",
        height=216,
    )


def _stage(picture: Diagram, x: float, y: float, name: str, first: str, second: str, color: str = "compute") -> None:
    edges = x - _STAGE_WIDTH / 2, x + _STAGE_WIDTH / 2, y - _STAGE_HEIGHT / 2, y + _STAGE_HEIGHT / 2
    picture.box(*edges, color, alpha=0.12, outline=color, width=2.5, rounded=True)
    picture.text(x, y - 21, name, size="large", bold=True)
    picture.text(x, [y + 3, y + 21], [first, second])


def _draw_progress(picture: Diagram, step: int) -> None:
    left, bottom, px_per_step, px_per_dollar = 456, 190, 14, 50
    picture.text(540, 12, "The price, step by step", bold=True)
    for level in range(4):
        y = bottom - level * px_per_dollar
        picture.line([left - 6, 634], [y, y], "grid", width=1)
        picture.text(left - 10, y, f"${level}", "muted", size="small", align="right")
    xs, ys = left + px_per_step * np.arange(_STEPS + 1), bottom - px_per_dollar * np.array(_taxi.prices(_STEPS))
    picture.dot(xs[step:], ys[step:], "wait", size=6)
    picture.line(xs[: step + 1], ys[: step + 1], "first")
    picture.dot(xs[: step + 1], ys[: step + 1], "first", size=7)
    picture.text(540, bottom + 27, "steps", "muted", size="small")
    marked = np.arange(0, _STEPS + 1, 4)
    picture.text(left + px_per_step * marked, bottom + 12, [str(each) for each in marked], "muted", size="small")
