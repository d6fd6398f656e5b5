"""The part of `advise` that touches files: it reads the project, and tries and writes remedies."""
