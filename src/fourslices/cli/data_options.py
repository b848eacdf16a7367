"""The options that say how to read a table."""

import re
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from fourslices.data.reading import Reading
    from fourslices.study.spec import Study

ONE_COMPARISON = {
    "data": ("FILE", "Take the counts from a text, xlsx, xls or ods file, or from standard input with -."),
    "group_column": ("HEADER", "The column of --data that names the groups, or none for one proportion."),
    "outcome_column": ("HEADER", "The column of --data that holds the outcomes."),
    "count_column": ("HEADER", "The column of --data that holds frequencies, or none."),
    "id_column": ("HEADER", "Count each of this column's subjects once, or every row with none."),
    "look_column": ("HEADER", "A look for each of this column's values, such as dates."),
    "success": ("VALUE", "The outcome in --data that counts as a success."),
    "missing": ("A,B", "Outcomes to leave out. With none, all but the success are failures."),
}
REPEATED = {
    "columns": ("NAME=HEADER,...", "Map a file's headers to our names."),
    "where": ("COLUMN=VALUE", "Keep only these rows of a file. May be repeated."),
}
FILE = {
    "rows": ("sum|last", "Add up a group's rows of counts, or take the last of running totals."),
    "sheet": ("NAME", "The sheet to read, of a workbook with several."),
    "encoding": ("NAME", "A text file's encoding, such as cp1251. The default is to detect it."),
}
OPTIONS = ONE_COMPARISON | REPEATED | FILE


def filters(given: Mapping[str, Any]) -> tuple[dict[str, str], dict[str, str]]:
    """--columns and --where, as mappings."""
    from fourslices.data.columns import pairs

    columns = [part for text in given.get("columns", []) for part in re.split(r",(?=[\w ]+=)", text)]
    return pairs("--columns", columns, "NAME=HEADER"), pairs("--where", given.get("where", []), "COLUMN=VALUE")


def read(given: Mapping[str, Any], study: "Study | None") -> "Study":
    """The counts of --data, laid over the study."""
    from fourslices.data.data import read_data

    how = {key: given[key] for key in (*OPTIONS, "treatment_label", "control_label", "label") if key in given}
    how["columns"], how["where"] = filters(given)
    return read_data(**how, study=study)


def for_batch(given: Mapping[str, Any]) -> "Reading":
    from fourslices.data.cells import plain
    from fourslices.data.reading import Reading

    columns, where = filters(given)
    mapped = {plain(name): header for name, header in columns.items()}
    return Reading(mapped, where, **{key: given.get(key) for key in FILE})  # type: ignore[arg-type]
