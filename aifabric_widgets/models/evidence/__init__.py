"""Published measurements, and how each model scores on them.

`aifabric validate` prints the comparisons, and panels draw the same points.
"""
