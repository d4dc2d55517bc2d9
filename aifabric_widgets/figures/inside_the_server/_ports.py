"""A server's ports, and who sees and controls them. These are sketches, and show no quantities."""

from aifabric_widgets.ui import Diagram, Figure, _sketch, shapes


def unseen_links() -> Figure:
    """The part of a GPU's path that no switch reports."""

    def draw(picture: Diagram) -> None:
        picture.box(2, 380, 4, 110, "card", outline="wait", behind=True)
        picture.text([191, 512], 20, ["Inside the repaired server", "What your counters show"], bold=True)
        shapes.cable(picture, (60, 68), (330, 68), width=3)
        picture.line([330, 570], [68, 68], "network", width=4)
        shapes.gpu(picture, 54, 68, size=48)
        _sketch.block(picture, 192, 68, "", (130, 52), "bottleneck")
        picture.text(192, 68, "?", "bottleneck", size="large", bold=True)
        shapes.nic(picture, 334, 68, height=32)
        shapes.switch(picture, 588, 68, "your switch", width=96, height=48)
        picture.text(460, [54, 84], ["up at 400G", "no errors or drops"])

    return Figure(
        "Your switch sees only the last link of the path. This lesson is about what comes before the NIC.",
        draw,
        alt="A GPU reaches its NIC through an unknown part of the server. The link to the switch is healthy.",
        height=116,
    )


def three_networks() -> Figure:
    """The networks that a server is cabled to."""

    def draw(picture: Diagram) -> None:
        picture.box(2, 638, 4, 124, "card", outline="wait", behind=True)
        picture.text(12, 16, "One server", align="left", bold=True)
        for x in range(30, 30 + 46 * 8, 46):
            picture.line([x, x], [52, 164], "network", width=3)
            shapes.gpu(picture, x, 52)
            shapes.nic(picture, x, 100, width=38)
        for x in (426, 486):
            picture.line([x, x], [52, 164], "second", width=3)
            _sketch.block(picture, x, 52, "CPU", (48, 36))
            shapes.nic(picture, x, 100, color="second", width=44)
        picture.line([584, 584], [100, 164], "ghost", width=1.5)
        _sketch.block(picture, 584, 100, "BMC", (48, 24))
        networks = (
            (191, 368, "Back end", "network", "GPU to GPU, between servers"),
            (456, 128, "Front end", "second", "Storage and users"),
            (584, 104, "Management", "ghost", "Power, console"),
        )
        for x, width, name, color, carries in networks:
            _sketch.block(picture, x, 178, name, (width, 28), color)
            picture.text(x, 206, carries)

    return Figure(
        "A GPU server is cabled to three separate networks. So far we have followed only the back end.",
        draw,
        alt="Eight NICs lead to the back end, two to the front end, and the BMC to the management network.",
        height=218,
    )


def dpu() -> Figure:
    """Where a cloud's rules run, with an ordinary NIC and with a DPU."""

    def draw(picture: Diagram) -> None:
        for y, title, has_dpu in ((66, "With an ordinary NIC", False), (186, "With a DPU", True)):
            picture.text(4, y - 54, title, align="left", bold=True)
            edge = 316 if has_dpu else 520
            picture.box(4, edge, y - 40, y + 40, "second", alpha=0.1, outline="second", behind=True)
            picture.text(12, y - 28, "The tenant controls this", "second", size="small", align="left", bold=True)
            shapes.cable(picture, (100, y + 6), (570, y + 6), width=3)
            _sketch.block(picture, 80, y + 6, "The tenant's\nprograms", (120, 40))
            _sketch.block(picture, 596, y + 6, "the\nnetwork", (76, 40), "network")
            if has_dpu:
                picture.box(326, 520, y - 40, y + 40, "first", alpha=0.1, outline="first", behind=True)
                picture.text(334, y - 28, "The cloud controls this", "first", size="small", align="left", bold=True)
                shapes.nic(picture, 424, y + 6, "DPU: firewall,\ntunnels, encryption", width=150, height=40)
            else:
                _sketch.block(picture, 236, y + 6, "CPU: firewall,\ntunnels, encryption", (140, 40), "bottleneck")
                shapes.nic(picture, 424, y + 6)

    return Figure(
        "A DPU moves the cloud's rules out of the tenant's reach, and off the tenant's CPUs.",
        draw,
        alt="With an ordinary NIC the firewall runs on the tenant's CPU. With a DPU, the cloud controls it.",
        height=232,
    )
