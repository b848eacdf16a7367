"""Take back the totals that a lecturer typed into the mark sheet."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from fourslices.classroom.marks import SETTLED, Mark
from fourslices.data.table import read_table
from fourslices.errors import InputError, bad
from fourslices.study import spelling

_HEADERS = ("Student", "Total", "Status", "Work")


def settled_in(path: Path, marks: Sequence[Mark]) -> tuple[dict[str, float], list[str]]:
    """The typed totals by each mark's `work`, and the students whose rows are out of date."""
    if path.suffix.lower() != ".csv":
        raise bad("--settled", str(path), "give a CSV file. Write one with -o marks.csv, and type your totals into it.")
    table = read_table(path, _HEADERS)
    columns = [table.stored(at) for header in _HEADERS if (at := table.find(header)) is not None]
    if len(columns) < len(_HEADERS):
        raise InputError(f"--settled {path} needs the columns {', '.join(_HEADERS)}: use a copy of mark's CSV file.")
    current, totals, stale = {mark.work: mark for mark in marks}, {}, []
    for student, typed, status, work in zip(*columns, strict=True):
        if not typed:
            continue
        if (mark := current.get(work)) is None:
            stale.append(student)
            continue
        readings = [each for each in {*spelling.readings(typed).values()} if 0 <= each <= mark.out_of]
        if len(readings) != 1 or "%" in typed:
            raise bad(f"the Total of {student} in {path}", typed, f"give a number from 0 to {mark.out_of}.")
        total = int(readings[0]) if readings[0].is_integer() else readings[0]
        marker = replace(mark, settled=None)
        if status == SETTLED or marker.to_check or total != marker.total:
            totals[work] = total
    return totals, stale
