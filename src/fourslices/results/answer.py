"""The answer: one passage and a few headlines, the same in the workbook, the terminal, a handout and a batch."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from fourslices.bayes.axes import Axes
from fourslices.bayes.sample import Sample
from fourslices.formula.expression import Block, Expr, Term, term
from fourslices.formula.functions import ABS, AND, IF, ISNUMBER, MAX, MIN, OR, join, written
from fourslices.formula.scope import Scope
from fourslices.results.exhibit import Row, row
from fourslices.results.fit import Fit
from fourslices.results.reading import Curves, Reading, Settings
from fourslices.results.words import as_typed, decimals_for, percent


@dataclass(frozen=True, eq=False)
class Evidence:
    """All that the answer is drawn from. A plain workbook writes its rates to `decimals` places, and has no curves."""

    samples: tuple[Sample, ...]
    settings: Settings
    axes: Axes
    grid: Reading
    curves: Curves | None
    fit: Fit
    conflict: Expr | None
    is_table: bool
    decimals: int | None = None

    @property
    def grid_leads(self) -> Expr:
        """A test. A fixed grid is the user's own model."""
        return self.axes.is_fixed.equals(1)

    def either(self, on_grid: Term, on_curves: Term) -> Expr:
        if self.curves is None or self.axes.is_listed:
            return term(on_grid)
        return IF(self.grid_leads, on_grid, on_curves)

    def leading(self, result: Callable[[Any], Block | None]) -> Expr:
        """A result from the method that leads, or from the grid if the curves do not give it."""
        on_grid, on_curves = result(self.grid), result(self.curves.reading) if self.curves else None
        assert on_grid is not None
        return on_grid if on_curves is None else self.either(on_grid, on_curves)

    def on_grid(self, field: str, words: str) -> Expr:
        """These words, if that result is the grid's."""
        return self.either(words, "" if self.curves and getattr(self.curves.reading, field) else words)


@dataclass(frozen=True, eq=False)
class Said:
    sentences: tuple[Block, ...]
    headlines: tuple[Row, ...]
    rates: tuple[Block, ...]
    """Each group's observed rate, in words."""
    chance: Block
    """The leading probability that the treatment is better, in words."""


def say(scope: Scope, evidence: Evidence) -> Said:
    scope = scope.within("answer").section("The answer, in parts", "The first sheet joins these.")
    said = _compared(scope, evidence) if len(evidence.samples) == 2 else _estimated(scope, evidence)
    remarks = [
        *_questions(scope, evidence),
        _unfit(scope, evidence),
        *(evidence.curves.remarks if evidence.curves else ()),
    ]
    if evidence.conflict is not None:
        words = "The prior and the data conflict: the prior made these counts very unlikely, so check it."
        remarks.append(scope.text("conflict", "On conflict", IF(evidence.conflict, words, "")))
    more = (
        each if isinstance(each, Block) else scope.text(f"remark_{at}", "Remark", each)
        for at, each in enumerate(remarks)
    )
    return Said((*said.sentences, *more), said.headlines, said.rates, said.chance)


def _rates(scope: Scope, evidence: Evidence, digits: Term) -> tuple[Block, ...]:
    found = []
    for sample in evidence.samples:
        successes = sample.counts.successes
        rate = 100 * successes / MAX(sample.trials, 1)
        rarer = 100 * MAX(MIN(successes, sample.counts.failures), 1) / MAX(sample.trials, 1)
        words = join(written(rate, digits if evidence.decimals else MAX(digits, decimals_for(rarer))), "%")
        found.append(
            scope.within(sample.role).text(
                "rate", sample.titled("Observed rate"), IF(sample.trials > 0, words, "unknown")
            )
        )
    return tuple(found)


def _digits(scope: Scope, evidence: Evidence, width: Expr) -> Term:
    """Enough for two figures of the interval's width, or of the step if the interval is a single value."""
    size = IF(width > 0, width, 100 * evidence.axes.larger_step)
    return evidence.decimals or scope.add("decimals", "Decimals to show", decimals_for(size))


