"""The part of `advise` that touches files: it reads the project, tries remedies, and writes what applies them."""
