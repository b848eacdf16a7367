"""The answer: one passage and a few headlines, the same in the workbook, the terminal, a handout and a batch."""

from dataclasses import dataclass

from fourslices.formula.expression import Block, Expr, Term
from fourslices.formula.functions import AND, IF, MAX, MIN, join, written
from fourslices.formula.scope import Scope
from fourslices.model.results.evidence import Evidence
from fourslices.model.results.exhibit import Row, row
from fourslices.model.results.reading import Curves
from fourslices.model.results.remarks import remarks
from fourslices.model.results.words import as_typed, decimals_for, percent


@dataclass(frozen=True, eq=False)
class Said:
    sentences: tuple[Block, ...]
    headlines: tuple[Row, ...]
    rates: tuple[Block, ...]
    """Each group's observed rate, in words."""


@dataclass(frozen=True, eq=False)
class _Chances:
    sentence: Block
    better: Row
    equal: Block


def say(scope: Scope, evidence: Evidence) -> Said:
    scope = scope.within("answer").section("The answer, in parts", "The first sheet joins these.")
    low = 100 * evidence.leading_part(lambda each: each.interval, lambda ends: ends.low)
    high = 100 * evidence.leading_part(lambda each: each.interval, lambda ends: ends.high)
    low, high = scope.add("low", "Interval's low end, times 100", low), scope.add("high", "Its high end", high)
    # Two figures of the interval's width, or of the step if the interval is a single value.
    width = IF(high > low, high - low, 100 * evidence.axes.larger_step)
    digits = evidence.decimals or scope.add("decimals", "Decimals to show", decimals_for(width))
    said = (_compared if len(evidence.samples) == 2 else _estimated)(scope, evidence, low, high, digits)
    return Said((*said.sentences, *remarks(scope, evidence)), said.headlines, said.rates)


def _compared(scope: Scope, evidence: Evidence, low: Expr, high: Expr, digits: Term) -> Said:
    settings, lower = evidence.settings, evidence.settings.prefers_lower
    treatment, control = (sample.label for sample in evidence.samples)
    gap = evidence.leading(lambda each: each.means[0]) - evidence.leading(lambda each: each.means[1])
    estimate = scope.add("difference", "Difference, in percentage points", 100 * gap)
    is_reduction = AND(lower, estimate <= 0)
    kind = IF(lower, IF(estimate <= 0, "risk reduction", "risk increase"), "difference")
    points = join(written(IF(is_reduction, -estimate, estimate), digits), " percentage points")
    ends = join(written(IF(is_reduction, -high, low), digits), " to ", written(IF(is_reduction, -low, high), digits))
    name, size = scope.text("name", "Its name", kind), scope.text("size", "In words", points)
    span = scope.text("span", "The interval in words", ends)
    whose = evidence.whose(lambda each: each.interval)
    interval = scope.text("interval", "Its name", join(settings.level_words, " credible interval", whose))
    rates = _rates(scope, evidence, digits)
    data = join(
        *("The rate of ", settings.outcome, " was ", rates[0], " for ", treatment, " and ", rates[1], " for ", control),
        *(": an estimated ", name, " of ", size, " (", interval, ": ", span, ")."),
    )
    claim = join(treatment, " truly has the ", IF(lower, "lower", "higher"), " rate")
    opposite = join("that it has the ", IF(lower, "higher", "lower"), " rate")
    chances = _chances(scope, evidence, claim, "that the two are equal", opposite)
    size_label = join("Estimated ", name, IF(lower, "", join(", ", treatment, " minus ", control)))
    headlines = (
        chances.better,
        row(scope.text("size_label", "Label", size_label), size),
        row(interval, scope.text("span_words", "With its unit", join(span, " points"))),
        *_more_headlines(scope, evidence, row("Probability that the rates are equal", chances.equal)),
    )
    return Said((scope.text("data", "On the data", data), chances.sentence), headlines, rates)


