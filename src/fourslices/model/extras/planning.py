"""Is it worth going on? The chance that the beta curves' answer ends over the bar at the planned size."""

from dataclasses import dataclass
from typing import Any

from fourslices.formula.expression import Block, Expr
from fourslices.formula.functions import BETADIST, IF, MAX, ROUND, blank_unless, flag, join, total
from fourslices.formula.scope import Scope, Stage
from fourslices.model.answer.evidence import Evidence
from fourslices.model.extras.future import Future, beta_binomial, chance_of_at_least, log_ways, oriented
from fourslices.model.extras.part import Addition
from fourslices.model.extras.winning import winning_counts
from fourslices.model.results.exhibit import Columns, Exhibit, Figures, Row, row
from fourslices.model.results.query import Query
from fourslices.model.results.words import percent, with_commas
from fourslices.study.inputs import BAR, PLANNED
from fourslices.study.prior import Cells
from fourslices.study.spec import Study

_MOST_SUMMED = 1000
_BASE, _ROUNDS = 32, 6
"""The search tells 32^6 counts apart, which is over a billion."""
_TIE = 1e-12
"""A probability that is no more than this over the bar is the bar itself, but for rounding."""
_HIGHEST_BAR = 0.9995
_NOTE = "The trials to come are predicted from the beta curves, with no grid. The study is judged once, at its end."


@dataclass(frozen=True)
class Outlook:
    """The chance of ending over the bar, as a number and in words, and what stands behind it."""

    chance: Block
    words: Block
    rows: tuple[Row, ...] = ()
    listings: tuple[Exhibit, ...] = ()


def size_of(study: Study) -> None:
    return None


def cells_of(study: Study) -> Cells:
    return {PLANNED.name: study.planned, BAR.name: study.bar}


def options_of(cells: Cells) -> dict[str, Any]:
    return {each.name: cells[each.name] for each in (PLANNED, BAR)}


def add(scope: Scope, evidence: Evidence, size: None) -> Addition:
    query, samples = evidence.query, evidence.query.samples
    scope = scope.section("The planned end", "What is still to come, and the chance in words.")
    planned, bar = scope.input(PLANNED), scope.input(BAR)
    futures, rows = [], []
    for sample, curve in zip(samples, evidence.prior.posteriors, strict=True):
        to_come = scope.within(sample.role).add("to_come", "To come", MAX(planned - sample.trials, 0), "count")
        futures.append(Future(curve.a, curve.b, to_come))
        rows.append(row(sample.titled("Trials to come"), to_come))
    outlook = (_for_one if len(samples) == 1 else _for_two)(scope, query, futures, bar)
    is_ahead = planned >= MAX(*(sample.trials for sample in samples))
    scope.add("predictive_p_success", "Chance of ending over the bar", blank_unless(is_ahead, outlook.chance))
    trials = join(with_commas(planned), " trials", " in each group" if samples[0].role else "")
    opening = join(evidence.axes.if_fixed("With no grid, if", "If"), " the study runs to ", trials, ", the chance is ")
    words = join(
        opening, outlook.words, " that it ends more than ", ROUND(100 * bar, 8), "% sure that ", query.claim.words, "."
    )
    passed = join("The study has passed its planned size of ", trials, ".")
    sentence = scope.text("planned_sentence", "On the planned end", IF(is_ahead, words, passed))
    chance = scope.text("plan_outlook", "Chance of ending over the bar", IF(is_ahead, outlook.words, ""))
    tables = (
        Figures("The plan", ("",), (row(planned.label, planned), row(bar.label, bar))),
        Figures("The outlook", ("",), (*rows, *outlook.rows, row(chance.label, chance))),
    )
    sheet = Exhibit("Planning", "The chance of ending over the bar", _NOTE, (*tables, sentence))
    return Addition((sheet, *outlook.listings), sentence)


def _for_one(scope: Scope, query: Query, futures: list[Future], bar: Block) -> Outlook:
    """Find the count that it takes, and the chance of reaching that."""
    (future,), lower, value = futures, query.prefers_lower, query.line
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
    chance = scope.add("plan_chance", "Chance of ending over the bar", leading, "probability")

    enough = IF(lower, join("at most ", m - needed), join("at least ", needed))
    words = scope.text("plan_enough", "What it takes", IF(needed > m, "none will do", IF(needed > 0, enough, "any")))
    label = scope.text("plan_enough_label", "Label", join("Number of ", query.outcome, " that it takes"))
    rounded = percent(scope, "plan_chance", "The chance", chance)
    said = scope.text("plan_words", "Or if it is settled", IF(needed > m, "0%", IF(needed > 0, rounded, "100%")))
    return Outlook(chance, said, rows=(row(label, words),))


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


def _for_two(scope: Scope, query: Query, futures: list[Future], bar: Block) -> Outlook:
    """List the ways that the study may end, and add up those that are over the bar."""
    message = join("For two groups the bar can be at most ", 100 * _HIGHEST_BAR, "%. Lower it.")
    scope.check("bar_in_reach", "The bar is within the method's reach", bar <= _HIGHEST_BAR, message, Stage.SETTINGS)
    found = winning_counts(scope.within("plan"), futures[0], futures[1], bar, query)
    chance = scope.add("plan_chance", "Chance of ending over the bar", total(found.products), "tally")
    about = join("about ", ROUND(100 * chance, 0), "%")
    words = IF(chance < 0.005, "under 1%", IF(chance > 0.995, "over 99%", about))

    def either_group(first: Block, second: Block) -> Expr:
        return IF(found.lists_treatment.equals(1), first, second)

    (treatment, control), outcome = (sample.label for sample in query.samples), query.outcome
    counted = IF(found.counts_failures.equals(1), join("trials without ", outcome), outcome)
    groups = join(either_group(treatment, control), ", and the other is ", either_group(control, treatment))
    caption = join("The counts are of the ", counted, " still to come. The listed group is ", groups, ".")
    table = Columns("", found.columns, (*[None] * (len(found.columns) - 1), chance))
    note = (
        "Each row is a count for one group, with the least count for the other that ends the study over the bar. "
        "Where there are too many counts to list, a row stands for its neighbours too. Spare rows stand for none."
    )
    items = scope.text("plan_caption", "What is counted", caption), table
    listing = Exhibit("Endings", "The ways that the study may end", note, items, is_listing=True)
    return Outlook(chance, scope.text("plan_words", "The chance in words", words), listings=(listing,))
