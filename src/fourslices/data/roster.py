"""A class list, as a lecturer types it or a gradebook exports it."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from fourslices.data.cells import Chosen, plain
from fourslices.data.columns import Found, given_columns
from fourslices.data.formats import only_table, open_tables
from fourslices.data.table import Table
from fourslices.errors import InputError, listed, option
from fourslices.study.limits import writable

MAX_STUDENTS = 2_000
COLUMNS = {
    "name": "full name, student name, name, student, names, students, student names, nom, naam, nombre, nome, "
    "identifier, roster_identifier",
    "first": "first name, firstname, given name, given names, first, forename, vorname, prénom, voornaam",
    "last": "last name, lastname, surname, family name, last, nachname, nom de famille, achternaam, apellidos, "
    "apellido(s), cognome",
    "id": "student id, id, id number, student number, student no, sis user id, matrikelnummer, username, user id",
    "email": "email, email address, e-mail, e-mail address, mail, e-mail-adresse, adresse de courriel, sis login id",
}
"""The headers that each column goes by, the best first."""
_NAME_PARTS = ("first", "name", "last")
_NOT_STUDENTS = re.compile(
    r"points possible|date|points|student, test|test student|.*preview ?user|(class|overall|group) average|"
    r"due date|max points",
    re.IGNORECASE,
)
"""Gradebooks add rows about the assignments, and an account for the lecturer to try the course with."""


@dataclass(frozen=True)
class Person:
    name: str
    id: str = ""
    email: str = ""


class Roster(NamedTuple):
    people: list[Person]
    note: str
    """What was read, and what was left out."""


def read_roster(
    path: Path, mapped: Chosen | None = None, *, sheet: str | None = None, encoding: str | None = None
) -> Roster:
    """`mapped` gives the headers of any of name, first, last, id and email."""
    mapped = {plain(key): header for key, header in (mapped or {}).items()}
    known = [*mapped.values(), *", ".join(COLUMNS.values()).split(", ")]
    # In a list of names, a space separates nothing and no row is a note.
    with open_tables(path, known, sheet, encoding, spaces=False) as tables:
        table = only_table(tables)
        table.load(table.columns, notes=False)
    columns = _columns(table, mapped)
    found = _under_headers(table, columns) if columns.keys() & _NAME_PARTS else _bare_list(table)
    left_out = {line: person.name for line, person in found.items() if _NOT_STUDENTS.fullmatch(person.name)}
    people = _distinct(path, {line: person for line, person in found.items() if line not in left_out})
    if not 0 < len(people) <= MAX_STUDENTS:
        raise InputError(f"{path} has {len(people):,} names: list 1 to {MAX_STUDENTS:,}, one on each line.")
    used = ", ".join(f"{key} from {column}" for key, column in columns.items()) or "a bare list"
    note = f"Read {len(people):,} on the roster {table.name}: {used}."
    if left_out:
        note += f" Left out as no student: {listed(left_out.values(), MAX_STUDENTS)}."
    return Roster(people, note)


def _columns(table: Table, mapped: Chosen) -> Found:
    """The columns that the user names, and for the others the first filled one with a known header."""
    columns = given_columns(table, mapped, COLUMNS)
    for key, headers in COLUMNS.items():
        if key in _NAME_PARTS and "name" in mapped:
            continue
        for column in map(table.find, headers.split(", ")):
            if column and column not in columns.values() and column.seen:
                columns.setdefault(key, column)
    # Beside a first name or a surname, `name` is the other, unless it holds that one already.
    parts = columns.keys() & {"first", "last"}
    if len(parts) == 2:
        columns.pop("name", None)
    elif parts and "name" in columns:
        part = parts.pop()
        if all(map(str.__contains__, columns["name"].cells, columns[part].cells)):
            del columns[part]
    return columns


def _under_headers(table: Table, columns: Found) -> dict[int, Person]:
    """The person on each line."""
    people: dict[int, Person] = {}
    for line, first, *cells in table.lines([table.columns[0], *columns.values()]):
        row = defaultdict(str, zip(columns, map(_tidy, cells), strict=True))
        # Canvas has a row about the assignments that leaves the first column empty.
        if people or first or any(cells):
            # A program that took the IDs for numbers may have given them a decimal.
            number = re.sub(r"^(\d+)\.0$", r"\1", row["id"])
            email = row["email"] if "@" in row["email"] else ""
            people[line] = Person(_tidy(" ".join(row[key] for key in _NAME_PARTS)), number, email)
    return people


def _bare_list(table: Table) -> dict[int, Person]:
    """Names with no header. One that is typed as "Curie, Marie" arrives as two cells."""
    read = table.source.head | {line: cells for line, *cells in table.lines(table.columns)}
    rows = {line: [*filter(None, cells)] for line, cells in read.items()}
    names = {line: _tidy(", ".join(cells)) for line, cells in rows.items()}
    most_cells = 1 if re.search(r"[\d@]", "".join(names.values())) else 2
    is_header = re.search(r"(?<![a-z])(names?|students?|e-?mail|id)(?![a-z])", plain(" ".join(table.header)))
    if is_header or max(map(len, rows.values())) > most_cells:
        raise InputError(
            f"{table.name} has the columns {listed(table.columns, 30)}. Say which holds the names, with "
            f"{option('columns', {'name': 'HEADER'})} or {option('columns', {'first': 'HEADER', 'last': 'HEADER'})}."
        )
    first, *rest = names
    if rest and rest[0] > first + 1 and (not rest[1:] or rest[0] + 1 in rest):
        raise InputError(
            f"{table.name} starts with {names[first]!r}, which may be a title. Put 'name' above the names."
        )
    return {line: Person(name) for line, name in names.items()}


def _tidy(text: str) -> str:
    return " ".join(unicodedata.normalize("NFC", text).replace("\u200b", "").replace("\ufeff", "").split())


def _distinct(path: Path, people: Mapping[int, Person]) -> list[Person]:
    """The people, each once: a student in two sections is listed twice, under one ID."""
    first_lines: dict[str | int, int] = {}
    for line, person in people.items():
        if not any(map(str.isalnum, person.name)):
            raise InputError(
                f"{path}, line {line}, has no name. Fill it in, remove the line, "
                f"or take the names from another column with {option('columns', {'name': 'HEADER'})}."
            )
        for what, text in vars(person).items():
            writable(f"the {what} on line {line} of {path}", text, 100)
        first = first_lines.setdefault(person.id or line, line)
        if people[first].name != person.name:
            raise InputError(
                f"{path} gives the ID {person.id!r} to {people[first].name!r} on line {first} and to {person.name!r} "
                f"on line {line}. Correct one, or name the column of IDs with {option('columns', {'id': 'HEADER'})}."
            )
    return [people[line] for line in first_lines.values()]
