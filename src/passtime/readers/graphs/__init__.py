"""Finds the steps of a build in the graph of the tool that ran it. It only reads, and runs nothing."""
