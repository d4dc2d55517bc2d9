"""Lessons as slides with live panels. Voila runs the notebook, and the template in voila/ lays it out."""

from aifabric_widgets._slides.serving import present

__all__ = ["present"]
