"""One file for each format that a `Page` or a result can be written in."""
