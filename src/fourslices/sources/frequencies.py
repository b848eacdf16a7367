"""Whether a row is one subject, or stands for as many as one of its columns says.

A table of frequencies has no two rows alike but for their figures, whatever its columns are called. Subjects soon do.
"""

from collections import Counter
from collections.abc import Collection

from fourslices.errors import InputError, listed, option
from fourslices.sources.cells import is_missing, is_total
from fourslices.sources.columns import SIZES, is_ordinary, names_a_size, names_ids, words
from fourslices.sources.table import Table
from fourslices.study import spelling


def find_frequencies(table: Table, group: int | None, outcome: int, taken: Collection[int | None]) -> int | None:
    """Either mistake would change the answer, so unless one reading alone fits, the user is asked."""
    keys = [outcome] if group is None else [group, outcome]
    rows = [row for row in table.sample.values() if all(row[at] and not is_total(row[at]) for at in keys)]
    others = [at for at in range(len(table.header)) if at not in keys]
    values = {at: {row[at] for row in rows} for at in others}
    named = [at for at in others if at not in taken and names_a_size(table.header[at]) and _is_numeric(values[at])]
    named = [at for at in named if table.column(at).values != ["1"]]
    whole = [
        at
        for at in others
        if at not in taken and at not in named and _could_be_sizes(values[at], table.header[at], len(rows))
    ]
    if not named and not whole:
        return None

    has_ids = any(names_ids(table.header[at]) and len(values[at]) > len(rows) / 2 for at in others)
    strata = [at for at in others if _is_stratum(values[at], table.header[at], len(rows))]
    cells = Counter(tuple(row[at] for at in keys) for row in rows).values()
    is_cross_table = max(cells, default=0) == 1
    is_balanced = max(cells, default=0) == min(cells, default=0)
    hashes = [sum(hash((at, row[at])) for at in (*keys, *strata)) for row in rows]

    def differ_without(*columns: int) -> bool:
        counted = [at for at in columns if at in strata or at in keys]
        rest = {total - sum(hash((at, row[at])) for at in counted) for total, row in zip(hashes, rows, strict=True)}
        return len(rest) == len(rows)

    def fits(at: int) -> bool:
        if is_cross_table or (is_balanced and differ_without(at)):
            return True
        if is_ordinary(table.header[at]):
            return False
        if SIZES.intersection(words(table.header[at])):
            return not has_ids or differ_without(at)
        return not has_ids and (is_balanced or differ_without(at))

    # With one outcome to a group, a 0 or a 1 beside a size may as well be a number of successes.
    if len(named) == 1 and not differ_without(named[0], outcome):
        is_frequency = words(table.header[named[0]])[0].startswith("freq")
        if is_cross_table or (is_frequency and not has_ids and differ_without(named[0])):
            return named[0]
    if possible := [table.header[at] or str(at + 1) for at in (*named, *filter(fits, whole))]:
        advice = " or ".join(option("count_column", header) for header in possible[:6])
        advice = f"Give {advice}, or {option('count_column', 'none')} if each row is one subject."
        if all(spelling.readings(row[outcome]) for row in rows):
            counts = option("columns", {"successes": table.header[outcome], "trials": possible[0]})
            advice += f" If {table.header[outcome]!r} is a number of successes, give {counts}."
        raise InputError(f"{table.name} may hold frequencies in {listed(possible)}. {advice}")
    return None


def _is_numeric(values: Collection[str]) -> bool:
    return any(map(spelling.readings, values))


def _could_be_sizes(values: Collection[str], header: str, rows: int) -> bool:
    """Whole numbers, but for a few slips, that are more than flags and do not just number the rows."""
    present = [value for value in values if not is_missing(value)]
    numbers = [max(found.values()) for value in present if "%" not in value and (found := spelling.readings(value))]
    sizes = [number for number in numbers if number >= 0 and number.is_integer()]
    if len(sizes) < 0.75 * len(present) or max(sizes, default=0) <= 1:
        return False
    return not (len(sizes) == rows == max(sizes) - min(sizes) + 1 and (min(sizes) <= 1 or names_ids(header)))


def _is_stratum(values: Collection[str], header: str, rows: int) -> bool:
    """An ID or a measurement would make any two rows differ."""
    return len(values) <= rows / 2 or (len(values) < rows and not _is_numeric(values) and not names_ids(header))
