"""Is it worth going on? The chance that the beta curves' answer ends over the bar at the planned size."""

from typing import Any

from fourslices.formula.expression import Block, Expr
from fourslices.formula.functions import BETADIST, IF, MAX, ROUND, flag, join, total
from fourslices.formula.scope import Scope, Stage
from fourslices.model.extras.future import Future, beta_binomial, chance_of_at_least, log_ways, oriented
from fourslices.model.extras.part import Addition, Core
from fourslices.model.extras.winning import winning_counts
from fourslices.model.priors.prior import Cells
from fourslices.model.results.evidence import Evidence
from fourslices.model.results.exhibit import Columns, Exhibit, Figures, Row, row
from fourslices.model.results.words import percent
from fourslices.study.inputs import BAR, PLANNED
from fourslices.study.spec import Study

_MOST_SUMMED = 1000
_BASE, _ROUNDS = 32, 6
"""The search tells 32^6 counts apart, which is over a billion."""
_TIE = 1e-12
"""A probability that is no more than this over the bar is the bar itself, but for rounding."""
_HIGHEST_BAR = 0.9995
_NOTE = "The trials to come are predicted from the beta curves, with no grid. The study is judged once, at its end."


def size_of(study: Study) -> None:
    return None


def cells_of(study: Study) -> Cells:
    return {PLANNED.name: study.planned, BAR.name: study.bar}


def options_of(cells: Cells) -> dict[str, Any]:
    return {each.name: cells[each.name] for each in (PLANNED, BAR)}


def add(scope: Scope, core: Core, size: None) -> Addition:
    evidence, samples = core.evidence, core.evidence.samples
    scope = scope.section("The planned end", "What is still to come, and the chance in words.")
    planned, bar = scope.input(PLANNED), scope.input(BAR)
    least = MAX(1, *(sample.trials for sample in samples))
    message = join("The planned size is each group's final number of trials, so it must be at least ", least, ".")
    scope.check("planned_size", "The planned size covers the trials so far", planned >= least, message, Stage.SETTINGS)
    futures = [
        Future(curve.a, curve.b, scope.within(sample.role).add("to_come", "To come", planned - sample.trials, "count"))
        for sample, curve in zip(samples, core.prior.posteriors, strict=True)
    ]
    rows = [
        row(sample.titled("Trials to come"), future.trials) for sample, future in zip(samples, futures, strict=True)
    ]
    listings: tuple[Exhibit, ...] = ()
    if len(samples) == 1:
        words, needed = _for_one(scope, evidence, futures[0], bar)
        rows.append(needed)
    else:
        words, listing = _for_two(scope, evidence, futures, bar)
        listings = (listing,)
    sentence = _sentence(scope, evidence, planned, bar, words)
    tables = (
        Figures("The plan", ("",), (row(planned.label, planned), row(bar.label, bar))),
        Figures("The outlook", ("",), (*rows, row("Chance of ending over the bar", words))),
    )
    sheet = Exhibit("Planning", "The chance of ending over the bar", _NOTE, (*tables, sentence))
    return Addition((sheet, *listings), sentence)


def _sentence(scope: Scope, evidence: Evidence, planned: Block, bar: Block, chance: Block) -> Block:
    lower, above = evidence.settings.prefers_lower, evidence.settings.above
    if above is None:
        size, claim = " trials in each group", join(evidence.samples[0].label, " is better")
    else:
        size, claim = " trials", join("the rate is ", IF(lower, "below ", "above "), ROUND(100 * above, 8), "%")
    words = join(
        *(evidence.either("With no grid, if", "If"), " the study runs to ", planned, size, ", the chance is ", chance),
        *(" that it ends more than ", ROUND(100 * bar, 8), "% sure that ", claim, "."),
    )
    return scope.text("planned_sentence", "On the planned end", words)


