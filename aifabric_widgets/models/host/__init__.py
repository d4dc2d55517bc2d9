"""Inside a server.

The way from a GPU's memory to the wire, and what the kernel's TCP costs on that way.
"""
