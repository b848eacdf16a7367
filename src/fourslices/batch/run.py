"""Write a batch: a workbook for each comparison, then the index."""

import re
import zipfile
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from html import unescape
from pathlib import Path
from urllib.parse import unquote

from fourslices.batch.index import MAX_LINKS, index_book
from fourslices.batch.summarise import LOT, Row, results_of, row_of, summarise
from fourslices.data.batch_rows import Comparison
from fourslices.data.comparisons import Batch
from fourslices.errors import InputError
from fourslices.files.writing import SPREADSHEETS, check_replaceable, distinct_stems, identity, is_lock
from fourslices.model.solve import solve
from fourslices.output.theme import Theme
from fourslices.output.workbook.write import write_workbook
from fourslices.output.workbook.writer.package import is_untouched, write_book
from fourslices.workers import Progress, in_parallel, quietly

WORKBOOKS_AT_ONCE = 20


@dataclass(frozen=True)
class Written:
    rows: list[Row]
    removed: list[str]
    """The workbooks of an earlier run that this one does not make."""
    strays: list[str]
    """Other workbooks in the folder, which may hold someone's work."""


def write_batch(
    batch: Batch,
    folder: Path,
    theme: Theme,
    *,
    summary_only: bool = False,
    jobs: int | None = None,
    force: bool = False,
    progress: Progress = quietly,
) -> Written:
    comparisons, index = batch.comparisons, folder / "index.xlsx"
    check_replaceable(index, force=force, untouched=is_untouched)
    if summary_only:
        results = in_parallel(summarise, comparisons, LOT, jobs)
    elif len(comparisons) > MAX_LINKS:
        raise InputError(
            f"the table has {len(comparisons):,} rows, and an index links at most "
            f"{MAX_LINKS:,} workbooks. Use --summary-only."
        )
    else:
        paths = [folder / f"{stem}.xlsx" for stem in distinct_stems((each.name for each in comparisons), [index.stem])]
        results = in_parallel(
            partial(_write, theme, force), list(zip(comparisons, paths, strict=True)), WORKBOOKS_AT_ONCE, jobs
        )
    rows = list(progress(results, len(comparisons), "Comparing"))
    earlier = _linked_from(index)
    write_book(index_book(rows, batch.note), index, theme, force=force)
    written = Written(rows, [], [])
    # On Windows and macOS, a file that is written again may keep the old spelling of its name.
    current = {identity(index), *(identity(folder / row["file"]) for row in rows if "file" in row)}
    for path in sorted(folder.iterdir()):
        is_workbook = path.suffix.lower() in SPREADSHEETS and path.is_file() and not is_lock(path)
        if is_workbook and identity(path) not in current:
            (written.removed if path.name in earlier and _removed(path) else written.strays).append(path.name)
    return written


def _linked_from(index: Path) -> set[str]:
    try:
        with zipfile.ZipFile(index) as archive:
            links = archive.read("xl/worksheets/_rels/sheet1.xml.rels").decode()
    except (OSError, KeyError, ValueError, zipfile.BadZipFile):
        return set()
    return {unquote(unescape(target)) for target in re.findall(r'Target="([^"]+)"', links)}


def _removed(path: Path) -> bool:
    try:
        check_replaceable(path, force=False, untouched=is_untouched)
        path.unlink()
    except (InputError, OSError):
        return False
    return True


def _write(theme: Theme, force: bool, lot: Sequence[tuple[Comparison, Path]]) -> list[Row]:
    rows = []
    for comparison, path in lot:
        try:
            solution = solve(comparison.study())
            write_workbook(solution, path, theme, force=force)
            rows.append(row_of(comparison, next(results_of(solution.model, solution.values))) | {"file": path.name})
        except InputError as error:
            rows.append(row_of(comparison, {"error": str(error)}))
    return rows
