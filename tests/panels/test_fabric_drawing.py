"""The drawing of a fabric stays small at any size, and admits to grouping."""

from aifabric_widgets import panels


def marks(panel, *columns):
    """All the marks of the panel's first picture that have these columns."""
    layers = [renderer.data_source.data for renderer in panel.figures[0].renderers]
    return [row for data in layers if set(columns) <= set(data) for row in zip(*map(data.get, columns), strict=True)]


def test_16384_gpus_are_drawn_in_groups_and_it_says_so():
    for start, grouped in (({}, False), ({"nodes": 2048}, True)):
        panel = panels.rail_traffic(**start)
        assert any("drawn in groups" in text for (text,) in marks(panel, "text")) == grouped
        assert len(marks(panel, "left")) <= 5 * 16
        panel.close()
