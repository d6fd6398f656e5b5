"""Remedies for a slow build, with the savings that its profile predicts. Nothing here runs or writes."""
