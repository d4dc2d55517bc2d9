"""How long it takes to move a model's weights over one link, and the two ways to get that wrong.

Network links are sold in *bits* a second, one way. Links inside a server are often sold in *bytes* a
second, with both directions added. Taking either number for bytes a second one way flatters the link.

Left out: latency and packet headers, which add a few percent to a transfer this large.
"""

from dataclasses import dataclass

from aifabric_widgets import _checks, catalog, units

__all__ = ["Move", "move_model"]


@dataclass(frozen=True, kw_only=True)
class Move:
    """A model's weights on their way over one link."""

    parameters: float
    bytes_per_parameter: float
    link: catalog.Link

    @property
    def size_bytes(self) -> float:
        return self.parameters * self.bytes_per_parameter

    @property
    def time_s(self) -> float:
        return self.size_bytes / units.bytes_per_s(self.link.gbps)

    @property
    def naive_time_s(self) -> float:
        """What comes of reading the number on the box as GB/s one way."""
        return self.size_bytes / (self.link.sold_number * 1e9)


def move_model(parameters: float, link: str, bytes_per_parameter: float = 2) -> Move:
    """How long that many parameters take over a link of the catalog.

    >>> move_model(70e9, "400G NIC").time_s
    2.8
    """
    return Move(
        parameters=_checks.number("parameters", parameters, 1, 1e15),
        bytes_per_parameter=_checks.number("bytes_per_parameter", bytes_per_parameter, 0.125, 64),
        link=catalog.link(link),
    )
