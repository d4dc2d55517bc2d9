"""Fit every free constant of the models to the measured runs in `data/`: `python -m tools.calibrate`."""
