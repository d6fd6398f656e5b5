"""The lines that apply a change. Each build system has a module with a function `lines`."""
