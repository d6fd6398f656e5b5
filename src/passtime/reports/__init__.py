"""From results to what people and other programs read."""
