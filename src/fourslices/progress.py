"""A bar on standard error, for work that takes a while."""

import sys
from collections.abc import Iterable, Iterator
from typing import TypeVar

import click

T = TypeVar("T")


def progress(items: Iterable[T], total: int, description: str) -> Iterator[T]:
    """Pass the items on, and draw a bar if there are several."""
    if total < 2:
        yield from items
        return
    with click.progressbar(items, total, description, show_pos=True, file=sys.stderr) as bar:
        yield from bar
