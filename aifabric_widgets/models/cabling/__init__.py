"""Cables, and what they cost.

From the signal in one lane to the bill for a hall.
"""
