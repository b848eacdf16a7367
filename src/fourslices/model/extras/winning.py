"""Which pairs of future counts end a study of two groups over the bar, and how likely they are.

One group's future counts are listed. In each row the study wins if the other group reaches some least count. A guess
and two steps along the claim's own integral find that count to within one, and a third integral settles it.
"""

from fourslices.formula.expression import Block, Expr
from fourslices.formula.functions import (
    ABS,
    ASIN,
    BETADIST,
    IF,
    INT,
    MAX,
    MEDIAN,
    MIN,
    NORMSINV,
    PI,
    ROUND,
    SIGN,
    SIN,
    SQRT,
    flag,
    join,
    total,
)
from fourslices.formula.scope import Scope
from fourslices.model.extras.future import Future
from fourslices.model.results.exhibit import Columns, Exhibit
from fourslices.model.results.integral import angle_span, chance_higher
from fourslices.model.results.query import Query

_ROWS, _GUESSES = 100, 4
_TIE = 4e-5
"""A final probability within this share of its tail from the bar may be the bar itself, so it is not over it."""
_NOTE = (
    "Each row is a count for one group, with the least count for the other that ends the study over the bar. "
    "Where there are too many counts to list, a row stands for its neighbours too. Spare rows stand for none."
)


def endings(scope: Scope, query: Query, bar: Block, treatment: Future, control: Future) -> tuple[Block, Exhibit]:
    """The chance of ending over the bar, and the table that it is the sum of. Both futures count good outcomes."""
    note = (
        "The group that loses less by being listed is listed. "
        "What is counted is whichever outcome the other group needs more of."
    )
    scope = scope.section("The planned end: which group is listed", note)
    loses_less = _lost_in_listing(scope, "treatment", treatment) < _lost_in_listing(scope, "control", control)
    lists_treatment = scope.flag("lists_treatment", "The treatment is listed", loses_less)
    # The treatment wins by its own good outcomes, or by the control's bad ones.
    listed = _either(scope, "listed", lists_treatment, treatment, control)
    other = _either(scope, "other", lists_treatment, control, treatment)

    counts, widths, weights = _listed_counts(scope.within("listed"), listed)
    needed = _least_winning(scope, other, listed, counts, bar, query.side * query.line)
    tails = scope.add("tails", "Chance of that", other.chance_of_at_least(scope, needed), "share")
    products = scope.add("products", "Probability × chance", weights * tails, "share")
    chance = scope.add("chance", "Chance of ending over the bar", total(products), "tally")

    without = IF(query.better(lists_treatment, 1 - lists_treatment), "trials without ", "")
    counted = join("The counts are of the ", without, query.outcome)
    name = IF(lists_treatment, *(sample.label for sample in query.samples))
    caption = scope.text("caption", "What is counted", counted, " still to come. The listed group is ", name, ".")
    table = Columns("", (counts, widths, weights, needed, tails, products), (*[None] * 5, chance))
    return chance, Exhibit("Endings", "The ways that the study may end", _NOTE, (caption, table), is_listing=True)


def _either(scope: Scope, name: str, test: Expr, if_so: Future, if_not: Future) -> Future:
    """If the test holds, one future with its bad outcomes counted, and otherwise the other as it is."""
    add = scope.within(name).add
    return Future(
        add("a", f"The {name} group: shape a", IF(test, if_so.b, if_not.a)),
        add("b", "... shape b", IF(test, if_so.a, if_not.b)),
        add("trials", "... and trials to come", IF(test, if_so.trials, if_not.trials)),
    )


def _likely(scope: Scope, title: str, future: Future) -> tuple[Block, Block]:
    """The least and the most that the future count is likely to be. Its share of the trials is nearly a beta."""
    m = MAX(future.trials, 1)
    _, low, high = angle_span(scope, title, future.a * m / future.final_size, future.b * m / future.final_size)
    return (
        scope.add("low", "As a count: from", INT(m * SIN(low) ** 2)),
        scope.add("high", "... to", MIN(INT(m * SIN(high) ** 2) + 1, future.trials)),
    )


def _lost_in_listing(scope: Scope, role: str, future: Future) -> Expr:
    """How much it blurs a group's final rate to list its counts. If each likely count gets a row, nothing is lost."""
    low, high = _likely(scope.within(role), role.title(), future)
    return IF(high - low < _ROWS, 0, (high - low) / future.final_size)


