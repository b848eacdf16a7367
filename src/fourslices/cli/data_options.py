"""The options that say how to read a table, and asking for them at a terminal."""

import os
import re
import shlex
import subprocess
import sys
from collections.abc import Iterable
from typing import Any

import click

from fourslices.cli.output import tell
from fourslices.errors import InputError, bad, option
from fourslices.study.limits import Options
from fourslices.study.spec import Study

ONE_COMPARISON = {
    "data": (
        "FILE",
        "Take the counts from a text, spreadsheet, JSON, Stata, SPSS, SAS or Parquet file; - is standard input.",
    ),
    "group_column": ("HEADER", "The column of --data that names the groups, or none for one proportion."),
    "outcome_column": ("HEADER", "The column of --data that holds the outcomes."),
    "count_column": ("HEADER", "The column of --data that holds frequencies, or none."),
    "id_column": ("HEADER", "Count each of this column's subjects once, or every row with none."),
    "look_column": ("HEADER", "A look for each of this column's values, such as dates."),
    "success": ("VALUE", "The outcome in --data that counts as a success, or several with commas."),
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


def filters(given: Options) -> tuple[dict[str, str], dict[str, str]]:
    """--columns and --where, as mappings."""
    columns = [part for text in given.get("columns", []) for part in re.split(r",(?=[\w |]+=)", text)]
    return _pairs("--columns", columns, "NAME=HEADER"), _pairs("--where", given.get("where", []), "COLUMN=VALUE")


def _pairs(name: str, texts: Iterable[str], form: str) -> dict[str, str]:
    found = {}
    for text in texts:
        key, sign, value = map(str.strip, text.partition("="))
        if not sign or not key or key in found:
            raise bad(name, text, f"give {form}, with each name only once.")
        found[key] = value
    return found


def read(given: Options, study: Study | None) -> Study:
    """The counts of --data, laid over the study. At a terminal, whatever the file needs is asked for."""
    from fourslices.data.asking import UnsettledError
    from fourslices.data.counting import read_data

    how = {key: given[key] for key in (*OPTIONS, "treatment_label", "control_label", "label") if key in given}
    how["columns"], how["where"] = filters(given)
    quoted = subprocess.list2cmdline if os.name == "nt" else shlex.join
    command, answers, told = f"fourslices {quoted(sys.argv[1:])}", list[str](), list[str]()
    while True:
        try:
            study = read_data(**how, study=study)
            break
        except UnsettledError as error:
            if how["data"] == "-" or not (sys.stdin and sys.stdin.isatty() and sys.stderr.isatty()):
                raise InputError(error.message(f"{command} ", " ")) from None
            # Each answer may bring a reason for the next question.
            for paragraph in error.shown.split("\n\n"):
                if paragraph not in told:
                    told.append(paragraph)
                    tell(f"\n{paragraph}")
            name, value = _answer(*next(iter(error.needed.items())))
            how[name] = how[name] | value if name in REPEATED else value
            answers.append(option(name, value))
    if answers:
        tell(f"\nNext time, run:\n\n  {command} {' '.join(answers)}\n")
    return study


def _answer(name: str, choices: list[str]) -> tuple[str, Any]:
    """Ask for one option."""
    from fourslices.data.asking import OPTIONS as ASKED

    if name == "columns":
        successes = _pick("The column of successes", choices)
        wholes = [f"{key}={header}" for key in ("trials", "failures") for header in choices if header != successes]
        key, _, header = _pick("The column of trials, or of failures", wholes).partition("=")
        return name, {"successes": successes, key: header}
    return name, _pick(ASKED[name][1], choices, several=name in ("success", "missing"))


def _pick(question: str, choices: list[str], *, several: bool = False) -> str:
    """One of a numbered list, or several with commas between them."""
    if not choices:
        raise InputError(f"{question} cannot be told. Type the counts, with --treatment S/N and --control S/N.")
    number = click.IntRange(1, len(choices))

    def chosen(typed: str) -> str:
        return ",".join(choices[number(each) - 1] for each in (typed.split(",") if several else [typed]))

    tell(f"\n{question}:" + "".join(f"\n  {at}. {choice}" for at, choice in enumerate(choices, 1)))
    return str(click.prompt("Number", value_proc=chosen, err=True))
