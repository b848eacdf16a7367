"""The headers that are recognised, and finding a table's columns by our names for them."""

import re
from collections.abc import Collection, Mapping

from fourslices.data.cells import Chosen, plain
from fourslices.data.table import Column, Table
from fourslices.errors import InputError, option, suggest
from fourslices.study.group import GROUPS

Headers = Mapping[str, tuple[str, ...]]
"""Our names for columns, each with the other headers that it goes by."""
Found = dict[str, Column]
"""Columns by our names for them, such as group and outcome."""

COUNTS = ("successes", "trials", "failures")
COMPARISON = tuple(f"{role}_{key}" for role in GROUPS for key in COUNTS)
GROUP: Headers = {"group": ("arm", "variant", "variation", "version", "treatment", "condition", "rx")}
PER_GROUP: Headers = {
    **GROUP,
    "successes": ("events", "conversions"),
    "trials": ("total", "n", "sample_size", "visitors", "users", "participants", "patients"),
    "failures": (),
}
PER_SUBJECT: Headers = {**GROUP, "outcome": ("converted",), "count": ("freq", "frequency", "n")}
OF_COUNTS: Headers = {**dict.fromkeys(COMPARISON, ()), **PER_GROUP}
KNOWN = {header for name, others in {**OF_COUNTS, **PER_SUBJECT}.items() for header in (name, *others)}


def given_columns(table: Table, mapped: Chosen, names: Collection[str]) -> Found:
    """The columns that the user has named."""
    for name in mapped.keys() - names:
        raise InputError(f"{option('columns')} has an unknown name {name!r}: {suggest(name, names)}")
    found = {
        name: table.need(header, f"the option for the {name} column")
        for name, header in mapped.items()
        if header.lower() != "none"
    }
    if len(set(found.values())) < len(found):
        raise InputError(f"one header is given for two things, in {found}. Leave out one of those options.")
    return found


def locate(table: Table, names: Headers, mapped: Collection[str], given: Found) -> Found:
    """The given columns, and for each name that is not `mapped`, its own header or else its only other one.

    Where they hold both groups' counts, those for one group's are left out.
    """
    found = dict(given)
    for name, others in names.items():
        # A user who names the trials has no use for a column that is headed failures, and the other way round.
        rival = name.replace("trials", "failures") if "trials" in name else name.replace("failures", "trials")
        if name not in mapped and rival not in given:
            free = [each for each in map(table.find, (name, *others)) if each and each not in found.values()]
            if len(free) == 1 or table.find(name) in free:
                found[name] = free[0]
    return {name: each for name, each in found.items() if not (name in PER_GROUP and has_comparisons(found))}


def has_counts(found: Collection[str], prefix: str = "") -> bool:
    return f"{prefix}successes" in found and (f"{prefix}trials" in found or f"{prefix}failures" in found)


def has_comparisons(found: Collection[str]) -> bool:
    return all(has_counts(found, f"{role}_") for role in GROUPS)


def of_counts(found: Found) -> Found:
    """Those that hold successes, trials or failures."""
    return {name: column for name, column in found.items() if name.endswith(COUNTS)}


def words(column: Column) -> list[str]:
    """The words of its header."""
    return re.findall(r"[^\W_]+", plain(re.sub(r"(?<=[a-z])(?=[A-Z])", " ", column.header)))