def _chances(scope: Scope, evidence: Evidence) -> tuple[Block, Block, Block]:
    """The probabilities of the better side, of equality and of the worse side, in words."""
    higher, lower = evidence.leading(lambda each: each.p_higher), evidence.leading(lambda each: each.p_lower)
    prefers_lower = evidence.settings.prefers_lower
    assert evidence.grid.p_equal is not None
    return (
        percent(scope, "better", "P(better)", IF(prefers_lower, lower, higher)),
        percent(scope, "equal", "P(equal)", evidence.leading(lambda each: each.p_equal)),
        percent(scope, "worse", "P(worse)", IF(prefers_lower, higher, lower)),
    )


def _tests_equality(evidence: Evidence) -> bool:
    return evidence.curves is not None and evidence.curves.reading.p_equal is not None


def _compared(scope: Scope, evidence: Evidence) -> Said:
    settings, lower = evidence.settings, evidence.settings.prefers_lower
    treatment, control = (sample.label for sample in evidence.samples)
    gap = evidence.leading(lambda each: each.means[0]) - evidence.leading(lambda each: each.means[1])
    estimate = scope.add("difference", "Difference, in percentage points", 100 * gap)
    low = scope.add(
        "low", "Its interval's low end", 100 * evidence.leading(lambda each: each.interval and each.interval.low)
    )
    high = scope.add("high", "Its high end", 100 * evidence.leading(lambda each: each.interval and each.interval.high))
    digits, is_reduction = _digits(scope, evidence, high - low), AND(lower, estimate <= 0)
    name = scope.text("name", "Its name", IF(lower, IF(estimate <= 0, "risk reduction", "risk increase"), "difference"))
    size = scope.text(
        "size", "In words", join(written(IF(is_reduction, -estimate, estimate), digits), " percentage points")
    )
    ends = join(written(IF(is_reduction, -high, low), digits), " to ", written(IF(is_reduction, -low, high), digits))
    span = scope.text("span", "The interval in words", ends)
    interval = scope.text(
        "interval",
        "Its name",
        join(settings.level_words, " credible interval", evidence.on_grid("interval", " on the grid")),
    )
    rates = _rates(scope, evidence, digits)
    first = join(
        *("The rate of ", settings.outcome, " was ", rates[0], " for ", treatment, " and ", rates[1], " for ", control),
        *(": an estimated ", name, " of ", size, " (", interval, ": ", span, ")."),
    )
    better, equal, worse = _chances(scope, evidence)
    claim = scope.text("claim", "The claim", join(treatment, " truly has the ", IF(lower, "lower", "higher"), " rate"))
    three_ways = join(
        *(" probability that ", claim, " is ", better, ", that the two are equal ", equal),
        *(", and that it has the ", IF(lower, "higher", "lower"), " rate ", worse, "."),
    )
    usual = three_ways if _tests_equality(evidence) else join(" probability that ", claim, " is ", better, ".")
    second = evidence.either(join("On this grid, the", three_ways), join("The", usual))
    headlines = [
        row(scope.text("chance_label", "Label", join("Probability that ", claim)), better),
        row(
            scope.text(
                "size_label",
                "Label",
                join("Estimated ", name, IF(lower, "", join(", ", treatment, " minus ", control))),
            ),
            size,
        ),
        row(interval, scope.text("span_words", "With its unit", join(span, " points"))),
        *_more_headlines(scope, evidence, equal),
    ]
    return Said(
        (scope.text("data", "On the data", first), scope.text("chance", "On the chance", second)),
        tuple(headlines),
        rates,
        better,
    )


