"""What GPUs say to each other.

Collectives, how long they take on healthy and faulty hardware, and which of them a job's layout calls.
"""
