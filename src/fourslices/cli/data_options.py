"""The options that say how to read a table."""

import re
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from fourslices.study.spec import Study

ONE_COMPARISON = {
    "data": ("FILE", "Take the counts from a csv, tsv, txt, xlsx, xls or ods file."),
    "group_column": ("HEADER", "The column of --data that names the groups."),
    "outcome_column": ("HEADER", "The column of --data that holds the outcomes."),
    "count_column": ("HEADER", "The column of --data that holds frequencies."),
    "success": ("VALUE", "The outcome in --data that counts as a success."),
}
REPEATED = {
    "columns": ("NAME=HEADER,...", "Map a file's headers to our names."),
    "where": ("COLUMN=VALUE", "Keep only these rows of a file. May be repeated."),
}
FILE = {
    "sheet": ("NAME", "The sheet to read, of a workbook with several."),
    "encoding": ("NAME", "A text file's encoding, such as cp1251. The default is to detect it."),
}
OPTIONS = ONE_COMPARISON | REPEATED | FILE


def filters(given: Mapping[str, Any]) -> tuple[dict[str, str], dict[str, str]]:
    """--columns and --where, as mappings."""
    from fourslices.sources.columns import pairs

    columns = [part for text in given.get("columns", []) for part in re.split(r",(?=[\w ]+=)", text)]
    return pairs("--columns", columns, "NAME=HEADER"), pairs("--where", given.get("where", []), "COLUMN=VALUE")


def read(given: Mapping[str, Any], study: "Study | None") -> "Study":
    """The counts of --data, laid over the study."""
    from fourslices.sources.data import read_data

    how = {key: given[key] for key in (*OPTIONS, "treatment_label", "control_label") if key in given}
    how["columns"], how["where"] = filters(given)
    return read_data(**how, study=study)
