"""One file for each format, from bytes to a profile. `readers/registry.py` lists them."""
