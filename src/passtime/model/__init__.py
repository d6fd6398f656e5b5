"""A profile and its parts, merging, and the profile file."""
