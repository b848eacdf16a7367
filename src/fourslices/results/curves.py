"""Treatment against control from the two beta curves, with no grid."""

from collections.abc import Sequence

from fourslices.bayes.beta import Beta, log_beta
from fourslices.bayes.sample import Sample
from fourslices.formula.expression import Block, Expr
from fourslices.formula.functions import BETADIST, BETAINV, CHOOSE, EXP, IF, MAX, MIN, flag, pick
from fourslices.formula.scope import Scope
from fourslices.results.density import difference_density, fractions, group_density
from fourslices.results.integral import chance_above, integration_nodes
from fourslices.results.intervals import intervals
from fourslices.results.reading import Settings, Tie
from fourslices.study import inputs


def _mixed(tie: Tie | None, if_different: Expr, if_equal: Expr | None = None) -> Expr:
    """Under a testing prior, a result weighs the two cases by their posterior probabilities."""
    if tie is None:
        return if_different
    weighted = (1 - tie.probability) * if_different
    return weighted if if_equal is None else weighted + tie.probability * if_equal


def compare_curves(
    scope: Scope, samples: Sequence[Sample], curves: Sequence[Beta], settings: Settings, tie: Tie | None = None
) -> None:
    treatment, control = curves
    scope = scope.section("Each group", "")
    for sample, curve in zip(samples, curves, strict=True):
        own, a, b = scope.within(sample.role), curve.a, curve.b
        own.add("interval_low", "Interval: low end", BETAINV((1 - settings.level) / 2, a, b), "amount")
        own.add("interval_high", "Interval: high end", BETAINV((1 + settings.level) / 2, a, b), "amount")
        own.add(
            "p_above", "P(proportion exceeds that value)", 1 - BETADIST(own.input(inputs.ABOVE), a, b), "probability"
        )
        mean = _mixed(tie, curve.mean, tie.a / (tie.a + tie.b) if tie else None)
        scope.add(f"continuous_{sample.role}_mean", f"{sample.role.title()} mean", mean, "amount")
    nodes = integration_nodes(scope, treatment, control)
    scope = scope.section(
        "Probabilities",
        "The columns ask for a difference above zero, the threshold, minus the margin, and the margin.",
    )
    threshold, margin, asking = settings.threshold, settings.margin, scope.within("question")
    assert margin is not None
    question = asking.constant("number", "Column", [1, 2, 3, 4])
    factor = asking.constant("factor", "Compare with control times this", [1, 1, 1, 1])
    shift = asking.add("shift", "... plus this", CHOOSE(question, 0, threshold, -margin, margin))
    above = chance_above(asking, nodes, treatment, control, factor, shift)
    higher = scope.add("curves_p_higher", "P(higher), if the proportions differ", pick(above, 1))
    add = scope.within("continuous").add
    add("p_higher", "P(higher)", _mixed(tie, higher), "probability")
    lower = add("p_lower", "P(lower)", _mixed(tie, 1 - higher), "probability")
    at_least = _mixed(tie, pick(above, 2), flag(threshold <= 0))
    add("p_at_least", "P(difference at least the threshold)", at_least, "probability")
    outside = _mixed(tie, MIN(1 - pick(above, 3) + pick(above, 4), 1))
    add("p_within", "P(difference within the margin of zero)", 1 - outside, "probability")
    intervals(scope, nodes, treatment, control, settings.level, tie, lower)
    _losses(scope, treatment, control, higher, settings, tie)


def _losses(scope: Scope, treatment: Beta, control: Beta, higher: Block, settings: Settings, tie: Tie | None) -> None:
    """E[max(T - C, 0)] = (mT - mC) P(T > C) + (1/(a+b) + 1/(c+d)) B(a+c, b+d) / (B(a, b) B(c, d)), by parts."""
    scope = scope.section("Expected loss", "The mean lead of one group over the other, counting 0 where it is behind.")
    a, b, c, d = treatment.a, treatment.b, control.a, control.b
    first = scope.add("treatment_log_beta", "Log of the beta function: treatment", log_beta(a, b))
    second = scope.add("control_log_beta", "Log of the beta function: control", log_beta(c, d))
    log = scope.add("overlap_log", "Log of the curves' overlap", log_beta(a + c, b + d) - (first + second))
    overlap = scope.add("overlap_term", "Term for the overlap", EXP(log) * (1 / (a + b) + 1 / (c + d)))
    gap = scope.add("mean_difference", "Difference of the means", treatment.mean - control.mean)
    up = scope.add("treatment_lead", "Mean lead of treatment", _mixed(tie, MAX(0, overlap + gap * higher)))
    down = scope.add("control_lead", "Mean lead of control", _mixed(tie, MAX(0, overlap - gap * (1 - higher))))
    lower = settings.prefers_lower.equals(1)
    scope.add("loss_treatment", "Expected loss of choosing treatment", IF(lower, up, down), "amount")
    scope.add("loss_control", "Expected loss of choosing control", IF(lower, down, up), "amount")
    scope = scope.section("The two beta curves", "Each is drawn from its 0.1% to its 99.9% quantile.")
    along = fractions(scope)
    group_density(scope.within("treatment"), treatment, first, along)
    group_density(scope.within("control"), control, second, along)
    difference_density(scope, treatment, control)
