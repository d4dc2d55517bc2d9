"""Switches and the paths through them.

A fabric is laid over a cluster, flows are routed on it, and the busiest link sets the pace.
"""
