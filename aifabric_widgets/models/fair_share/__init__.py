"""How flows share links.

Every later chapter leans on these two: max-min fair rates, and the odds that hashed flows collide.
"""
