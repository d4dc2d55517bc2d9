"""Sharing a fabric.

Several jobs at once, who can reach whom, and what serving a model asks of the network.
"""
