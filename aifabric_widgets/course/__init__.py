"""What a lesson calls that is neither a panel nor a question."""

from aifabric_widgets.course._card import card
from aifabric_widgets.course._setup import check_setup
from aifabric_widgets.course._standing import progress, start

__all__ = ["card", "check_setup", "progress", "start"]
