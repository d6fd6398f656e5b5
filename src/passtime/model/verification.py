"""What `verify` has found out about the files of a build."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Verification:
    identical: list[str]
    different: list[str]
    """Changed by profiling: two plain builds agree on them."""
    unstable: list[str]
    """Two plain builds do not agree, so they prove nothing."""
    warnings: list[str]
