"""How the evidence has moved: the beta curves' answer at each earlier look, and then the study's own."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from fourslices.formula.expression import Block, Expr, Term, term
from fourslices.formula.functions import (
    AND,
    IF,
    INT,
    ISNUMBER,
    MIN,
    ROUND,
    join,
    rows_at,
    smallest,
    sum_of,
)
from fourslices.formula.inputs import Input
from fourslices.formula.scope import Scope, Stage
from fourslices.model.answer.evidence import Evidence
from fourslices.model.bayes.beta import log_beta
from fourslices.model.bayes.sample import Counts, Sample, added
from fourslices.model.extras.part import Addition
from fourslices.model.priors.beta import BetaPrior
from fourslices.model.priors.equality import WithEquality
from fourslices.model.results.exhibit import Columns, Exhibit, Plot, Series
from fourslices.model.results.reading import Tie
from fourslices.study import inputs
from fourslices.study.group import GROUPS
from fourslices.study.prior import Cells
from fourslices.study.spec import Study

_LABELS = Input("labels", "Look", "Type a name for the look, such as its date.", "text")
_OWN_LABEL = replace(_LABELS, name="own_label", prompt="Type a name for the study's own counts.")
_SUCCESSES = replace(
    inputs.SUCCESSES, prompt="The running total at this look: a whole number.", subject="Each count at a look"
)
_TRIALS = replace(_SUCCESSES, name="trials", label="Trials")
_USUAL_BAR = 0.95
_NOTE = (
    "Each row has the running totals at one look, and the last has the study's own counts. Each probability is right "
    "for its data. But stopping at the first look over the bar gives more false alarms than one look at the end, and "
    "overstates the difference."
)


@dataclass(frozen=True)
class History:
    """One group, with a row for each look. `pooled` takes in an earlier study, and `a` and `b` the prior too."""

    sample: Sample
    counts: Counts
    trials: Block
    pooled: Counts
    a: Block
    b: Block


def size_of(study: Study) -> int:
    return len(study.look)


def cells_of(study: Study) -> Cells:
    *labels, own = study.look_labels or _numbered(len(study.look))
    cells: dict[str, Any] = {"look_labels": np.array(labels, object)[:, None], "look_own_label": own}
    for role, counts in zip(study.groups, np.swapaxes(study.look, 0, 1), strict=True):
        key = Scope(prefix="look").within(role).key
        cells |= {key("successes"): counts[:, :1], key("trials"): counts[:, 1:]}
    return cells


def options_of(cells: Cells) -> dict[str, Any]:
    keys = [Scope(prefix="look").within(role).key for role in ("", *GROUPS)]
    groups = [
        zip(np.ravel(cells[key("successes")]).tolist(), np.ravel(cells[key("trials")]).tolist(), strict=True)
        for key in keys
        if key("trials") in cells
    ]
    looks = tuple(zip(*groups, strict=True))
    labels = tuple(map(_as_label, (*np.ravel(cells["look_labels"]).tolist(), cells["look_own_label"])))
    return {"look": looks, "look_labels": () if labels == _numbered(len(looks)) else labels}


def _numbered(looks: int) -> tuple[str, ...]:
    return (*(f"Look {number}" for number in range(1, looks + 1)), "Now")


def _as_label(cell: str | float) -> str:
    return " ".join(cell.splitlines()) if isinstance(cell, str) else f"{cell:.15g}"


def add(scope: Scope, evidence: Evidence, size: int) -> Addition:
    betas, curves, exact, rates = evidence.betas, evidence.curves, evidence.answer.exact, evidence.rates
    assert betas and curves and exact
    bar: Term = scope.register.blocks.get(inputs.BAR.name, _USUAL_BAR)
    scope = scope.within("look").section("The looks", "Each look's counts update the prior, as the study's own do.")
    labels, own_label = scope.input(_LABELS, (size, 1)), scope.input(_OWN_LABEL)
    histories = [_history(scope, sample, *ab, size) for sample, ab in zip(rates.samples, betas.pairs, strict=True)]
    _check_counts(scope, histories)
    shapes, tie = [shape for each in histories for shape in (each.a, each.b)], _tie(scope, evidence, betas, histories)
    note = "One curve's tail, averaged over the other curve. Each row is a look."
    higher = tie.mixed(rates.chance_above(scope.within("null").section("P(higher) at each look", note), shapes, None))
    higher = scope.add("earlier_p_higher", "P(higher)", higher)
    claimed = rates.chance(scope.within("claim").section("The claim at each look", note), shapes, tie)
    chances = scope.add("earlier_probability", "Probability", claimed, "chance")
    now = evidence.axes.if_fixed(exact["probability"], evidence.answer.figures["probability"])
    now = scope.add("own_probability", "Probability now", now, "chance")

    scope = scope.section("The looks and the study together", "The chart and the list of results read these.")
    number = scope.counter("row", "Row", 1, size + 1)
    name = "p_higher" if len(histories) == 2 else "p_above"
    scope.add(name, f"P({name[2:]})", _row_or(higher, number, curves.reading.p_higher), "probability")
    series = Series(
        scope.text("all_labels", "Look", join(_row_or(labels, number, own_label), "")),
        scope.add("probability", "Probability", _row_or(chances, number, now), "probability"),
        "line",
    )
    table = Columns(
        "",
        (labels, *(block for each in histories for block in (each.counts.successes, each.trials)), chances),
        (own_label, *(cell for each in rates.samples for cell in (each.counts.successes, each.trials)), now),
    )
    plot = Plot("The probability at each look", "Look", "Probability", (series,), of_probabilities=True)
    plot = plot.with_horizontal(scope, bar, join("A bar of ", ROUND(100 * term(bar), 8), "%"))
    differs = evidence.axes.if_fixed(" The answer comes from the grid, so it may differ from the last row.", "")
    words = join("Each look gives the probability that ", evidence.query.claim.words, ", from the curves.", differs)
    caption = scope.text("caption", "What the probability is of", words)
    return Addition((Exhibit("Looks", "How the evidence has moved", _NOTE, (caption, plot, table)),))


def _history(scope: Scope, sample: Sample, prior_a: Expr, prior_b: Expr, size: int) -> History:
    own, titled = scope.within(sample.role), sample.titled
    successes, trials = (
        own.input(replace(each, label=titled(each.label)), (size, 1)) for each in (_SUCCESSES, _TRIALS)
    )
    counts = Counts(successes, own.add("failures", titled("Failures"), trials - successes, "count"))
    pooled = added(own, (counts, sample.earlier)) if sample.earlier else counts
    a = own.add("beta_a", titled("Shape a"), prior_a + pooled.successes)
    return History(sample, counts, trials, pooled, a, own.add("beta_b", titled("Shape b"), prior_b + pooled.failures))


def _row_or(column: Block, number: Block, last: Block) -> Expr:
    """The numbered row of a column, and past its end, `last`. Gnumeric cannot index a single cell."""
    rows = column.shape[0]
    return IF(number <= rows, rows_at(column, MIN(number, rows)) if rows > 1 else column, last)


def _check_counts(scope: Scope, histories: list[History]) -> None:
    looks = histories[0].trials.shape[0]
    number, following = scope.counter("number", "Look", 1, looks), scope.counter("following", "The next", 2, looks)

    def check(name: str, label: str, tests: list[Expr], fault: str, stage: Stage = Stage.SETTINGS) -> None:
        failing = scope.add(f"{name}_at", f"{label}: {looks + 1} if so", IF(AND(*tests), looks + 1, number))
        first = scope.add(f"{name}_first", f"{label}: the first look that fails, or {looks + 1}", smallest(failing))
        scope.check(name, label, first > looks, join("Look ", first, f" {fault}"), stage, ISNUMBER(first))

    whole, possible, rising, shaped = [], [], [], []
    for each in histories:
        now, own = each.counts, each.sample.counts
        whole += [count.equals(INT(count)) for count in (now.successes, each.trials)]
        possible.append(now.failures >= 0)
        for column, last in ((now.successes, own.successes), (now.failures, own.failures)):
            rising.append(column <= _row_or(column, following, last))
        shaped.append(MIN(each.a, each.b) >= 0.5)
    check("whole", "The looks' counts are whole", whole, "has a count that is not a whole number. Change it.")
    check("possible", "The looks' counts are in order", possible, "has more successes than trials. Change one of them.")
    fault = "has more successes or more failures than the row after it. Looks are running totals, so neither can fall."
    check("rising", "The looks never fall", rising, fault)
    if len(histories) == 2:
        fault = "has a group with no successes or no failures, which needs prior shapes of at least a half. Raise them."
        check("shapes", "The looks' shapes are at least a half", shaped, fault, Stage.GRID)


def _tie(scope: Scope, evidence: Evidence, betas: BetaPrior, histories: list[History]) -> Tie:
    """A testing prior's point mass at each look."""
    if not isinstance(prior := evidence.prior, WithEquality):
        return Tie()
    scope = scope.section("P(equal) at each look", "The prior odds of equality, times that look's Bayes factor.")
    if_equal = evidence.rates.log_evidence(added(scope.within("all"), [each.pooled for each in histories]), betas.free)
    if_not = sum_of(
        *(log_beta(each.a, each.b) - own.log_beta for each, own in zip(histories, betas.shapes, strict=True))
    )
    together = scope.add("log_evidence_equal", "Log probability of the data, if equal", if_equal)
    return Tie(
        scope.add("p_equal", "P(equal)", prior.after(together - scope.add("log_evidence", "... and if not", if_not)))
    )
