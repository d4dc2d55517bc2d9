"""Tenants have the same names and colours in every panel."""

NAMES = "ABCDEFGH"
# The colours nearest to those of computing and of a bottleneck come last.
COLORS = tuple(f"origin{each}" for each in (0, 2, 7, 4, 5, 6, 3, 1))
