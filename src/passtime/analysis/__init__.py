"""Pure functions from profiles to results."""
