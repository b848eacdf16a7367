"""Is it worth going on? The chance that the claim's probability ends over the bar at the planned size."""

from fourslices.formula.expression import Block, Expr
from fourslices.formula.functions import BETADIST, IF, MAX, ROUND, blank_unless, join, total
from fourslices.formula.scope import Scope
from fourslices.model.answer.evidence import Evidence
from fourslices.model.extras import Addition
from fourslices.model.extras.future import Future
from fourslices.model.extras.winning import endings
from fourslices.model.results.exhibit import Exhibit, Row, listed, row
from fourslices.model.results.query import Query
from fourslices.model.results.search import last_short
from fourslices.model.results.words import in_percent, percent, with_commas
from fourslices.study.inputs import BAR, PLANNED

_MOST_SUMMED = 1000
_BASE, _ROUNDS = 32, 6
"""The search tells 32^6 counts apart, which is over a billion."""
_TIE = 1e-12
"""A probability that is no more than this over the bar is the bar itself, but for rounding."""
_HIGHEST_BAR = 0.9995
_NOTE = "The trials to come are predicted from the beta curves, with no grid. The study is judged once, at its end."


def add(scope: Scope, evidence: Evidence, _: object) -> Addition:
    """The Planning sheet, and a sentence for the answer."""
    rates, samples = evidence.rates, evidence.samples
    scope = scope.section("The planned end", "What is still to come, and the chance in words.")
    planned, bar, own = scope.input(PLANNED), scope.input(BAR), scope.within("plan")
    futures = [
        Future(
            each.add(own, "good_a", "Shape for the good outcome", rates.better(curve.a, curve.b)),
            each.add(own, "good_b", "Shape for the other", rates.better(curve.b, curve.a)),
            each.add(scope, "to_come", "Trials to come", MAX(planned - each.trials, 0), "count"),
        )
        for each, curve in zip(samples, evidence.prior.posteriors, strict=True)
    ]
    rows: list[Row | Block] = [each.trials for each in futures]
    listings = []
    trials = join(with_commas(planned), " trials")
    if len(futures) == 1:
        chance, words, enough = _for_one(own, rates, bar, *futures)
        rows.append(row(own.text("enough_label", "Label", "Number of ", rates.outcome, " that it takes"), enough))
    else:
        message = f"For two groups the bar can be at most {_HIGHEST_BAR:.2%}. Lower it."
        scope.check("bar_in_reach", "The bar is within reach", bar <= _HIGHEST_BAR, message)
        chance, listing = endings(own, rates, bar, *futures)
        listings.append(listing)
        about = join("about ", ROUND(100 * chance, 0), "%")
        words = IF(chance < 0.005, "under 1%", IF(chance > 0.995, "over 99%", about))
        trials = join(trials, " in each group")

    is_ahead = planned >= MAX(*(sample.trials for sample in samples))
    scope.add("predictive_p_success", chance.label, blank_unless(is_ahead, chance))
    said = own.text("outlook", chance.label, IF(is_ahead, words, ""))
    opening = join(evidence.axes.if_fixed("With no grid, if", "If"), " the study runs to ", trials, ", the chance is ")
    ahead = join(opening, said, " that it ends more than ", in_percent(bar), "% sure that ", rates.claim, ".")
    passed = join("The study has passed its planned size of ", trials, ".")
    sentence = own.text("sentence", "On the planned end", IF(is_ahead, ahead, passed))
    items = listed("The plan", planned, bar), listed("The outlook", *rows, said), sentence
    return Addition((Exhibit("Planning", "The chance of ending over the bar", _NOTE, items), *listings), sentence)


def _for_one(scope: Scope, query: Query, bar: Block, good: Future) -> tuple[Block, Expr, Block]:
    """One rate's chance of ending over the bar, the same in words, and in words the count that it takes."""
    note = "Good outcomes are the successes or, if lower is better, the failures. More of them can only help."
    scope, m = scope.section("The planned end: good outcomes", note), good.trials
    value = scope.add("value", "Their rate must exceed", query.better(query.line, 1 - query.line))

    def is_short(_: Scope, number: Block) -> Expr:
        """Whether the study ends short of the bar with one good outcome fewer than the number."""
        count = number - 1
        return IF(count <= m, 1 - BETADIST(value, good.a + count, good.b + (m - count)) <= bar + _TIE, 0)

    needed = last_short(scope, "The planned end: how many good outcomes it takes", _BASE, _ROUNDS, is_short)

    note = f"With up to {_MOST_SUMMED:,} to come, it is a sum of beta-binomial probabilities."
    scope = scope.section("The planned end: the chance of enough good outcomes", note)
    k = scope.counter("count", "Good outcomes to come", 0, _MOST_SUMMED + 1)
    chances = scope.add("probabilities", "Probability", IF(k <= m, good.chance_of(k), 0))
    reached = IF(m <= _MOST_SUMMED, total((k >= needed) * chances), good.chance_of_at_least(scope, needed))
    chance = scope.add("chance", "Chance of ending over the bar", reached, "probability")

    words = IF(needed > m, "0%", IF(needed > 0, percent(scope, "chance", "The chance", chance), "100%"))
    enough = IF(needed > 0, query.better(join("at least ", needed), join("at most ", m - needed)), "any")
    return chance, words, scope.text("enough", "What it takes", IF(needed > m, "none will do", enough))