def _estimated(scope: Scope, evidence: Evidence, low: Expr, high: Expr, digits: Term) -> Said:
    settings, lower, (sample,) = evidence.settings, evidence.settings.prefers_lower, evidence.samples
    assert settings.above is not None
    mean = 100 * evidence.leading(lambda each: each.means[0])
    size = scope.text("size", "Estimate", join(written(mean, digits), "%"))
    span = scope.text("span", "The interval in words", join(written(low, digits), "% to ", written(high, digits), "%"))
    on_grid = join("the grid's most probable values, which hold ", settings.level_words, " or more, lie in")
    credible = join(settings.level_words, " credible interval")
    rates = _rates(scope, evidence, digits)
    data = join(
        *("The rate of ", settings.outcome, " was ", rates[0], " (", sample.counts.successes, " of ", sample.trials),
        *("): the true rate is an estimated ", size, " (", evidence.either(on_grid, join(credible, ":")), " ", span),
        ").",
    )
    value = scope.text("value", "The value", join(as_typed(100 * settings.above), "%"))
    claim = join("the true rate is ", IF(lower, "below ", "above "), value)
    chances = _chances(scope, evidence, claim, "equal to it", IF(lower, "above it", "below it"))
    headlines = (
        row("Estimated true rate", size),
        row(scope.text("interval", "Label", evidence.either("Most probable values on the grid", credible)), span),
        chances.better,
        *_more_headlines(scope, evidence, row("Probability that it is exactly that", chances.equal)),
    )
    return Said((scope.text("data", "On the data", data), chances.sentence), headlines, rates)


def _rates(scope: Scope, evidence: Evidence, digits: Term) -> tuple[Block, ...]:
    found = []
    for sample in evidence.samples:
        counts, trials = sample.counts, MAX(sample.trials, 1)
        rarer = 100 * MAX(MIN(counts.successes, counts.failures), 1) / trials
        places = digits if evidence.decimals else MAX(digits, decimals_for(rarer))
        words = IF(sample.trials > 0, join(written(100 * counts.successes / trials, places), "%"), "unknown")
        found.append(scope.within(sample.role).text("rate", sample.titled("Observed rate"), words))
    return tuple(found)


def _chances(scope: Scope, evidence: Evidence, claim: Expr, equality: str, opposite: Expr) -> _Chances:
    """The probability of the claim. Wherever equality has some, the other two go with it."""
    higher, lower = evidence.leading(lambda each: each.p_higher), evidence.leading(lambda each: each.p_lower)
    prefers_lower, claimed = evidence.settings.prefers_lower, scope.text("claim", "The claim", claim)
    better = percent(scope, "better", "P(better)", IF(prefers_lower, lower, higher))
    equal = percent(scope, "equal", "P(equal)", evidence.leading(lambda each: each.p_equal))
    worse = percent(scope, "worse", "P(worse)", IF(prefers_lower, higher, lower))
    others = join(f", {equality} ", equal, ", and ", opposite, " ", worse)
    ending = others if evidence.tests_equality else evidence.either(others, "")
    words = join(
        evidence.either("On this grid, the", "The"), " probability that ", claimed, " is ", better, ending, "."
    )
    label = scope.text("chance_label", "Label", join("Probability that ", claimed))
    return _Chances(scope.text("chance", "On the chance", words), row(label, better), equal)


def _more_headlines(scope: Scope, evidence: Evidence, equal: Row) -> list[Row]:
    """Equality if it has any probability, and otherwise the ratio. The Bayes factor needs a prior about equality."""
    curves = evidence.curves
    if curves and curves.bayes_factor and evidence.tests_equality:
        factor = curves.bayes_factor
        odds = MAX(factor, 1 / MAX(factor, 1e-9))
        size = IF(odds > 1e6, "over a million", written(odds, IF(odds < 100, 1, 0)))
        words = join(size, " to 1 ", IF(factor < 1, "against", "for"), " equality")
        return [equal, row("Bayes factor: the data's own odds", scope.text("factor", "Bayes factor in words", words))]
    if curves is None or evidence.axes.is_listed:
        return [equal]
    (label, words), (chance,) = _relative(scope, evidence, curves), equal.cells
    assert chance is not None
    either_label = scope.text("last_label", "Label", evidence.either(equal.label, label))
    return [row(either_label, scope.text("last", "The last headline", evidence.either(chance, words)))]


def _relative(scope: Scope, evidence: Evidence, curves: Curves) -> tuple[Expr, Expr]:
    """A label and words for the interval of the lift, or else of the odds ratio."""
    level, lower = evidence.settings.level_words, evidence.settings.prefers_lower
    if ratio := curves.ratio:
        is_reduction = AND(lower, curves.reading.means[0] <= curves.reading.means[1])
        digits = scope.add("lift_decimals", "Decimals for the lift", decimals_for(100 * (ratio.high - ratio.low)))
        low, high = IF(is_reduction, 1 - ratio.high, ratio.low - 1), IF(is_reduction, 1 - ratio.low, ratio.high - 1)
        label = join(level, " interval for the relative ", IF(lower, IF(is_reduction, "reduction", "increase"), "lift"))
        highest = IF(high > 1e4, "over a million", written(100 * high, digits))
        return label, join(written(100 * low, digits), "% to ", highest, "%")
    if words := curves.odds_ratio_words:
        return join(level, " interval for the odds ratio"), words
    return join(""), join("")
