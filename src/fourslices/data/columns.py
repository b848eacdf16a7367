"""Find a table's columns by our names for them, and tell what other headers say."""

import re
from collections.abc import Iterable, Mapping
from itertools import permutations

from fourslices.data.cells import plain
from fourslices.data.table import Table
from fourslices.errors import InputError, bad, option, suggest
from fourslices.study import spelling
from fourslices.study.spec import GROUPS

COUNTS = ("successes", "trials", "failures")
COMPARISON = tuple(f"{role}_{key}" for role in GROUPS for key in COUNTS)
PER_GROUP: dict[str, tuple[str, ...]] = {
    "group": ("arm", "variant", "variation", "version", "treatment", "condition", "rx"),
    "successes": ("events", "conversions"),
    "trials": ("total", "totals", "n", "sample_size", "visitors", "users", "participants", "patients"),
    "failures": (),
}
"""The other headers that each name goes by."""

SIZES = {"freq", "frequency", "count", "counts", "n", "num", "number", "total", "size"}
SIZES |= {"people", "patients", "participants", "subjects", "cases", "users", "visitors", "sessions"}
_SUBJECT = re.compile(
    r"(subject|subj|patient|pat|pt|participant|person|respondent|student|record|case|user|visitor|customer|client"
    r"|member|account|cookie|anonymous|distinct|user_?pseudo)(_?(id|identifier|no|nr|num|number|code|key))?"
    r"|id|identifier|(p|u|uu|gu|usubj)id|mrn|e_?mail|study_?id"
)
_TIME = re.compile(r"(.+_)?(date|day|week|month|year|hour|time|timestamp|datetime|period|look)|.+_at")
_MEASURE = re.compile(
    r"(.+_)?(age|bmi|height|weight|score|income|revenue|price|amount)(_(years|yrs|kg|cm|group|band))?"
)
_SETTING = re.compile(
    r"(sex|gender|site|cent(re|er)|clinic|hospital|ward|school|class|store|country|region|state|city|device|browser|os"
    r"|platform|channel|source|segment|stratum|campaign|experiment|test|trial|study|cohort|batch|ethnicity|race"
    r"|weekday|name|notes?|comments?|remarks?)(_?(id|no|code|name|type))?"
)


def pairs(option: str, texts: Iterable[str], form: str) -> dict[str, str]:
    """NAME=VALUE options, as typed."""
    found = {}
    for text in texts:
        name, sign, value = text.partition("=")
        if not sign or not name.strip():
            raise bad(option, text, f"give {form}.")
        if name.strip() in found:
            raise bad(option, text, f"{name.strip()} is already given. Give it once.")
        found[name.strip()] = value.strip()
    return found


def known_headers(names: Mapping[str, tuple[str, ...]], *more: Iterable[str]) -> list[str]:
    return [header for headers in (names, *names.values(), *more) for header in headers]


def locate(table: Table, names: Mapping[str, tuple[str, ...]], mapped: Mapping[str, str]) -> dict[str, int]:
    """`names` gives the other headers that each name goes by; `mapped` is what the user said, and comes first."""
    found = {}
    for name, header in mapped.items():
        if name not in names:
            raise InputError(f"--columns has an unknown name {name!r}: {suggest(name, names)} The form is NAME=HEADER.")
        if header.lower() != "none":
            found[name] = table.need(header, f"the option for the {name} column")
    if len(set(found.values())) < len(found):
        raise InputError("one header is given for two things. Give each its own column.")
    for name, others in names.items():
        rival = name.replace("trials", "failures") if "trials" in name else name.replace("failures", "trials")
        if name not in mapped and rival not in found.keys() & mapped.keys():
            free = [
                at for header in (name, *others) if (at := table.find(header)) is not None and at not in found.values()
            ]
            if len(free) == 1 or (free and table.find(name) == free[0]):
                found[name] = free[0]
    return found


def has_counts(found: Mapping[str, int], prefix: str = "") -> bool:
    return f"{prefix}successes" in found and (f"{prefix}trials" in found or f"{prefix}failures" in found)


def words(header: str) -> list[str]:
    return re.findall(r"[^\W_]+", plain(re.sub(r"(?<=[a-z])(?=[A-Z])", " ", header)))


def names_subjects(header: str) -> bool:
    return bool(_SUBJECT.fullmatch("_".join(words(header))))


def names_ids(header: str) -> bool:
    """Of subjects or of anything else but a setting, such as a site."""
    return names_subjects(header) or (words(header)[-1:] == ["id"] and not names_a_setting(header))


def names_a_size(header: str) -> bool:
    said = words(header)
    return (len(said) == 1 and said[0] in SIZES) or said[:2] == ["count", "of"]


def names_a_time(header: str) -> bool:
    return bool(_TIME.fullmatch("_".join(words(header))))


def names_a_measure(header: str) -> bool:
    return bool(_MEASURE.fullmatch("_".join(words(header))))


def names_a_setting(header: str) -> bool:
    return bool(_SETTING.fullmatch("_".join(words(header))))


def is_ordinary(header: str) -> bool:
    """Whether this is the kind of column that describes a subject, and so is neither an outcome nor a frequency."""
    return names_ids(header) or names_a_time(header) or names_a_measure(header) or names_a_setting(header)


def other_shapes(table: Table) -> str:
    """Advice for a table that is already counted."""
    rows = [row for row in table.sample.values() if sum(map(bool, row)) > 1]
    numbers = {
        table.header[at]: [int(row[at]) for row in rows]
        for at in range(min(len(table.header), 30))
        if table.header[at]
        and not is_ordinary(table.header[at])
        and all(re.fullmatch("[0-9]{1,12}", row[at]) for row in rows)
    }
    sizes = [header for header in numbers if names_a_size(header)]
    choices = [
        option("columns", {"successes": part, "trials": whole})
        for part, whole in permutations(numbers, 2)
        if (whole in sizes or not sizes) and part not in sizes
        if all(map(int.__le__, numbers[part], numbers[whole])) and min(numbers[whole], default=0) > 1
    ]
    mapping = " or ".join(choices[:3]) or option("columns", {"successes": "HEADER", "trials": "HEADER"})
    advice = f"If a row counts a group, give {mapping} (failures may replace trials)."
    if len(rows) <= 4:
        advice += " If this is a two-by-two table, name the success with --success VALUE."
    if any(map(spelling.readings, table.header)):
        advice = f"If line {table.line} is data, first put a header above it. {advice}"
    return advice
