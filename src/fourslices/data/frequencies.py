"""Whether a row is one subject, or stands for as many as one of its columns says.

A table of frequencies has no two rows alike but for their figures, whatever its columns are called. Subjects soon do.
"""

import math
from collections import Counter
from collections.abc import Collection

from fourslices.data.cells import is_missing, is_total
from fourslices.data.columns import SIZES, is_ordinary, names_a_size, names_ids, words
from fourslices.data.table import Table
from fourslices.errors import InputError, listed, option
from fourslices.study import spelling


class _Sample:
    """The first rows that have a group and an outcome, by column."""

    def __init__(self, table: Table, keys: list[int]) -> None:
        rows = [row for row in table.sample.values() if all(row[at] and not is_total(row[at]) for at in keys)]
        self.size = len(rows)
        self.columns = [[row[at] for row in rows] for at in range(len(table.header))]
        self.values = [set(column) for column in self.columns]
        self.cells = Counter(tuple(row[at] for at in keys) for row in rows).values()
        """How many rows each group and outcome has."""
        # An ID or a measurement would make any two rows differ, so it is no stratum.
        self._strata = [
            at
            for at, values in enumerate(self.values)
            if at in keys
            or len(values) <= self.size / 2
            or (len(values) < self.size and not _is_numeric(values) and not names_ids(table.header[at]))
        ]
        self._hashes = [sum(hash((at, row[at])) for at in self._strata) for row in rows]

    def differs_without(self, *columns: int) -> bool:
        """Whether no two rows are alike in group, outcome and strata, with these columns set aside."""
        aside = [at for at in columns if at in self._strata]
        rest = (
            total - sum(hash((at, self.columns[at][row])) for at in aside) for row, total in enumerate(self._hashes)
        )
        return len(set(rest)) == self.size

    def is_crossing(self, at: int) -> bool:
        """Whether the rows also take up most of the combinations that there are."""
        combinations = math.prod(len(self.values[other]) for other in self._strata if other != at)
        return (5 * self.size >= 3 * combinations or len(set(self.cells)) == 1) and self.differs_without(at)

    def could_be_sizes(self, at: int, header: str) -> bool:
        """Whole numbers, but for a few slips, that are more than flags and do not just number the rows."""
        present = [value for value in self.values[at] if not is_missing(value)]
        # A count may have its percentage beside it, as in 91 (38%).
        readings = (spelling.readings(count) for value in present if "%" not in (count := value.partition("(")[0]))
        sizes = [size for found in readings if found and (size := max(found.values())) >= 0 and size.is_integer()]
        if len(sizes) < 0.75 * len(present) or max(sizes, default=0) <= 1:
            return False
        is_run = len(sizes) == self.size == max(sizes) - min(sizes) + 1
        is_in_order = self.columns[at] == [f"{size:.0f}" for size in sorted(sizes)] and min(sizes) <= 1
        return not (is_run and (names_ids(header) or is_in_order))


def find_frequencies(table: Table, group: int | None, outcome: int, taken: Collection[int | None]) -> int | None:
    """Either mistake would change the answer, so unless one reading alone fits, the user is asked."""
    sample = _Sample(table, [outcome] if group is None else [group, outcome])
    others = {at: header for at, header in enumerate(table.header) if at not in (group, outcome, *taken)}
    ids = [at for at in others if names_ids(others[at]) and len(sample.values[at]) > sample.size / 2]
    named = [at for at in others if names_a_size(others[at]) and _is_numeric(sample.values[at])]
    named = [at for at in named if table.column(at).values != ["1"]]

    def fits(at: int) -> bool:
        if sample.is_crossing(at):
            # Counting the rows of each group and outcome leaves the count under every other column's header.
            return not is_ordinary(others[at]) or all(sample.could_be_sizes(each, others[each]) for each in ids)
        if is_ordinary(others[at]):
            return False
        if SIZES.intersection(words(others[at])):
            return not ids or sample.differs_without(at)
        return not ids and (len(others) == 1 or len(set(sample.cells)) == 1 or sample.differs_without(at))

    # With one outcome to a group, a 0 or a 1 beside a size may as well be a number of successes.
    if len(named) == 1 and not sample.differs_without(named[0], outcome):
        is_frequency = words(others[named[0]])[0].startswith("freq")
        if set(sample.cells) == {1} or (is_frequency and not ids and sample.differs_without(named[0])):
            return named[0]
    unnamed = [at for at in others if at not in named and fits(at) and sample.could_be_sizes(at, others[at])]
    if not (possible := [others[at] or str(at + 1) for at in (*named, *unnamed)]):
        return None
    choices = " or ".join(option("count_column", header) for header in possible[:6])
    advice = f"Give {choices}, or {option('count_column', 'none')} if each row is one subject."
    if len(possible) > 1:
        advice += " If they are parts of one count, first add them up in a new column."
    if all(map(spelling.readings, sample.values[outcome])):
        counts = option("columns", {"successes": table.header[outcome], "trials": possible[0]})
        advice += f" If {table.header[outcome]!r} is a number of successes, give {counts}."
    raise InputError(f"{table.name} may hold frequencies in {listed(possible)}. {advice}")


def _is_numeric(values: Collection[str]) -> bool:
    return any(map(spelling.readings, values))
