"""The headers that are recognised, and finding a table's columns by our names for them."""

import re
from collections.abc import Collection, Iterable, Mapping

from fourslices.data.cells import is_whole, plain
from fourslices.data.table import Table
from fourslices.errors import InputError, option, suggest
from fourslices.study.group import GROUPS

Headers = Mapping[str, tuple[str, ...]]
"""Our names for columns, each with the other headers that it goes by."""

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
PER_COMPARISON: Headers = dict.fromkeys(COMPARISON, ())
KNOWN = {
    header for names in (PER_GROUP, PER_SUBJECT, PER_COMPARISON) for name in names for header in (name, *names[name])
}


def given_columns(table: Table, mapped: Mapping[str, str], names: Collection[str]) -> dict[str, int]:
    """The columns that the user has named."""
    for name in mapped.keys() - set(names):
        raise InputError(f"{option('columns')} has an unknown name {name!r}: {suggest(name, names)}")
    found = {
        name: table.need(header, f"the option for the {name} column")
        for name, header in mapped.items()
        if header.lower() != "none"
    }
    if len(set(found.values())) < len(found):
        raise InputError("one header is given for two things. Give each its own column.")
    return found


def locate(table: Table, names: Headers, mapped: Collection[str], given: Mapping[str, int]) -> dict[str, int]:
    """The given columns, and for each name that is not `mapped`, its own header or else its only other one."""
    found = dict(given)
    for name, others in names.items():
        # A user who names the trials has no use for a column that is headed failures, and the other way round.
        rival = name.replace("trials", "failures") if "trials" in name else name.replace("failures", "trials")
        if name not in mapped and rival not in given:
            free = [at for at in map(table.find, (name, *others)) if at is not None and at not in found.values()]
            if len(free) == 1 or table.find(name) in free:
                found[name] = free[0]
    return found


def has_counts(found: Collection[str], prefix: str = "") -> bool:
    return f"{prefix}successes" in found and (f"{prefix}trials" in found or f"{prefix}failures" in found)


def has_comparisons(found: Collection[str]) -> bool:
    return all(has_counts(found, f"{role}_") for role in GROUPS)


def words(header: str) -> list[str]:
    return re.findall(r"[^\W_]+", plain(re.sub(r"(?<=[a-z])(?=[A-Z])", " ", header)))


def whole_columns(table: Table, among: Iterable[int]) -> list[int]:
    """Those whose first rows hold only whole numbers."""
    return [at for at in among if table.sampled[at] and all(map(is_whole, table.sampled[at]))]