def _for_one(scope: Scope, evidence: Evidence, future: Future, bar: Block) -> tuple[Block, Row]:
    """The chance in words, and the count that it takes."""
    lower, value = evidence.settings.prefers_lower, evidence.settings.above
    assert value is not None
    note = "Good outcomes are the successes or, if lower is better, the failures. More of them can only help."
    own = scope.within("plan").section("The planned end: good outcomes", note)
    good, m = oriented(own, "Good outcomes", future, lower), future.trials
    needed = _least_winning(own, good, own.add("value", "Their rate must exceed", IF(lower, 1 - value, value)), bar)

    note = f"With up to {_MOST_SUMMED:,} to come, it is a sum of beta-binomial probabilities."
    own = own.section("The planned end: the chance of enough good outcomes", note)
    k = own.counter("count", "Good outcomes to come", 0, _MOST_SUMMED + 1)
    formula = IF(k <= m, beta_binomial(log_ways(m, k), k, m - k, good.a, good.b), 0)
    chances = own.add("probabilities", "Probability", formula)
    summed = own.add("summed", "Sum for the counts that are enough", total((k >= needed) * chances))
    leading = IF(m <= _MOST_SUMMED, summed, chance_of_at_least(own, needed, good))
    chance = scope.add("predictive_p_success", "Chance of ending over the bar", leading, "probability")

    enough = IF(lower, join("at most ", m - needed), join("at least ", needed))
    words = scope.text("plan_enough", "What it takes", IF(needed > m, "none will do", IF(needed > 0, enough, "any")))
    label = scope.text("plan_enough_label", "Label", join("Number of ", evidence.settings.outcome, " that it takes"))
    rounded = percent(scope, "plan_chance", "The chance", chance)
    said = scope.text("plan_words", "Or if it is settled", IF(needed > m, "0%", IF(needed > 0, rounded, "100%")))
    return said, row(label, words)


def _least_winning(scope: Scope, good: Future, value: Block, bar: Block) -> Block:
    note = f"Each round tries {_BASE - 1} counts, a step apart, and passes those that leave the study short of the bar."
    scope = scope.section("The planned end: how many good outcomes it takes", note)
    steps = scope.counter("steps", "Steps", 1, _BASE - 1)
    passed: Block | None = None
    for number in range(1, _ROUNDS + 1):
        add, step = scope.within("round", str(number)).add, _BASE ** (_ROUNDS - number)
        k = add("count", f"Round {number}: count", (passed + step * steps if passed else step * steps) - 1)
        final = 1 - BETADIST(value, good.a + k, good.b + (good.trials - k))
        short = add("short", "It falls short (1 = yes)", IF(k <= good.trials, flag(final <= bar + _TIE), 0))
        more = step * total(short)
        passed = add("least", f"Round {number}: it takes at least", passed + more if passed else more)
    assert passed is not None
    return passed


def _for_two(scope: Scope, evidence: Evidence, futures: list[Future], bar: Block) -> tuple[Block, Exhibit]:
    """The chance in words, and the table behind it."""
    message = join(
        *("For two groups the bar can be at most ", 100 * _HIGHEST_BAR),
        "%, since the final probability is only worked out that closely. Lower it.",
    )
    scope.check("bar_in_reach", "The bar is within the method's reach", bar <= _HIGHEST_BAR, message, Stage.SETTINGS)
    found = winning_counts(scope.within("plan"), futures[0], futures[1], bar, evidence.settings.prefers_lower)
    chance = scope.add("predictive_p_success", "Chance of ending over the bar", total(found.products), "tally")
    about = join("about ", ROUND(100 * chance, 0), "%")
    words = IF(chance < 0.005, "under 1%", IF(chance > 0.995, "over 99%", about))

    def either_group(first: Block, second: Block) -> Expr:
        return IF(found.lists_treatment.equals(1), first, second)

    (treatment, control), outcome = (sample.label for sample in evidence.samples), evidence.settings.outcome
    counted = IF(found.counts_failures.equals(1), join("trials without ", outcome), outcome)
    caption = join(
        *("The counts are of the ", counted, " still to come. The listed group is ", either_group(treatment, control)),
        *(", and the other is ", either_group(control, treatment), "."),
    )
    table = Columns("", found.columns, (*[None] * (len(found.columns) - 1), chance))
    note = (
        "Each row is a count for one group, with the least count for the other that ends the study over the bar. "
        "Where there are too many counts to list, a row stands for its neighbours too. Spare rows stand for none."
    )
    items = scope.text("plan_caption", "What is counted", caption), table
    listing = Exhibit("Endings", "The ways that the study may end", note, items, is_listing=True)
    return scope.text("plan_words", "The chance in words", words), listing
