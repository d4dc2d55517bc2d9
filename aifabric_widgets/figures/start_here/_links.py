"""The links between GPUs, and what their labels mean."""

import numpy as np

from aifabric_widgets import catalog, units
from aifabric_widgets.ui import Diagram, Figure, controls, shapes

_GPUS_A_SERVER = catalog.gpu("H100").gpus_per_node
_NVLINK_Y, _GPU_Y, _NIC_Y, _SWITCH_Y = 42, 88, 136, 216
_CLOCK = [f"{tenth / 10:.1f} s" for tenth in range(81)]


def two_servers() -> Figure:
    """The way from one GPU to another, in its own server or in the next."""

    def draw(picture: Diagram, receiver: int) -> None:
        picture.play([""] * len(_CLOCK), seconds=8)
        xs = [29 + 37 * gpu + 27 * (gpu // _GPUS_A_SERVER) for gpu in range(2 * _GPUS_A_SERVER)]
        for server, (first, last) in enumerate([(xs[0], xs[_GPUS_A_SERVER - 1]), (xs[_GPUS_A_SERVER], xs[-1])]):
            picture.box(first - 24, last + 24, 4, 162, "card", outline="ghost", behind=True)
            picture.text(first - 16, 16, f"Server {server + 1}", align="left", bold=True)
            picture.text(last + 12, 28, "NVLink", "nvlink", align="right", bold=True)
            picture.line([first, last], [_NVLINK_Y] * 2, "nvlink", width=4, alpha=0.35)
        for gpu, x in enumerate(xs):
            picture.line([x, x], [_NVLINK_Y, _GPU_Y], "nvlink", width=4, alpha=0.35)
            shapes.cable(picture, (x, _GPU_Y), (x, _SWITCH_Y - 18))
            shapes.gpu(picture, x, _GPU_Y, str(gpu), size=22)
            shapes.nic(picture, x, _NIC_Y, width=31, height=20)
            if gpu:
                picture.touch(f"GPU {gpu}", x, _GPU_Y, {"value": gpu}, width=33, height=33, tip="Send to this GPU")
        shapes.switch(picture, 320, _SWITCH_Y, "", width=624, height=40)
        picture.text(320, _SWITCH_Y - 10, "switch", bold=True)
        start, end = xs[0], xs[receiver]
        if receiver < _GPUS_A_SERVER:
            color, turn_y, edge_y, words = "nvlink", _NVLINK_Y, _GPU_Y - 16, "by NVLink. No switch of yours sees it."
        else:
            color, turn_y, edge_y, words = "network", _SWITCH_Y + 3, _NIC_Y + 18, "through two NICs and the switch."
            picture.arrow((start, _GPU_Y + 16), (start, _NIC_Y - 11), color, width=3)
            picture.arrow((end, _NIC_Y - 11), (end, _GPU_Y + 16), color, width=3)
        picture.stream([(start, edge_y), (start, turn_y), (end, turn_y), (end, edge_y)], color=color, travel_s=3)
        picture.text(320, 252, f"GPU 0 sends to GPU {receiver} {words}", color, bold=True)

    return Figure(
        "Inside a server, GPUs talk over NVLink. Between servers, each GPU uses its own NIC.",
        draw,
        alt="Two servers have eight GPUs each, joined by NVLink. Each GPU has a NIC, with a cable to one switch.",
        height=264,
        control=controls.count("GPU 0 sends to GPU", 1, 2 * _GPUS_A_SERVER - 1, 12),
    )


def packets() -> Figure:
    """A message cut into packets, which queue for a port."""

    def draw(picture: Diagram) -> None:
        def packet(x: float, y: float, width: float = 40) -> None:
            picture.box([x, x + width - 9], [x + width - 9, x + width], y - 9, y + 9, ["network", "ink"])

        picture.box(8, 132, 22, 40, "network")
        picture.text(70, 10, "data to send", bold=True)
        picture.arrow((70, 44), (70, 72), "muted")
        picture.text(80, 57, "cut up", "muted", size="small", align="left")
        shapes.nic(picture, 70, 90)
        shapes.cable(picture, (100, 90), (330, 90))
        for x in (130, 196, 262):
            packet(x, 90)
        picture.text([150, 297], [122, 50], ["a packet", "its header:\nthe address"], bold=True)
        picture.line([150, 150], [102, 112], "muted", width=1)
        picture.line([297, 297], [68, 79], "muted", width=1)
        shapes.switch(picture, 440, 82, width=180, height=120)
        shapes.cable(picture, (330, 90), (350, 90))
        picture.box(376, 512, 76, 104, "paper", outline="muted")
        for x in (380, 424, 468):
            packet(x, 90)
        picture.text(444, 116, "a queue", bold=True)
        picture.box([344, 524], [356, 536], 82, 98, "ghost")
        picture.text(556, 50, "a port", bold=True)
        picture.line([548, 536], [60, 80], "muted", width=1)
        picture.arrow((536, 90), (634, 90), "wait")
        packet(566, 90)

    return Figure(
        "Data crosses a network in packets. A switch reads each header, and queues the packet for the right port.",
        draw,
        alt="A NIC cuts data into packets, each with a header. In a switch, three packets queue for the port out.",
        height=148,
    )


def bits_and_bytes() -> Figure:
    """One second of a 400G link, counted in gigabits and in gigabytes."""
    gbps = catalog.link("400G NIC").gbps
    gigabytes = round(units.bytes_per_s(gbps) / 1e9)

    def draw(picture: Diagram) -> None:
        column, row = np.divmod(np.arange(round(gbps)), 8)
        left, top = 112 + 10.5 * column, 34 + 10.5 * row
        picture.box(left, left + 8, top, top + 8, np.where(column == 0, "first", "network").tolist())
        picture.line([104, 99, 99, 104], [34, 34, 116, 116], "first")
        picture.text(92, 75, "8 gigabits\nmake\n1 gigabyte", "first", align="right", bold=True)
        picture.text(374, 14, f"What a 400G link sends in one second: {gbps:g} squares of 1 gigabit each", bold=True)
        picture.line([112, 112, 635, 635], [122, 127, 127, 122], "ink", width=1.5)
        picture.text(374, 142, f"{gbps:g} ÷ 8 = {gigabytes} columns of 1 gigabyte each", bold=True)

    return Figure(
        f"{gbps:g} Gb/s and {gigabytes} GB/s are the same speed.",
        draw,
        alt=f"{gbps:g} small squares stand in {gigabytes} columns of eight.",
        height=156,
    )


def both_directions() -> Figure:
    """The two directions of NVLink, of which a copy uses one."""
    link = catalog.link("NVLink, H100")
    one_way = units.format_bytes_per_s(units.bytes_per_s(link.gbps))

    def draw(picture: Diagram) -> None:
        picture.play([""] * len(_CLOCK), seconds=8)
        shapes.gpu(picture, 50, 62, "sender", size=72)
        shapes.gpu(picture, 420, 62, "receiver", size=72)
        picture.arrow((94, 44), (376, 44), "nvlink", width=3, alpha=0.4)
        picture.arrow((376, 80), (94, 80), "wait", width=3)
        picture.stream([(98, 44), (364, 44)], color="nvlink", travel_s=2)
        picture.text(235, 24, f"{one_way} this way: the copy", "nvlink", bold=True)
        picture.text(235, 100, f"{one_way} this way: not used", "muted")
        picture.line([474, 482, 482, 474], [24, 24, 100, 100], "ink", width=1.5)
        picture.text(492, 62, f"The data sheet adds\nboth: “{link.sold_as}”", align="left", bold=True)

    return Figure(
        "A copy goes one way, so it gets half of the figure on NVLink's data sheet.",
        draw,
        alt=f"Two GPUs have {one_way} in each direction, sold as {link.sold_as}. Data flows in only one of them.",
        height=118,
        moves=True,
    )
