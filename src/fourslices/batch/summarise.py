"""Each comparison's results as one flat row."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import replace

import numpy as np

from fourslices.data.batch_rows import Comparison
from fourslices.errors import InputError
from fourslices.formula.expression import BlockValues, Expr, OneStudy, Values
from fourslices.model.assemble import Model
from fourslices.model.design import design_of
from fourslices.model.solve import Solution, refusals, solve_many
from fourslices.output.summary import SINGLE, by_study
from fourslices.study.limits import Results
from fourslices.study.spec import Study

Row = Results
LOT = 2500
KEYS = ("study", "line", "error", "leads", "lower_is_better", *SINGLE)
"""A row's keys, in order. `leads` is "grid" where the grid is the user's own model, and otherwise "continuous"."""


def _refused(comparison: Comparison, error: str) -> Row:
    return dict.fromkeys(KEYS) | {"study": comparison.name, "line": comparison.lines[0], "error": error}


def _rows_of(lot: list[Comparison], model: Model, values: Values) -> Iterator[Row]:
    """Give a row for each of the comparisons that these values are for."""
    wanted: list[Expr | str] = [model.axes.if_fixed("grid", "continuous"), model.rates.prefers_lower, *SINGLE]
    found = zip(lot, refusals(model, values, len(lot)), *by_study(values, wanted, len(lot)), strict=True)
    for each, refusal, *results in found:
        row = each.name, each.lines[0], None, *results
        yield _refused(each, refusal) if refusal else dict(zip(KEYS, row, strict=True))


def summarise(comparisons: Sequence[Comparison], use: Callable[[int, Solution], Row] | None = None) -> list[Row]:
    """Give a row for each comparison, from the same model as for one study, evaluated on many at once.

    `use` is given the place and the solution of each that has an answer, and adds to its row.
    """
    results: dict[int, Row] = {}
    alike: dict[Hashable, dict[int, Study]] = defaultdict(dict)

    def solve(places: list[int], studies: list[Study], varying: BlockValues | None = None) -> None:
        for lot, model, values in solve_many(studies, varying):
            rows = _rows_of([comparisons[places[at]] for at in lot], model, values)
            for along, (at, row) in enumerate(zip(lot, rows, strict=True)):
                results[places[at]] = row
                if use and not row["error"]:
                    try:
                        row |= use(places[at], Solution(studies[at], model, OneStudy(values, along)))
                    except InputError as error:
                        row |= _refused(comparisons[places[at]], str(error))

    for at, comparison in enumerate(comparisons):
        if at in results:
            continue
        try:
            study = comparison.study()
            study = replace(study, draws=0) if study.draws and not use else study
            design = design_of(study, study.points or 0)
        except InputError as error:
            results[at] = _refused(comparison, str(error))
            continue
        # Most rows differ only in their counts, and then the first one's study stands for them all.
        if not (use or alike or design.extras) and len(same := _with_same_settings(comparisons, at)) > 50:
            counts = np.array([list(comparisons[place].counts.values()) for place in same], float)
            solve(same, [study], dict(zip(comparison.counts, counts.T[..., None, None], strict=True)))
        else:
            # An extra's long lists, such as draws, are made for one study at a time.
            alike[at if use and design.extras else design][at] = study
    for studies in alike.values():
        solve(list(studies), list(studies.values()))
    return [results[at] for at in range(len(comparisons))]


def _with_same_settings(comparisons: Sequence[Comparison], first: int) -> list[int]:
    settings = comparisons[first].settings
    return [at for at, each in enumerate(comparisons) if at >= first and each.counts and each.settings == settings]
