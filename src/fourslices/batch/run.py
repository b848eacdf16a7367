"""Write a batch: a workbook for each comparison, then the index."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

from fourslices.batch.index import MAX_LINKS, index_book
from fourslices.batch.summarise import LOT, Row, summarise
from fourslices.data.batch_rows import Comparison
from fourslices.data.comparisons import Batch
from fourslices.errors import InputError, option
from fourslices.files.writing import check_replaceable, distinct_stems, is_spreadsheet, stale
from fourslices.model.solve import Solution
from fourslices.output.theme import Theme
from fourslices.output.workbook.write import write_workbook
from fourslices.output.workbook.writer.package import is_untouched, write_book
from fourslices.progress import progress
from fourslices.workers import in_parallel

INDEX = "index.xlsx"
WORKBOOKS_AT_ONCE = 50


def write_batch(
    batch: Batch,
    folder: Path,
    theme: Theme,
    *,
    summary_only: bool,
    jobs: int | None,
    force: bool,
) -> list[Row]:
    """Write the files, and give a row of results for each comparison. One with a workbook names it as `file`."""
    comparisons, index = batch.comparisons, folder / INDEX
    check_replaceable(index, force=force, untouched=is_untouched)
    if summary_only:
        results = in_parallel(summarise, comparisons, LOT, jobs)
    elif len(comparisons) > MAX_LINKS:
        raise InputError(
            f"the table has {len(comparisons):,} rows, and an index links at most "
            f"{MAX_LINKS:,} workbooks. Use {option('summary_only', True)}."
        )
    else:
        paths = [folder / f"{stem}.xlsx" for stem in distinct_stems((each.name for each in comparisons), [index.stem])]
        results = in_parallel(
            partial(_write, theme, force), list(zip(comparisons, paths, strict=True)), WORKBOOKS_AT_ONCE, jobs
        )
    rows = list(progress(results, len(comparisons), "Comparing"))
    write_book(index_book(rows, batch.note), index, theme, force=force)
    return rows


def stale_in(folder: Path, rows: Sequence[Row]) -> list[str]:
    """Name the workbooks in the folder that are not of the batch with these rows."""
    workbooks = filter(is_spreadsheet, folder.iterdir())
    return stale(workbooks, [folder / INDEX, *(folder / row["file"] for row in rows if "file" in row)])


def _write(theme: Theme, force: bool, lot: Sequence[tuple[Comparison, Path]]) -> list[Row]:
    comparisons, paths = zip(*lot, strict=True)

    def write(at: int, solution: Solution) -> Row:
        return {"file": write_workbook(solution, paths[at], theme, force=force).name}

    return summarise(comparisons, write)
