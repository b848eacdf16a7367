"""A class list, as a lecturer types it or a gradebook exports it."""

import re
import unicodedata
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import pairwise, takewhile
from pathlib import Path

from fourslices.data.table import Table, plain, read_table
from fourslices.errors import InputError, suggest
from fourslices.study.spec import writable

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
    if not len(table.rows) and {*map(plain, table.header)} & {*map(plain, known)}:
        raise InputError(f"{path} has no names: list one student on each line.")
    found = _under_headers(table, columns) if columns.keys() & {"name", "last"} else _bare_list(table)
    left_out = {line: person for line, person in found.items() if _is_no_student(person)}
    people = _distinct(path, {line: person for line, person in found.items() if line not in left_out})
    if not people:
        raise InputError(f"{path} has no names: list one student on each line.")
    if len(people) > MAX_STUDENTS:
        raise InputError(f"{path} has {len(people):,} names, and the limit is {MAX_STUDENTS:,}. Split the class.")
    used = ", ".join(f"{key} from {table.header[at]!r}" for key, at in columns.items()) or "a bare list"
    note = f"Read {len(people):,} on the roster {table.about}: {used}."
    if left_out:
        note += f" Left out as no student: {', '.join(repr(person.name) for person in left_out.values())}."
    return Roster(people, note)


def _columns(table: Table, mapped: Mapping[str, str]) -> dict[str, int]:
    columns = {}
    for key, header in mapped.items():
        if plain(key) not in COLUMNS:
            raise InputError(f"--columns has the unknown name {key!r} for a roster: {suggest(key, COLUMNS)}")
        columns[plain(key)] = table.need(header, f"--columns {key}=")
    chosen = set(columns)
    if "name" not in chosen and table.find("github_username") is not None:
        # GitHub Classroom's `name` is whatever the student's account says, and is often empty.
        # Its identifiers are the lecturer's own: names, or else IDs.
        for header in ("identifier", "roster_identifier"):
            if (at := table.find(header)) is not None:
                if any(" " in each for each in table.column(at)):
                    return {"name": at} | columns
                account = table.find("name")
                return {"name": at if account is None else account, "id": at} | columns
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
    texts = {key: list(table.column(at)) for key, at in columns.items()}
    people: dict[int, Person] = {}
    for position, line in enumerate(table.rows):
        row = {key: _tidy(column[position]) for key, column in texts.items()}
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
    """With no header. A name typed as "Curie, Marie" arrives as two cells."""
    used = [at for at, header in enumerate(table.header) if header or any(table.column(at))]
    top = list(enumerate([*table.above, table.header], table.line - len(table.above)))
    lines = dict(sorted(takewhile(lambda numbered: any(numbered[1]), reversed(top))))
    lines |= {line: cells for line, *cells in zip(table.rows, *map(table.column, used), strict=True)}
    names = {line: _tidy(", ".join(filter(None, map(str.strip, cells)))) for line, cells in lines.items()}
    has_details = any(re.search(r"[\d@]", name) for name in names.values())
    is_header = any(re.search(r"(?<![a-z])(names?|e-?mail|id)(?![a-z])", plain(header)) for header in table.header)
    if len(used) > 2 or is_header or (len(used) == 2 and has_details):
        raise InputError(
            f"{table.name} has the columns {table.headers}. Say which holds the names, with --columns name=HEADER "
            "or --columns first=HEADER,last=HEADER."
        )
    gaps = [after - before > 1 for before, after in pairwise(list(names)[:3])]
    if gaps in ([True], [True, False]):
        raise InputError(
            f"{table.name} starts with {names[min(names)]!r}, which may be a title. "
            "Put the header 'name' above the names."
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
                f"on line {line}. Correct one, or name the column of IDs with --columns id=HEADER."
            )
        if first == line:
            kept.append(person)
    return kept
