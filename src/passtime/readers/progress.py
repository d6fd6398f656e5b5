"""Waits for files that other threads are reading, with a progress bar if that takes long."""

import sys
from collections.abc import Mapping
from concurrent.futures import Future, as_completed, wait
from typing import TypeVar

PATIENCE_S = 0.5

_T = TypeVar("_T")


def wait_for(sizes: Mapping[Future[_T], int]) -> None:
    """The bar is on stderr, only if that is a terminal, and is gone afterwards."""
    if sys.stderr is None or not sys.stderr.isatty():
        wait(sizes)
        return
    done, pending = wait(sizes, PATIENCE_S)
    if not pending:
        return
    from rich.console import Console
    from rich.progress import BarColumn, DownloadColumn, Progress, TimeRemainingColumn

    columns = ("Reading traces", BarColumn(), DownloadColumn(), TimeRemainingColumn())
    with Progress(*columns, console=Console(stderr=True), transient=True, redirect_stdout=False) as bar:
        task = bar.add_task("", total=sum(sizes.values()), completed=sum(sizes[future] for future in done))
        for future in as_completed(pending):
            bar.advance(task, sizes[future])
