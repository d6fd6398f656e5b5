"""A profiler for compilers."""

__version__ = "0.1.0"