def _more_headlines(scope: Scope, evidence: Evidence, equal: Block) -> list[Row]:
    curves, label = evidence.curves, "Probability that the rates are equal"
    if len(evidence.samples) == 1:
        label = "Probability that it is exactly that"
    if curves and curves.bayes_factor is not None and _tests_equality(evidence):
        factor = curves.bayes_factor
        odds = MAX(factor, 1 / MAX(factor, 1e-9))
        size = IF(odds > 1e6, "over a million", written(odds, IF(odds < 100, 1, 0)))
        words = scope.text(
            "factor_words", "Bayes factor in words", join(size, " to 1 ", IF(factor < 1, "against", "for"), " equality")
        )
        return [row(label, equal), row("Bayes factor: the data's own odds", words)]
    ratio = (curves.ratio or curves.odds_ratio) if curves else None
    if curves is None or evidence.axes.is_listed:
        return [row(label, equal)]
    other_label: Term = ""
    other: Term = ""
    if ratio and ratio is curves.ratio:
        lower = evidence.settings.prefers_lower
        is_reduction = AND(lower, curves.reading.means[0] <= curves.reading.means[1])
        digits = scope.add("lift_decimals", "Decimals for the lift", decimals_for(100 * (ratio.high - ratio.low)) - 1)
        low, high = IF(is_reduction, 1 - ratio.high, ratio.low - 1), IF(is_reduction, 1 - ratio.low, ratio.high - 1)
        other = join(
            written(100 * low, digits), "% to ", IF(high > 1e4, "over a million", written(100 * high, digits)), "%"
        )
        other_label = join("The same as a relative ", IF(lower, IF(is_reduction, "reduction", "increase"), "lift"))
    elif ratio:
        other = join(
            written(ratio.low, decimals_for(ratio.low / 10)), " to ", written(ratio.high, decimals_for(ratio.low / 10))
        )
        other_label = join(evidence.settings.level_words, " credible interval for the odds ratio")
    return [
        row(
            scope.text("last_label", "Label", evidence.either(label, other_label)),
            scope.text("last", "The last headline", evidence.either(equal, other)),
        )
    ]


def _estimated(scope: Scope, evidence: Evidence) -> Said:
    settings, lower, (sample,) = evidence.settings, evidence.settings.prefers_lower, evidence.samples
    assert settings.above is not None
    low = scope.add("low", "Low end, in percent", 100 * evidence.leading(lambda each: each.interval.low))
    high = scope.add("high", "High end", 100 * evidence.leading(lambda each: each.interval.high))
    digits = _digits(scope, evidence, high - low)
    size = scope.text(
        "size", "Estimate", join(written(100 * evidence.leading(lambda each: each.means[0]), digits), "%")
    )
    span = scope.text("span", "The interval in words", join(written(low, digits), "% to ", written(high, digits), "%"))
    on_grid = join("most probable values on the grid, holding ", settings.level_words, " or more")
    interval = scope.text(
        "interval", "Its name", evidence.either(on_grid, join(settings.level_words, " credible interval"))
    )
    rates = _rates(scope, evidence, digits)
    first = join(
        *("The rate of ", settings.outcome, " was ", rates[0], " (", sample.counts.successes, " of ", sample.trials),
        *("): the true rate is an estimated ", size, " (", interval, ": ", span, ")."),
    )
    better, equal, worse = _chances(scope, evidence)
    value = scope.text("value", "The value", join(as_typed(100 * settings.above), "%"))
    claim = scope.text("claim", "The claim", join("the true rate is ", IF(lower, "below ", "above "), value))
    three_ways = join(
        *(" probability that ", claim, " is ", better, ", equal to it ", equal),
        *(", and ", IF(lower, "above", "below"), " it ", worse, "."),
    )
    usual = three_ways if _tests_equality(evidence) else join(" probability that ", claim, " is ", better, ".")
    second = evidence.either(join("On this grid, the", three_ways), join("The", usual))
    headlines = [
        row("Estimated true rate", size),
        row(scope.text("interval_label", "Label", evidence.either("Most probable values on the grid", interval)), span),
        row(scope.text("chance_label", "Label", join("Probability that ", claim)), better),
        *_more_headlines(scope, evidence, equal),
    ]
    return Said(
        (scope.text("data", "On the data", first), scope.text("chance", "On the chance", second)),
        tuple(headlines),
        rates,
        better,
    )


