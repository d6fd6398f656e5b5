"""Starts a command, attaches to its processes, and collects what they record."""
