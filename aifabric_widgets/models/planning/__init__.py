"""A whole cluster on paper.

What a design costs and achieves, which fault is to blame, and what to buy next.
"""
