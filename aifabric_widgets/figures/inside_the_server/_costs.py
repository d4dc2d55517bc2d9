"""What a slow path costs a whole job."""

from aifabric_widgets import units
from aifabric_widgets.models import Cluster, Fault, collectives
from aifabric_widgets.models.evidence import _collective_runs
from aifabric_widgets.ui import Axis, Chart, Diagram, Figure, _sketch, shapes


def slices() -> Figure:
    """A message cut into eight slices, each of which has its own NIC in every server."""
    servers = {190: "Server 1", 350: "Server 2", 550: "Server 32"}

    def draw(picture: Diagram) -> None:
        _sketch.keep_flowing(picture)
        picture.text(48, 14, "The message", bold=True)
        for x, name in servers.items():
            picture.box(x - 40, x + 40, 28, 278, "card", outline="wait", behind=True)
            picture.text(x, 14, name, bold=True)
        for number in range(8):
            y, color = 47 + 30 * number, f"origin{number}"
            picture.box(8, 88, y - 15, y + 15, color, outline="paper")
            picture.text(48, y, f"slice {number}", "on_pale")
            for x in servers:
                shapes.nic(picture, x, y, f"NIC {number}", width=52, height=20)
            for left, right in ((94, 160), (220, 320), (380, 434), (466, 520), (580, 634)):
                _sketch.flow(picture, [(left, y), (right, y)], 0.7, color)
            picture.text(450, y - 3, "…", bold=True)

    return Figure(
        "Each slice goes through one NIC of every server. After server 32 it goes on to server 1, to close the ring.",
        draw,
        alt="A message is cut into eight slices. Slice 0 passes through NIC 0 of each server, and so on up to slice 7.",
        height=284,
        moves=True,
    )


def hidden_fault() -> Figure:
    """How much one wrong slot slows an all-reduce of each size."""
    sizes = [2**power for power in range(12, 31, 3)]
    cluster, fault = Cluster(nodes=32), Fault("mispaired_nic", slot="same_socket")

    def draw(chart: Chart) -> None:
        for place, size in enumerate(sizes):
            healthy, slowed = (collectives.predict("all_reduce", size, cluster, faults=each) for each in ((), fault))
            slowdown = slowed.time_s / healthy.time_s
            chart.box(place - 0.34, place + 0.34, 0, 1, "wait")
            chart.box(place - 0.34, place + 0.34, 1, slowdown, "bottleneck")
            chart.text(place, slowdown + 0.16, f"+{slowdown - 1:.0%}", "bottleneck", bold=True)
        chart.text(len(sizes) - 1, 0.5, "healthy\ntime", size="small")

    ticks = dict(enumerate(map(units.format_binary_bytes, sizes)))
    return Figure(
        "One NIC in the wrong slot adds the red part to the time. The smaller the message, the less it shows.",
        draw,
        alt="Small all-reduces are a little slower with the fault. The largest take more than twice as long.",
        canvas=Chart(
            "",
            Axis("Size of the message", -0.6, len(sizes) - 0.4, ticks=ticks, grid=False),
            Axis("Time for an all-reduce", 0, 3, ticks={times: f"{times}×" for times in (0, 1, 2, 3)}),
            height=230,
        ),
    )


def beside_polaris() -> Figure:
    """Measured all-reduces on Polaris, beside the model with and without its NICs' real place."""
    runs = [run for run in _collective_runs.runs() if "Polaris" in run.name and run.collective == "all_reduce"]
    on_the_cpu = Fault("mispaired_nic", slot="cpu", count=2)

    def draw(chart: Chart) -> None:
        for group, run in enumerate(runs):
            cluster, size_bytes = Cluster(**run.hardware), run.size_bytes[-1]
            near, far = (
                collectives.predict("all_reduce", size_bytes, cluster, faults=each) for each in ((), on_the_cpu)
            )
            bars = (
                ("Measured", run.time_us[-1] / 1e3, "muted"),
                ("Model, if PIX", near.time_s * 1e3, "second"),
                ("Model, with PHB", far.time_s * 1e3, "first"),
            )
            for row, (name, time_ms, color) in enumerate(bars):
                y = group + 0.28 * (row - 1)
                chart.box(0, time_ms, y - 0.125, y + 0.125, color)
                chart.text(1, y, name, "paper", size="small", align="left", bold=True)
                chart.text(time_ms + 1, y, f"{time_ms:.1f} ms", align="left")

    rows = {group: f"{run.hardware['nodes']} servers" for group, run in enumerate(runs)}
    return Figure(
        "The model comes closer to Polaris once its NICs are on the CPU. On two servers it is still far off.",
        draw,
        alt="With NICs on the CPU, the model is near the measured time on 8 and 256 servers, and too fast on 2.",
        canvas=Chart(
            "",
            Axis("Time for an all-reduce of 1 GiB (ms)", 0, 84),
            Axis("", len(runs) - 0.5, -0.5, ticks=rows, grid=False),
            height=290,
        ),
    )
