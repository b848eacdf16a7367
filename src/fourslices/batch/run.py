"""Write a batch: a workbook for each comparison, then the index."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

from fourslices.batch.index import MAX_LINKS, index_book
from fourslices.batch.summarise import LOT, Row, row_of, summarise
from fourslices.errors import InputError
from fourslices.files import check_replaceable, distinct_stems
from fourslices.model.solve import solve
from fourslices.report.summary import summaries
from fourslices.report.theme import Theme
from fourslices.sources.comparisons import Comparison
from fourslices.workbook.write import write_workbook
from fourslices.workers import Progress, in_parallel, quietly
from fourslices.xlsx.package import is_untouched, write_book


def write_batch(
    comparisons: list[Comparison],
    folder: Path,
    theme: Theme,
    *,
    summary_only: bool = False,
    jobs: int | None = None,
    force: bool = False,
    progress: Progress = quietly,
) -> list[Row]:
    index = folder / "index.xlsx"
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
        results = in_parallel(partial(_write, theme, force), list(zip(comparisons, paths, strict=True)), 20, jobs)
    rows = list(progress(results, len(comparisons), "Comparing"))
    write_book(index_book(rows), index, theme, force=force)
    return rows


def _write(theme: Theme, force: bool, lot: Sequence[tuple[Comparison, Path]]) -> list[Row]:
    rows = []
    for comparison, path in lot:
        row = row_of(comparison)
        try:
            if comparison.study:
                solution = solve(comparison.study)
                write_workbook(solution, path, theme, force=force)
                row = row_of(comparison, summaries(solution.values)[0]) | {"file": path.name}
        except InputError as error:
            row = row_of(comparison, refusal=str(error))
        rows.append(row)
    return rows
