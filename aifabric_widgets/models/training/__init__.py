"""A training run.

The earlier chapters meet in the time of one step. Slow GPUs and failures then stretch the run.
"""
