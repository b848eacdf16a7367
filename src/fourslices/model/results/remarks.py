"""What the answer adds: the questions that were asked, and its limits. One that does not apply is empty."""

from collections.abc import Callable

from fourslices.formula.expression import Block, Expr, Term
from fourslices.formula.functions import ABS, IF, ISNUMBER, MIN, OR, SIGN, join
from fourslices.formula.scope import Scope
from fourslices.model.results.evidence import Evidence
from fourslices.model.results.reading import Reading, Sides
from fourslices.model.results.words import as_typed, percent

_CONFLICT = "The prior and the data conflict: the prior made these counts very unlikely, so check it."


def remarks(scope: Scope, evidence: Evidence) -> list[Block]:
    settings = evidence.settings
    asked = ((_threshold, settings.threshold), (_ratio, settings.ratio_threshold), (_margin, settings.margin))
    found = [*(say(scope, evidence, cell) for say, cell in asked if cell), _unfit(scope, evidence)]
    if len(evidence.samples) == 2 and evidence.curves:
        found.append(_reversal(scope, evidence))
    for at, words in enumerate(evidence.curves.remarks if evidence.curves else ()):
        found.append(words if isinstance(words, Block) else scope.text(f"remark_{at}", "Remark", words))
    if evidence.conflict is not None:
        found.append(scope.text("conflict", "On conflict", IF(evidence.conflict, _CONFLICT, "")))
    return found


def _reversal(scope: Scope, evidence: Evidence) -> Block:
    first, second = evidence.samples
    observed = first.counts.successes * second.trials - second.counts.successes * first.trials
    estimated = evidence.leading(lambda each: each.means[0]) - evidence.leading(lambda each: each.means[1])
    words = "The estimate points the other way from the observed rates, because it also draws on the prior."
    return scope.text("reversal", "On a reversal", IF(SIGN(observed) * estimated < -1e-12, words, ""))


def _good_side(evidence: Evidence, sides: Callable[[Reading], Sides | None]) -> Expr:
    at_most = evidence.leading_part(sides, lambda each: each.at_most)
    return IF(evidence.settings.prefers_lower, at_most, evidence.leading_part(sides, lambda each: each.at_least))


def _threshold(scope: Scope, evidence: Evidence, threshold: Block) -> Block:
    treatment, control = (sample.label for sample in evidence.samples)
    chance = percent(scope, "threshold_chance", "P(threshold)", _good_side(evidence, lambda each: each.threshold))
    points = scope.text("threshold_points", "The threshold in points", as_typed(100 * ABS(threshold)))
    is_allowance = IF(evidence.settings.prefers_lower, threshold > 0, threshold < 0)
    words = join(
        *("The probability", evidence.whose(lambda each: each.threshold), " that ", treatment),
        *(IF(is_allowance, " is no more than ", " is at least "), points, " percentage points "),
        *(IF(threshold > 0, "above ", "below "), control, " is ", chance, "."),
    )
    return scope.text("threshold", "On the threshold", IF(threshold.differs(0), words, ""))


def _ratio(scope: Scope, evidence: Evidence, ratio: Block) -> Block:
    treatment, control = (sample.label for sample in evidence.samples)
    good = IF(ISNUMBER(ratio), _good_side(evidence, lambda each: each.ratio_threshold), 0)
    words = join(
        *("The probability", evidence.whose(lambda each: each.ratio_threshold), " that the rate for ", treatment),
        *(IF(evidence.settings.prefers_lower, " is at most ", " is at least "), ratio, " times that for ", control),
        *(" is ", percent(scope, "ratio_chance", "P(the ratio's threshold)", good), "."),
    )
    return scope.text("ratio", "On the ratio", IF(ISNUMBER(ratio), words, ""))


def _margin(scope: Scope, evidence: Evidence, margin: Block) -> Block:
    below = evidence.leading_part(lambda each: each.margin, lambda each: each.below)
    within = evidence.leading_part(lambda each: each.margin, lambda each: each.within)
    above = evidence.leading_part(lambda each: each.margin, lambda each: each.above)
    is_asked, beyond = ISNUMBER(margin), IF(evidence.settings.prefers_lower, below, above)
    points = scope.text("margin_points", "The margin in points", IF(is_asked, as_typed(100 * margin), ""))
    words = join(
        *("The probability", evidence.whose(lambda each: each.margin), " that the rates are within ", points),
        *(" percentage points of each other is ", percent(scope, "within", "P(within)", IF(is_asked, within, 0))),
        *(", and that ", evidence.samples[0].label, " is better by more than that, "),
        *(percent(scope, "beyond", "P(better by more)", IF(is_asked, beyond, 0)), "."),
    )
    return scope.text("margin", "On the margin", IF(is_asked, words, ""))


def _unfit(scope: Scope, evidence: Evidence) -> Block:
    """If the grid leads but does not suit the counts, say so, and give the curves' figure."""
    fit, curves, lower = evidence.fit, evidence.curves, evidence.settings.prefers_lower
    misses = "This grid misses part of the posterior"
    if evidence.is_table:
        misses = "The prior table misses where the data point, at least in part"
    ending: Term = ", so these figures depend on the grid."
    if evidence.decimals:
        ending = ", so these figures depend on it. The full workbook also gives the answer with no grid."
    if curves:
        better = IF(lower, curves.reading.p_lower, curves.reading.p_higher)
        side = IF(lower, "lower", "higher")
        chance = percent(scope, "no_grid", "P(better) with no grid", better)
        ending = join(": with no grid, the probability of the ", side, " rate is ", chance, ".")
    words = join(IF(fit.misses, misses, "This grid is too coarse for these counts"), ending)
    return scope.text("unfit", "On the grid", evidence.either(IF(OR(fit.misses, fit.is_coarse), words, ""), ""))


def caution(scope: Scope, evidence: Evidence) -> Expr:
    """What to do about a grid that does not suit the counts."""
    fit, grid = evidence.fit, evidence.grid
    can_follow = evidence.curves is not None and not evidence.axes.is_listed
    advice = "With no start or step given, the grid would follow the counts." if can_follow else "Try another grid."
    coarse = IF(fit.is_coarse, f"Caution: this grid is too coarse. {advice}", "")
    fixed = IF(fit.misses, f"Caution: this grid misses part of the posterior. {advice}", coarse)
    if evidence.curves is None or not can_follow:
        return fixed
    curves = evidence.curves.reading
    gap = ABS(grid.p_higher - grid.p_lower - (curves.p_higher - curves.p_lower)) / 2
    apart = scope.add("grid_gap", "Gap between grid and curves in P(higher), with half of any ties", gap)
    rough = "The slices are a rough picture of these counts. The answer comes from the curves."
    signs = [apart > 0.05, MIN(*fit.steps) > 2]
    if evidence.smoothed and (ends := evidence.smoothed.interval):
        rough = "The slices are a rough picture, and so is whatever the answer gives on the grid. The rest is not."
        signs.append(ends.high - ends.low < 3 * evidence.axes.larger_step)
    return evidence.either(fixed, IF(OR(*signs), rough, ""))
