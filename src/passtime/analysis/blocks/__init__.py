"""Which basic blocks ran."""