def _questions(scope: Scope, evidence: Evidence) -> list[Block]:
    """The threshold, the ratio's threshold and the margin, each on the side that is good news."""
    settings, lower, found = evidence.settings, evidence.settings.prefers_lower, []
    treatment, control = evidence.samples[0].label, evidence.samples[-1].label
    bound = IF(lower, "at most ", "at least ")

    def chance(name: str, asked: Block, good: Callable[[Any], Any], if_lower: Callable[[Any], Any]) -> Block:
        probability = IF(lower, evidence.leading(if_lower), evidence.leading(good))
        return percent(scope, f"{name}_chance", f"P({name.replace('_', ' ')})", IF(ISNUMBER(asked), probability, 0))

    def ask(name: str, is_asked: Expr, *words: Term) -> None:
        opening = join("The probability", evidence.on_grid(name, " on the grid"), " that ")
        found.append(scope.text(name, f"On the {name.replace('_', ' ')}", IF(is_asked, join(opening, *words, "."), "")))

    if (x := settings.threshold) is not None:
        p = chance(
            "threshold",
            x,
            lambda each: each.threshold and each.threshold.at_least,
            lambda each: each.threshold and each.threshold.at_most,
        )
        points = scope.text("threshold_points", "The threshold in points", as_typed(100 * ABS(x)))
        is_allowance = IF(lower, x > 0, x < 0)
        claim = IF(is_allowance, " is no more than ", " is at least ")
        ask(
            "threshold",
            x.differs(0),
            treatment,
            claim,
            points,
            " percentage points ",
            IF(x > 0, "above ", "below "),
            control,
            " is ",
            p,
        )
    if (x := settings.ratio_threshold) is not None:
        p = chance(
            "ratio_threshold",
            x,
            lambda each: each.ratio_threshold and each.ratio_threshold.at_least,
            lambda each: each.ratio_threshold and each.ratio_threshold.at_most,
        )
        ask(
            "ratio_threshold",
            ISNUMBER(x),
            "the rate for ",
            treatment,
            " is ",
            bound,
            x,
            " times that for ",
            control,
            " is ",
            p,
        )
    if (x := settings.margin) is not None:
        within = chance(
            "within",
            x,
            lambda each: each.margin and each.margin.within,
            lambda each: each.margin and each.margin.within,
        )
        beyond = chance(
            "beyond", x, lambda each: each.margin and each.margin.above, lambda each: each.margin and each.margin.below
        )
        points = scope.text("margin_points", "The margin in points", IF(ISNUMBER(x), as_typed(100 * x), ""))
        ask(
            "margin",
            ISNUMBER(x),
            "the rates are within ",
            points,
            " percentage points of each other is ",
            within,
            ", and that ",
            treatment,
            " is better by more than that, ",
            beyond,
        )
    return found


def _unfit(scope: Scope, evidence: Evidence) -> Block:
    """If the grid leads but does not suit the counts, say so, and give the curves' figure."""
    fit, curves = evidence.fit, evidence.curves
    coarse = "This grid is too coarse for these counts"
    misses = (
        "The prior table misses where the data point, at least in part"
        if evidence.is_table
        else "This grid misses part of the posterior"
    )
    ending: Term = ", so these figures depend on the grid."
    if curves:
        better = IF(evidence.settings.prefers_lower, curves.reading.p_lower, curves.reading.p_higher)
        ending = join(
            ": with no grid, the first probability is ",
            percent(scope, "no_grid", "P(better) with no grid", better),
            ".",
        )
    words = IF(OR(fit.misses, fit.is_coarse), join(IF(fit.misses, misses, coarse), ending), "")
    return scope.text("unfit", "On the grid", evidence.either(words, ""))


def caution(scope: Scope, evidence: Evidence) -> Expr:
    """What to do about a grid that does not suit the counts."""
    fit, grid = evidence.fit, evidence.grid
    can_follow = evidence.curves is not None and not evidence.axes.is_listed
    advice = "Clear its start and step to let it follow them." if can_follow else "Build it again with another grid."
    misses = f"Caution: this grid misses part of the posterior for these counts. {advice}"
    fixed = IF(
        fit.misses, misses, IF(fit.is_coarse, f"Caution: this grid is too coarse for these counts. {advice}", "")
    )
    if evidence.curves is None or not can_follow:
        return fixed
    curves = evidence.curves.reading
    gap = ABS(grid.p_higher - grid.p_lower - (curves.p_higher - curves.p_lower)) / 2
    apart = scope.add("grid_gap", "Gap between grid and curves in P(higher), with half of any ties", gap)
    rough = "The slices are a rough picture of these counts. The answer comes from the curves."
    if curves.interval is None:
        rough = "The slices are a rough picture, and so is whatever the answer gives on the grid. The rest is not."
    return evidence.either(fixed, IF(OR(apart > 0.05, MIN(*fit.steps) > 2), rough, ""))
