"""The lessons' explaining figures, one package a lesson. Each function makes a new `ui.Figure`."""