def _listed_counts(scope: Scope, listed: Future) -> tuple[Block, Block, Block]:
    """Each row's count, how many counts it stands for, and their probability."""
    note = (
        "Each row takes one count. Any more are shared out in pairs, so that a row has a middle count, "
        "with the fewest towards an end where a small shape makes the curve steep."
    )
    scope = scope.section("The planned end: the listed counts", note)
    add = scope.add
    low, high = _likely(scope, "Likely counts", listed)
    pairs = add("spare_pairs", "Pairs of counts beyond one a row", MAX(INT((high - low + 2 - _ROWS) / 2), 0))
    p = add("crowding_low", "Crowding towards the low end (1 is none)", IF(listed.a < 5, 3, 1))
    q = add("crowding_high", "... and towards the high end", IF(listed.b < 5, 3, 1))
    number = scope.counter("row", "Row", 1, _ROWS)

    def edge(rows: Expr) -> Expr:
        # Rounding twice makes every program settle an exact half the same way.
        return MIN(low + rows + 2 * ROUND(ROUND(pairs * BETADIST(rows / _ROWS, p, q), 4), 0), high + 1)

    start, stop = add("start", "Its first count", edge(number - 1)), add("stop", "The next row's", edge(number))
    counts = add("counts", "Listed group's count", MIN(INT((start + stop - 1) / 2), high), "count")
    widths = add("widths", "Counts that it stands for", stop - start, "count")
    rough = add("rough", "Beta-binomial probability, times the counts", widths * listed.chance_of(counts))
    return counts, widths, add("probabilities", "Probability", rough / total(rough), "share")


def _reach(rate: Expr, size: Expr, score: Expr) -> Expr:
    """About how far from its mean a beta curve has that normal score. `size` is its a + b."""
    return SIN(MEDIAN(0, ASIN(SQRT(rate)) + score / 2 / SQRT(size), PI() / 2)) ** 2 - rate


def _least_winning(scope: Scope, other: Future, listed: Future, counts: Block, bar: Block, lead: Expr) -> Block:
    """For each listed count, the least count that makes the other group higher by `lead`, as surely as the bar.

    It guesses the other's final rate from normal curves, takes one step from the true integral at that guess and then a
    secant step, and tests the nearest whole count.
    """
    note = (
        "The guess at the other group's final rate adds the two curves' reaches towards each other, as squares. "
        "Each try then moves it towards where the claim's normal score would be the bar's."
    )
    scope = scope.section("The planned end: the other group's least winning count", note)
    add = scope.add
    size = add("other_size", "Other group: final a + b", other.final_size)
    listed_size = add("listed_size", "Listed group: final a + b", listed.final_size)
    c = add("final_c", "Listed group: final a", listed.a + counts)
    d = add("final_d", "... and b", listed_size - c)
    wanted, rate = add("bar_score", "The bar's normal score", NORMSINV(bar)), c / listed_size
    reach = add("listed_reach", "The listed group's reach", _reach(rate, listed_size, wanted))
    least, most = other.a / size, 1 - other.b / size
    # How far the other's rate must lead depends on its own spread, and so on that rate.
    gap: Expr = reach
    for number in range(_GUESSES):
        guess = add(f"guess_{number}", "Guess", MEDIAN(least, rate + lead + gap, most))
        gap = SIGN(wanted) * SQRT(_reach(guess, size, -wanted) ** 2 + reach**2)
    variance = 1 / size + rate * (1 - rate) / listed_size / guess / (1 - guess)
    worth = add("worth", "The a + b of one curve as wide as the difference", 1 / variance)

    def chance(name: str, a: Expr) -> Block:
        own = scope.subsection(name, f"The planned end: the claim at the {name} try", "A row is an ending.")
        a = own.add("a", "The other's final a", a)
        return chance_higher(own, a, size - a, c, d, lead)

    def shortfall(name: str, tried: Block) -> Block:
        reached = MEDIAN(1e-7, chance(name, size * tried), 1 - 1e-7)
        return add(f"{name}_shortfall", "The bar's score, less that try's", wanted - NORMSINV(reached))

    short = shortfall("first", guess)
    second = add("second_try", "Second try", MEDIAN(least, guess + _reach(guess, worth, short), most))
    still_short = shortfall("second", second)
    last = second + IF(ABS(short - still_short) > 1e-3, still_short * (second - guess) / (short - still_short), 0)
    nearest = add("nearest", "Nearest count", MEDIAN(0, ROUND(size * last - other.a, 0), other.trials))
    falls_short = chance("last", other.a + nearest) <= bar + _TIE * MIN(bar, 1 - bar)
    return add("needed", "The other needs at least", nearest + flag(falls_short), "count")
