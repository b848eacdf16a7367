"""Put a column's values in the order of time."""

import re
from collections.abc import Callable, Iterator
from datetime import datetime
from typing import Any

import numpy as np
import pandas as pd

from fourslices.data.cells import Integers, is_missing
from fourslices.data.table import Column
from fourslices.errors import InputError, listed, option
from fourslices.study.extras import MAX_LOOKS

_DATES = ("%d/%m/%Y", "%m/%d/%Y", "%d/%m/%y", "%m/%d/%y", "%Y/%m/%d", "%d/%b/%Y", "%d/%b/%y", "%b/%d/%Y", "%b/%Y")


def look_of_rows(column: Column, groups: Integers) -> tuple[Integers, list[str]]:
    """Each row's look, from 0, and the looks' names. Values that do not show their order are taken in the file's."""
    table = column.table
    table.refuse(column.where(is_missing), f"column {column} is empty, so there is no look. Fill it in.")
    codes, values = pd.factorize(column.stored())[0], column.values
    if len(values) > MAX_LOOKS + 1:
        raise InputError(
            f"{table.name} has {len(values):,} values in {column}, and the limit is {MAX_LOOKS} "
            f"looks before the last. Give {option('look_column')} a coarser column, such as the week."
        )
    as_listed = tuple(range(len(values)))
    orders = set(_orders(values))
    # Where the values allow it, and every group's rows follow it, the file's own order settles the matter.
    if (not orders or as_listed in orders) and pd.Series(codes).groupby(groups).is_monotonic_increasing.all():
        orders = {as_listed}
    if len(orders) != 1:
        raise InputError(
            f"the order of {listed(values, 4)} in the column {column} of {table.name} is not clear. "
            "Write dates as 2026-12-31, or sort the rows by time."
        )
    order = orders.pop()
    return np.argsort(order)[codes], [values[place].removesuffix(" 00:00:00") for place in order]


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
