"""Put a column's values in the order of time."""

import re
from collections.abc import Callable, Iterator
from datetime import datetime
from typing import Any

import numpy as np

from fourslices.data.cells import Integers, is_missing
from fourslices.data.table import Table
from fourslices.errors import InputError, listed
from fourslices.study.extras import MAX_LOOKS

_DATES = ("%d/%m/%Y", "%m/%d/%Y", "%d/%m/%y", "%m/%d/%y", "%Y/%m/%d", "%d/%b/%Y", "%d/%b/%y", "%b/%d/%Y", "%b/%Y")


def look_of_rows(table: Table, at: int | None, counted: Integers) -> tuple[Integers, list[str]]:
    """Each row's look, from 0, and the looks' names.

    `counted` is each row's group, and is negative for a row that is left out.
    """
    looks = np.zeros(len(counted), np.uint8)
    if at is None:
        return looks, []
    column = table.stored(at).only(counted >= 0)
    if any(map(is_missing, column.values)):
        line = table.rows[counted >= 0][column.where(is_missing).argmax()]
        raise InputError(f"{table.cell(line, at)} is empty, so its row belongs to no look. Fill it in.")
    if len(column.values) > MAX_LOOKS + 1:
        raise InputError(
            f"{table.name} has {len(column.values):,} values in {table.header[at]!r}, and the limit is {MAX_LOOKS} "
            "looks before the last. Give --look-column a coarser column, such as the week."
        )
    as_listed = tuple(range(len(column.values)))
    orders = set(_orders(column.values))
    groups = counted[counted >= 0]
    is_in_order = all((np.diff(column.codes[groups == each].astype(int)) >= 0).all() for each in np.unique(groups))
    if len(orders) != 1 and not (is_in_order and (not orders or as_listed in orders)):
        raise InputError(
            f"the order of {listed(column.values, 4)} in the column {table.header[at]!r} of {table.name} is not clear. "
            "Write dates as 2026-12-31, or sort the rows by time."
        )
    order = orders.pop() if len(orders) == 1 else as_listed
    looks[counted >= 0] = np.argsort(order)[column.codes]
    return looks, [column.values[place].removesuffix(" 00:00:00") for place in order]


def _orders(values: list[str]) -> Iterator[tuple[int, ...]]:
    """The order of the values under each way of reading them that fits them all."""
    readers: list[Callable[[str], Any]] = [float, datetime.fromisoformat]
    readers += [lambda text, form=form: datetime.strptime(re.sub(r"\W+", "/", text), form) for form in _DATES]
    if len({re.sub(r"\d+", "0", value) for value in values}) == 1 and re.fullmatch(r"(\d{4}\D+)?\D*\d+\D*", values[0]):
        readers.append(lambda text: [int(number) for number in re.findall(r"\d+", text)])
    for read in readers:
        try:
            times = list(map(read, values))
            yield tuple(sorted(range(len(values)), key=times.__getitem__))
            if read in readers[:2]:
                return
        except (ValueError, TypeError):
            continue


def running(looks: Integers, groups: Integers, shape: tuple[int, int], weights: Integers | None = None) -> Integers:
    """Running totals, with a row for each look and a column for each group."""
    cells = looks.astype(np.int16) * shape[1] + groups
    totals = np.bincount(cells, weights, shape[0] * shape[1])
    return totals.astype(np.int64).reshape(shape).cumsum(axis=0)
