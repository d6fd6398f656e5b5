"""One module per command, and one error boundary."""
