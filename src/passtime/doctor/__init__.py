"""Finds the compilers on this machine, and tries to attach to each as `run` would."""
