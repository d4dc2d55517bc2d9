"""The figures of lesson 11."""

from aifabric_widgets.figures.diagnose_a_cluster._curves import healthy_curve, hidden_fault, log_columns, sick_curves
from aifabric_widgets.figures.diagnose_a_cluster._searching import halving, map_patterns, two_rounds, what_a_test_covers

__all__ = [
    "halving",
    "healthy_curve",
    "hidden_fault",
    "log_columns",
    "map_patterns",
    "sick_curves",
    "two_rounds",
    "what_a_test_covers",
]
