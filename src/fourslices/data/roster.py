"""A class list, as a lecturer types it or a gradebook exports it."""

import re
import unicodedata
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from fourslices.data.cells import plain
from fourslices.data.columns import given_columns
from fourslices.data.formats import read_table
from fourslices.data.table import Table
from fourslices.errors import InputError, option
from fourslices.study.limits import writable

MAX_STUDENTS = 2_000
COLUMNS = {
    "name": "full name, student name, name, student, names, students, student names, nom, naam, nombre, nome",
    "first": "first name, firstname, given name, given names, first, forename, vorname, prénom, voornaam",
    "last": "last name, lastname, surname, family name, last, nachname, nom de famille, achternaam, apellidos, "
    "apellido(s), cognome",
    "id": "student id, id, id number, student number, student no, sis user id, matrikelnummer, username, user id",
    "email": "email, email address, e-mail, e-mail address, mail, e-mail-adresse, adresse de courriel",
}
"""The headers that each column goes by, the best first."""
_NOT_STUDENTS = re.compile(
    r"points possible|student, test|test student|.*_?preview ?user|(class|overall|group) average", re.IGNORECASE
)
_CLASSROOM_ROWS = ("date", "points", "due date", "max points")
"""Google Classroom describes each assignment in rows under the header."""


@dataclass(frozen=True)
class Person:
    name: str
    id: str = ""
    email: str = ""


@dataclass(frozen=True)
class Roster:
    people: list[Person]
    note: str
    """What was read, and what was left out."""


def read_roster(
    path: Path, mapped: Mapping[str, str] | None = None, *, sheet: str | None = None, encoding: str | None = None
) -> Roster:
    """`mapped` gives the headers of any of name, first, last, id and email."""
    mapped = mapped or {}
    known = [*mapped.values(), "identifier", *", ".join(COLUMNS.values()).split(", ")]
    table = read_table(path, known, sheet=sheet, encoding=encoding)
    columns = _columns(table, mapped)
    is_bare = not (
        columns.keys() & {"name", "last"} or (table.rows.empty and {*map(plain, table.header)} & {*map(plain, known)})
    )
    found = _bare_list(table) if is_bare else _under_headers(table, columns)
    left_out = {line: person for line, person in found.items() if _is_no_student(person)}
    people = _distinct(path, {line: person for line, person in found.items() if line not in left_out})
    if not 0 < len(people) <= MAX_STUDENTS:
        raise InputError(f"{path} has {len(people):,} names: list 1 to {MAX_STUDENTS:,}, one on each line.")
    used = ", ".join(f"{key} from {table.header[at]!r}" for key, at in columns.items()) or "a bare list"
    note = f"Read {len(people):,} on the roster {table.about}: {used}."
    if left_out:
        note += f" Left out as no student: {', '.join(repr(person.name) for person in left_out.values())}."
    return Roster(people, note)


def _columns(table: Table, mapped: Mapping[str, str]) -> dict[str, int]:
    """The columns that the user names, and for the others the first filled one with a known header."""
    columns = given_columns(table, {plain(key): header for key, header in mapped.items()}, COLUMNS)
    chosen = set(columns)
    # GitHub Classroom's `name` is whatever the student's account says. Its identifiers are names, or else IDs.
    for at in {table.find("identifier"), table.find("roster_identifier")} if "name" not in chosen else ():
        if at is not None and table.find("github_username") is not None:
            are_names = " " in "".join(table.values(at))
            return ({"name": at} if are_names else {"name": table.find("name") or at, "id": at}) | columns
    for key, headers in COLUMNS.items():
        if key in chosen or ("name" in chosen and key in ("first", "last")):
            continue
        places = (table.find(header) for header in headers.split(", "))
        filled = (at for at in places if at is not None and at not in columns.values() and any(table.column(at)))
        if (at := next(filled, None)) is not None:
            columns[key] = at
    if "email" not in columns and (at := table.find("SIS Login ID")) is not None and "@" in "".join(table.column(at)):
        columns["email"] = at
    if "name" in columns and columns.keys() & {"first", "last"}:
        whole = columns.pop("name")
        for key, other in (("first", "last"), ("last", "first")):
            if key not in columns:
                # Beside a surname, `name` is the first name, unless it holds the surname already.
                pairs = zip(table.column(whole), table.column(columns[other]), strict=True)
                columns["name" if all(part in name for name, part in pairs) else key] = whole
                break
    if "name" in columns or ("first" in columns and "last" not in columns):
        name = columns.get("name", columns.get("first", 0))
        return {"name": name} | {key: at for key, at in columns.items() if key in ("id", "email")}
    return columns


def _under_headers(table: Table, columns: Mapping[str, int]) -> dict[int, Person]:
    people: dict[int, Person] = {}
    for line, *cells in zip(table.rows, *map(table.column, columns.values()), strict=True):
        row = dict(zip(columns, map(_tidy, cells), strict=True))
        name = " ".join(filter(None, (row.get(key) for key in ("name", "first", "last"))))
        if not name and table.find("github_username") is not None:
            name = row.get("id", "")
        # A program that took the IDs for numbers may have given them a decimal.
        person = Person(name, re.sub(r"^(\d+)\.0$", r"\1", row.get("id", "")), row.get("email", ""))
        has_details = person.id or "@" in person.email
        describes_assignments = not (people or has_details) and name.casefold() in ("", *_CLASSROOM_ROWS)
        if not describes_assignments:
            people[line] = person
    return people


def _bare_list(table: Table) -> dict[int, Person]:
    """Names with no header. One that is typed as "Curie, Marie" arrives as two cells."""
    rows = {line: [text for text in cells if text] for line, cells in table.source.head.items()}
    rows |= {
        line: [*filter(None, cells)] for line, *cells in zip(table.rows, *map(table.column, table.places), strict=True)
    }
    names = {line: _tidy(", ".join(cells)) for line, cells in rows.items()}
    most_cells = 1 if re.search(r"[\d@]", "".join(names.values())) else 2
    is_header = re.search(r"(?<![a-z])(names?|e-?mail|id)(?![a-z])", plain(" ".join(table.header)))
    if is_header or max(map(len, rows.values())) > most_cells:
        raise InputError(
            f"{table.name} has the columns {table.headers}. Say which holds the names, with "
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


def _is_no_student(person: Person) -> bool:
    """Gradebooks add a row of points, and an account for the lecturer to try the course with."""
    return bool(_NOT_STUDENTS.fullmatch(person.name)) or person.id.endswith("_previewuser")


def _distinct(path: Path, people: Mapping[int, Person]) -> list[Person]:
    """A student in two sections is listed twice, under one ID."""
    kept: list[Person] = []
    first_with_id: dict[str, int] = {}
    for line, person in people.items():
        if not any(map(str.isalnum, person.name)):
            raise InputError(f"{path}, line {line}, has no name. Fill it in, or remove the line.")
        for what, text in (("name", person.name), ("ID", person.id), ("email", person.email)):
            writable(f"the {what} on line {line} of {path}", text, 100)
        first = first_with_id.setdefault(person.id, line) if person.id else line
        if people[first].name != person.name:
            raise InputError(
                f"{path} gives the ID {person.id!r} to {people[first].name!r} on line {first} and to {person.name!r} "
                f"on line {line}. Correct one, or name the column of IDs with {option('columns', {'id': 'HEADER'})}."
            )
        if first == line:
            kept.append(person)
    return kept
