"""`--format html`: one file that works offline.

A `*_document` module turns a command's result into a `Document`, and `rendering` writes that with the
template, the styles and the scripts. Each section of a document names the script's view that draws it.
"""
