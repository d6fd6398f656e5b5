"""Reads a git repository, and checks its commits out elsewhere. Nothing here writes to the user's."""
