"""The instruction clock: a Valgrind tool, and its build on the user's machine."""
