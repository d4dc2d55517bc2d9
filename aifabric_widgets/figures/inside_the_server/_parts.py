"""What this lesson's pictures have besides the kit's shapes."""

from aifabric_widgets.ui import Diagram


def network(picture: Diagram, left: float, right: float, top: float, label: str = "the network") -> None:
    """A band that stands for every switch and cable outside the server."""
    picture.box(left, right, top, top + 20, "network", alpha=0.18, behind=True)
    picture.text((left + right) / 2, top + 10, label, size="small")
