"""Each comparison's results as one flat row."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from fourslices.model.design import design_of
from fourslices.model.solve import refusals, solve_many
from fourslices.report.summary import SINGLE, summaries
from fourslices.sources.comparisons import Comparison

Row = dict[str, Any]
LOT = 500


def row_of(comparison: Comparison, results: Row | None = None, refusal: str = "") -> Row:
    error = comparison.refusal or refusal
    return {"study": comparison.name, "line": comparison.lines[0], "error": error or None} | (
        results if results and not error else dict.fromkeys(SINGLE)
    )


def summarise(comparisons: Sequence[Comparison]) -> list[Row]:
    """The same model as for one study, evaluated on many at once."""
    rows = [row_of(each) for each in comparisons]
    studies = {
        at: replace(each.study, draws=0) if each.study.draws else each.study
        for at, each in enumerate(comparisons)
        if each.study
    }
    alike = defaultdict(list)
    for at, study in studies.items():
        alike[design_of(study, study.points or 0)].append(at)
    for places in alike.values():
        for lot, model, values in solve_many([studies[at] for at in places]):
            for at, results, refusal in zip(
                lot, summaries(values, len(lot)), refusals(model, values, len(lot)), strict=True
            ):
                rows[places[at]] = row_of(comparisons[places[at]], results, refusal)
    return rows
