"""One module per format, each from bytes to a Profile."""
