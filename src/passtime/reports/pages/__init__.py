"""One file for each result, which describes it as a `Page` or lays it out itself."""
