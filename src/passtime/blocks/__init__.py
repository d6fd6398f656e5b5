"""Counting basic blocks. This runs inside compilers, and needs only the standard library."""

FOLDER, PLACEMENT = "PASSTIME_BLOCKS", "PASSTIME_COUNTERS"
"""The variables by which `run --blocks` says where counts go, and how counters are to be placed."""

PLACEMENTS = ("tree", "every-block", "atomic", "fast")
