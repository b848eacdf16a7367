"""Every single result beside its label, from the curves and from the grid."""

from fourslices.formula.expression import Block, Expr
from fourslices.formula.functions import ABS, FIXED, IF, MAX, join
from fourslices.formula.scope import Scope
from fourslices.model.answer.evidence import Evidence
from fourslices.model.results.exhibit import Figures, Item, Row, figures, listed, row
from fourslices.model.results.query import Query
from fourslices.model.results.reading import Interval, PosteriorReading

_RESULTS = ("grid_p_", "grid_mean", "grid_treatment_", "grid_control_", "grid_interval_", "grid_set_")
_WHY_THEY_DIFFER = (
    "Here the grid's cells count whole, so equality gets a share that depends on the step, and each end is a value of "
    "the grid. That is the answer on a fixed grid. An automatic grid counts in part the cells that a line cuts."
)


def results_table(scope: Scope) -> Figures:
    """Each single result of the grid, beside the curves' result of the same name."""
    blocks = scope.register.blocks
    rows = [
        row(block.label, blocks.get(key.replace("grid", "continuous", 1)), block)
        for key, block in blocks.items()
        if key.startswith(_RESULTS) and block.shape == (1, 1)
    ]
    return figures("Results", ("Curves", "Grid"), *rows)


def more_results(scope: Scope, evidence: Evidence) -> tuple[Item, ...]:
    """What only the curves give. The Bayes factor is shown only under a prior that gives equality a probability."""
    if (curves := evidence.curves) is None:
        return ()
    scope = scope.section("More, with no grid", "The ratios of the two estimated rates.")
    rows: list[Row | Block] = []
    if curves.odds_ratio:
        treatment, control = curves.means
        ratio = scope.add("ratio_estimate", "Ratio: estimate", treatment / control, "amount")
        odds = scope.add("odds_ratio_estimate", "Odds ratio: estimate", odds_ratio(curves), "amount")
        rows = [ratio, *(curves.ratio or ()), odds, *curves.odds_ratio]
    rows += curves.rows
    if curves.tie.probability and curves.bayes_factor:
        rows.append(curves.bayes_factor)
    cases = [_in_cases(scope, evidence.rates, curves.interval)] if curves.ratio and curves.interval else []
    return _WHY_THEY_DIFFER, listed("More, with no grid", *rows), *cases, *curves.items


def odds_ratio(reading: PosteriorReading) -> Expr:
    """The odds ratio of the two estimated rates."""
    treatment, control = reading.means
    return treatment * (1 - control) / MAX(control * (1 - treatment), 1e-300)


def _in_cases(scope: Scope, query: Query, interval: Interval) -> Block:
    """One over each end of the difference's interval: for a harm, the number needed to treat."""
    low, high = (
        scope.text(
            f"cases_at_{name}",
            f"The {name} end, in cases",
            IF(
                ABS(end) < 1e-12,
                "none",
                join("one ", IF(end > 0, "more", "fewer"), " in ", FIXED(1 / ABS(end), IF(ABS(end) > 0.1, 1, 0), 0)),
            ),
        )
        for name, end in interval._asdict().items()
    )
    words = join("In ", query.outcome, ", the difference's interval runs from ", low, " to ", high, " trials")
    return scope.text("in_cases", "In cases", words, query.better(".", ": the numbers needed to treat."))
