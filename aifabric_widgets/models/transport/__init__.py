"""Getting packets across.

What a lost packet costs, and what it takes never to lose one: pauses, marks and spare buffer.
"""
