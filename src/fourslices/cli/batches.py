"""The batch command."""

import sys
from pathlib import Path

import click

from fourslices.cli import data_options
from fourslices.cli.common import OUTPUT, PATH, force_option, json_option, output_option, theme_option
from fourslices.cli.output import print_json, tell
from fourslices.cli.study_options import StudyOptions, TopicCommand, study_options
from fourslices.errors import listed


@click.command(cls=TopicCommand)
@click.argument("table", type=PATH)
@click.option("--summary-only", is_flag=True, help="Write only the index.")
@click.option("--jobs", metavar="N", type=click.IntRange(1), help="Cores to use. The default is all.")
@json_option
@output_option
@theme_option
@force_option
@study_options(without=("treatment", "control", "counts", "group", *data_options.ONE_COMPARISON))
def batch(
    options: StudyOptions,
    table: Path,
    summary_only: bool,
    jobs: int | None,
    json: bool,
    output: Path | None,
    theme: Path | None,
    force: bool,
) -> None:
    """Write a workbook for each row of a table, and an index.

    \b
    fourslices batch trials.csv --lower-is-better
    fourslices batch trials.csv --columns study=author --summary-only
    """
    from fourslices.batch.run import INDEX, stale_in, write_batch
    from fourslices.data.comparisons import read_comparisons
    from fourslices.data.reading import Reading
    from fourslices.output.theme import load_theme

    given = options.given
    how = Reading(*data_options.filters(given), **{key: given[key] for key in data_options.FILE if key in given})
    read = read_comparisons(table, options.settings(), how)
    tell(read.note)
    folder = output or OUTPUT / ("batch" if str(table) == "-" else Path(table.name.removesuffix(".gz")).stem)
    look = load_theme(theme)
    rows = write_batch(read, folder, look, summary_only=summary_only, jobs=jobs, force=force)
    refused = [row for row in rows if row["error"]]
    for row in refused:
        tell(f"Refused {table.name}, line {row['line']} ({row['study']}): {row['error']}")
    if stale := stale_in(folder, rows):
        tell(f"These in {folder} are not of this run, and were left as they are: {listed(stale, 100)}.")
    if json:
        print_json(rows)
    tell(f"Wrote {folder / INDEX}: {len(rows) - len(refused):,} done, {len(refused):,} refused.")
    sys.exit(int(bool(refused)))
