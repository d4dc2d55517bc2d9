"""The figures of lesson 10."""

from aifabric_widgets.figures.design_a_cluster._draft import money, one_copy, one_step, order_of_decisions
from aifabric_widgets.figures.design_a_cluster._layout import bubble, interleaving, memory, precision
from aifabric_widgets.figures.design_a_cluster._margins import deadline, narrowest, published_steps
from aifabric_widgets.figures.design_a_cluster._network import hidden_gradients, uplinks

__all__ = [
    "bubble",
    "deadline",
    "hidden_gradients",
    "interleaving",
    "memory",
    "money",
    "narrowest",
    "one_copy",
    "one_step",
    "order_of_decisions",
    "precision",
    "published_steps",
    "uplinks",
]
