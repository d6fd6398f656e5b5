"""One module per output format, from results to text, and the page description that they share."""
