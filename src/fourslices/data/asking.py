"""Where a table can be read in more than one way: show it, and ask for everything at once."""

from collections.abc import Iterable
from typing import Any

from fourslices.data.columns import COUNTS, Found
from fourslices.data.reading import Reading
from fourslices.data.table import FEW, Column, Table
from fourslices.errors import InputError, listed, option
from fourslices.study.group import GROUPS

Choices = dict[str, list[str]]
"""The choices for each of some options."""

COUNT_COLUMNS = {"successes": "NAME", "trials|failures": "NAME"}
BATCH_COUNT_COLUMNS = {f"{role}_{key}": "HEADER" for role in GROUPS for key in COUNTS[:2]}
FILTER = {"HEADER": "VALUE"}
_MOST_SHOWN = 100
OPTIONS: dict[str, tuple[Any, str]] = {
    "sheet": ("NAME", "The sheet to read"),
    "group_column": ("HEADER", "The column that names the groups (none, with no labels, for one proportion)"),
    "treatment_label": ("NAME", "The group that is the treatment (leave it out to compare all of three to ten)"),
    "control_label": ("NAME", "The group that is the control"),
    "outcome_column": ("HEADER", "The column with each subject's outcome (none if the rows hold counts: see below)"),
    "success": ("VALUE", "The outcome to count as a success (or several, with commas)"),
    "missing": (
        "VALUE",
        "Outcomes to leave out, if there are more than two (NA for only blanks; none to count all as failures)",
    ),
    "count_column": ("HEADER", "The column that says how many subjects a row stands for, or none if each row is one"),
    "id_column": (
        "HEADER",
        "The column of subjects who have several rows, to count each once, as a success if any of its rows is one "
        "(none counts every row)",
    ),
    "columns": (
        COUNT_COLUMNS,
        "What holds the number of successes; then trials=NAME for the number that includes them, or failures=NAME for "
        "the rest. If one is only a percentage, or is written inside a header, type the counts instead",
    ),
    "rows": (
        "sum|last",
        "If counts are split, as by day or site: sum if no subject is in two, last for running totals",
    ),
    "where": (FILTER, "Keep only these rows, if the others are of another measure, visit or experiment"),
}
"""What can be asked for, in order, with each option's placeholder and meaning."""


class UnsettledError(InputError):
    """A file needs options before it can be read. The command line puts the questions to whoever is at a terminal."""

    def __init__(self, shown: str, needed: Choices, optional: Choices) -> None:
        """Only some answers to the `needed` options will call for the `optional` ones."""
        self.shown = shown
        self.needed = {name: needed[name] for name in OPTIONS if name in needed}
        self.optional = {name: choices for name, choices in optional.items() if name not in needed}
        super().__init__(self.message("read_data(..., ", ", ", ")"))

    def __reduce__(self) -> Any:
        return InputError, self.args

    def message(self, before: str, between: str, after: str = "") -> str:
        """The whole refusal, with one command in which the options stand amid these texts."""
        needed, optional = (
            "".join(
                f"\n  {option(name)}: {OPTIONS[name][1]}."
                + f"\n      Choices: {listed(choices, _MOST_SHOWN)}" * bool(choices)
                for name, choices in each.items()
            )
            for each in (self.needed, self.optional)
        )
        options = between.join(option(name, OPTIONS[name][0]) for name in self.needed)
        return (
            f"{self.shown}\n\nSay how to read it, by filling in this:\n\n  {before}{options}{after}\n{needed}\n\n"
            + (optional and f"Add any of these that apply:{optional}\n\n")
            + "Other ways in:\n"
            f"  For rows of counts, give the groups' options and {option('columns', COUNT_COLUMNS)}.\n"
            "      The names are headers, or the names of rows if the counts are named down a column.\n"
            f"      If a group has several rows, add {option('rows', 'sum')} where they count different subjects, "
            f"and else {option('where', FILTER)}.\n"
            "  For both groups' counts side by side in a row, give no group column, and\n"
            f"      {option('columns', BATCH_COUNT_COLUMNS)}\n"
            f"      Failures may replace trials. Add {option('rows', 'sum')} if the rows are days or parts of one "
            f"study, or {option('where', FILTER)} to pick one.\n"
            "      Only if each row is a study of its own, fourslices batch with those columns answers each.\n"
            "  For any other layout, such as percentages or a sheet for each group, type the counts, with no file:\n"
            f"      {option('treatment', 'S/N')}{between}{option('control', 'S/N')}"
        )


class Interview:
    """A table, what the user has said of it (`how`), the columns that are `found`, and what is still to be asked.

    Each step of reading notes its questions and goes on as far as it can, so that one `error` holds them all.
    """

    def __init__(self, table: Table, how: Reading, found: Found) -> None:
        self.table, self.how, self.found = table, how, found
        self.needed: Choices = {}
        self.optional: Choices = {}
        self._reasons: list[str] = []

    @property
    def others(self) -> list[Column]:
        """The columns that hold something, and have no use yet."""
        used = {*self.found.values(), *map(self.table.find, self.how.where)}
        return [each for each in self.table.columns if each not in used and each.seen]

    def ask(self, name: str, choices: Iterable[Column | str] = (), why: str = "", *, optional: bool = False) -> None:
        """Note an option to ask for."""
        asked = (self.optional if optional else self.needed).setdefault(name, [])
        asked += [getattr(each, "name", str(each)) for each in choices]
        self._reasons += [why] * bool(why)

    def settle(self) -> None:
        """Go on only if there is nothing to ask."""
        if self.needed:
            raise self.error()

    def error(self) -> UnsettledError:
        if taken := [f"{name} from {column}" for name, column in self.found.items()]:
            self._reasons.append(f"Unless you say otherwise, it takes the {', the '.join(taken)}.")
        return UnsettledError("\n\n".join([overview(self.table), *self._reasons]), self.needed, self.optional)


def overview(table: Table) -> str:
    """A whole table's columns, with the values and their counts for those that have few. It is read afresh."""
    shown = table.columns[:_MOST_SHOWN]
    table.load([each for each in shown if each.has_few])
    lines = [f"{table.name} is not read until you say how. Its {len(table.rows):,} rows have these columns:\n"]
    width = min(max(len(each.name) for each in shown), 30)
    for column in shown:
        held = f"many values, such as {listed(value[:30] for value in column.seen[:3])}"
        if column.has_few and len(column.values) <= 2 * FEW:
            counts = column.cells.value_counts()[column.values]
            held = ", ".join(f"{value[:60]!r}" + f" ({n:,})" * int(counts.max() > 1) for value, n in counts.items())
        lines.append(f"  {column.name:{width}}  {held}")
    return "\n".join(lines)
