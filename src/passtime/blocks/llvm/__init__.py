"""Counters for LLVM IR, added to the text that a compiler printed and then given back to the same compiler.

No Python library both edits the IR of every LLVM version and is dependable, and little of the syntax matters.
"""
