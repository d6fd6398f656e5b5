"""Builds and runs commits for `passtime bisect`. The search itself is in `analysis/decisions/`."""
