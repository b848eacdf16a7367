"""Each comparison's results as one flat row."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from fourslices.data.batch_rows import Comparison
from fourslices.errors import InputError
from fourslices.formula.expression import Array, OneStudy, Values
from fourslices.model.assemble import Model
from fourslices.model.design import design_of
from fourslices.model.solve import Solution, refusals, solve_many
from fourslices.output.summary import SINGLE, summaries
from fourslices.study.spec import Study

Row = dict[str, Any]
LOT = 2500
_NO_RESULTS = dict.fromkeys(("leads", "lower_is_better", *SINGLE))


def _row_of(comparison: Comparison, results: Row) -> Row:
    """Put the comparison's name and line before its results, which for a refused one hold only an `error`."""
    named = {"study": comparison.name, "line": comparison.lines[0]}
    return named | {"error": results["error"]} | _NO_RESULTS if results["error"] else named | results


def _results_of(model: Model, values: Values, studies: int) -> Iterator[Row]:
    """Give each study's single results, with any refusal as `error`.

    `leads` is "grid" where the grid is the user's own model, and otherwise "continuous".
    """
    fixed, lower = (
        np.broadcast_to(values[test].ravel(), studies).astype(bool).tolist()
        for test in (model.axes.if_fixed(1, 0), model.rates.prefers_lower)
    )
    found = zip(refusals(model, values, studies), fixed, lower, summaries(values, studies), strict=True)
    for refusal, is_fixed, is_lower, results in found:
        leads = "grid" if is_fixed else "continuous"
        yield {"error": refusal or None, "leads": leads, "lower_is_better": is_lower} | results


def summarise(comparisons: Sequence[Comparison], use: Callable[[int, Solution], Row] | None = None) -> list[Row]:
    """Give a row for each comparison, from the same model as for one study, evaluated on many at once.

    `use` is given the place and the solution of each that has an answer, and adds to its row.
    """
    results: dict[int, Row] = {}
    alike: dict[Hashable, dict[int, Study]] = defaultdict(dict)

    def solve(places: list[int], studies: list[Study], varying: dict[str, Array] | None = None) -> None:
        for lot, model, values in solve_many(studies, varying):
            for along, (at, row) in enumerate(zip(lot, _results_of(model, values, len(lot)), strict=True)):
                results[places[at]] = row
                if use and not row["error"]:
                    row |= use(places[at], Solution(studies[at], model, OneStudy(values, along)))

    for at, comparison in enumerate(comparisons):
        if at in results:
            continue
        try:
            study = comparison.study()
            study = replace(study, draws=0) if study.draws and not use else study
            design = design_of(study, study.points or 0)
        except InputError as error:
            results[at] = {"error": str(error)}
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
    return [_row_of(comparison, results[at]) for at, comparison in enumerate(comparisons)]


def _with_same_settings(comparisons: Sequence[Comparison], first: int) -> list[int]:
    settings = comparisons[first].settings
    return [at for at, each in enumerate(comparisons) if at >= first and each.counts and each.settings == settings]
