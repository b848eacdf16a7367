"""How the evidence has moved: the beta curves' answer at each earlier look, and then the study's own."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from fourslices.formula.expression import Block, Expr
from fourslices.formula.functions import (
    AND,
    BETADIST,
    IF,
    INT,
    ISNUMBER,
    LN,
    MIN,
    join,
    logistic,
    rows_at,
    smallest,
    sum_of,
)
from fourslices.formula.inputs import Input
from fourslices.formula.scope import Scope, Stage
from fourslices.model.bayes.beta import log_beta
from fourslices.model.bayes.likelihood import log_likelihood
from fourslices.model.bayes.sample import Counts, Sample
from fourslices.model.extras.part import Addition, Core
from fourslices.model.priors.beta import BetaPrior
from fourslices.model.priors.prior import Cells
from fourslices.model.results.evidence import Evidence
from fourslices.model.results.exhibit import Columns, Exhibit, Plot, Series
from fourslices.model.results.integral import chance_higher
from fourslices.study import inputs
from fourslices.study.spec import GROUPS, Study

_LABELS = Input("labels", "Look", "Type a name for the look, such as its date.", "text")
_OWN_LABEL = replace(_LABELS, name="own_label", prompt="Type a name for the study's own counts.")
_SUCCESSES = replace(
    inputs.SUCCESSES, prompt="The running total at this look: a whole number.", subject="Each count at a look"
)
_TRIALS = replace(_SUCCESSES, name="trials", label="Trials")
_NOTE = "Each row has the running totals at one look. The last row is the study's own counts."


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


def add(scope: Scope, core: Core, size: int) -> Addition:
    prior, evidence = core.prior, core.evidence
    assert isinstance(prior, BetaPrior) and evidence.curves is not None
    scope = scope.within("look").section("The looks", "Each look's counts update the prior, as the study's own do.")
    labels, own_label = scope.input(_LABELS, (size, 1)), scope.input(_OWN_LABEL)
    histories = [
        _history(scope, sample, shapes.a, shapes.b, size)
        for sample, shapes in zip(evidence.samples, prior.shapes, strict=True)
    ]
    _check_counts(scope, histories)
    higher, lower = _chances(scope, prior, histories)
    own, prefers_lower = evidence.curves.reading, evidence.settings.prefers_lower
    better = scope.add("earlier_p_better", "Probability", IF(prefers_lower, lower, higher), "probability")
    own_better = scope.add("own_p_better", "P(better) now", IF(prefers_lower, own.p_lower, own.p_higher), "probability")

    scope = scope.section("The looks and the study together", "The chart and the list of results read these.")
    number = scope.counter("row", "Row", 1, size + 1)
    name = "p_higher" if len(histories) == 2 else "p_above"
    scope.add(name, f"P({name[2:]})", _row_or(higher, number, own.p_higher), "probability")
    series = Series(
        scope.text("all_labels", "Look", join(_row_or(labels, number, own_label), "")),
        scope.add("p_better", "P(better)", _row_or(better, number, own_better), "probability"),
        "line",
    )
    table = Columns(
        "",
        (labels, *(block for each in histories for block in (each.counts.successes, each.trials)), better),
        (own_label, *(cell for each in evidence.samples for cell in (each.counts.successes, each.trials)), own_better),
    )
    plot = Plot("The probability at each look", "Look", "Probability", (series,), of_probabilities=True)
    return Addition((Exhibit("Looks", "How the evidence has moved", _NOTE, (_caption(scope, evidence), plot, table)),))


def _history(scope: Scope, sample: Sample, prior_a: Block, prior_b: Block, size: int) -> History:
    own, titled = scope.within(sample.role), sample.titled
    successes, trials = (
        own.input(replace(each, label=titled(each.label)), (size, 1)) for each in (_SUCCESSES, _TRIALS)
    )
    counts = pooled = Counts(successes, own.add("failures", titled("Failures"), trials - successes, "count"))
    if earlier := sample.earlier:
        pooled = Counts(
            own.add("pooled_successes", titled("Successes in both studies"), successes + earlier.successes),
            own.add("pooled_failures", titled("Failures in both studies"), counts.failures + earlier.failures),
        )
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


def _chances(scope: Scope, prior: BetaPrior, histories: list[History]) -> tuple[Block, Expr]:
    """P(higher) and P(lower) at each look; for one proportion, P(above) and P(below)."""
    shapes = [shape for each in histories for shape in (each.a, each.b)]
    if prior.settings.above is None:
        note = "One curve's tail, averaged over the other curve. Each row is a look."
        higher = chance_higher(scope.within("curves").section("P(higher) at each look", note), *shapes)
    else:
        higher = scope.add("curve_p_above", "P(above)", 1 - BETADIST(prior.settings.above, *shapes))
    if not prior.given:
        return higher, 1 - higher
    different = 1 - _chance_equal(scope, prior, histories)
    return (
        scope.add("earlier_p_higher", "P(higher), allowing for equality", different * higher),
        scope.add("earlier_p_lower", "P(lower), likewise", different * (1 - higher)),
    )


def _chance_equal(scope: Scope, prior: BetaPrior, histories: list[History]) -> Block:
    """Under a testing prior, whose one input is the prior probability of equality."""
    scope = scope.section("P(equal) at each look", "The prior odds of equality, times that look's Bayes factor.")
    successes = sum_of(*(each.pooled.successes for each in histories))
    failures = sum_of(*(each.pooled.failures for each in histories))
    if prior.settings.above is None:
        a = scope.add("common_a", "Common shape a", prior.common.a + successes)
        b = scope.add("common_b", "Common shape b", prior.common.b + failures)
        if_equal = log_beta(a, b) - prior.common.log_beta
    else:
        if_equal = log_likelihood(prior.settings.above, successes, failures)
    if_not = sum_of(
        *(log_beta(each.a, each.b) - shapes.log_beta for each, shapes in zip(histories, prior.shapes, strict=True))
    )
    together = scope.add("log_evidence_equal", "Log probability of the data, if equal", if_equal)
    apart, (equal,) = scope.add("log_evidence_different", "... and if not", if_not), prior.given
    return scope.add("p_equal", "P(equal)", logistic(together - apart + LN(equal / (1 - equal))))


def _caption(scope: Scope, evidence: Evidence) -> Block:
    settings, lower = evidence.settings, evidence.settings.prefers_lower
    if settings.above is None:
        claim = join(evidence.samples[0].label, " truly has the ", IF(lower, "lower", "higher"), " rate")
    else:
        claim = join("the true rate is ", IF(lower, "below ", "above "), 100 * settings.above, "%")
    differs = evidence.either(" The answer comes from the grid, so it may differ from the last row.", "")
    words = join("The probability is that ", claim, ". It comes from the beta curves, with no grid.", differs)
    return scope.text("caption", "What the probability is", words)
