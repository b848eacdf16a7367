"""Which pairs of future counts end a study of two groups over the bar, and how likely they are.

One group's future counts are listed. In each row the study wins if the other group reaches some least count. Two steps
along the claim's own integral find that count to within one, and a third settles it.
"""

from dataclasses import dataclass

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
    ROUND,
    SIN,
    SQRT,
    flag,
    total,
)
from fourslices.formula.scope import Scope
from fourslices.model.extras.future import Future, beta_binomial, chance_of_at_least, log_ways, oriented
from fourslices.model.results.integral import chance_higher
from fourslices.model.results.query import Query

_ROWS, _STEPS = 100, 2
_TIE = 4e-5
"""A final probability within this share of its tail from the bar may be the bar itself, so it is not over it."""


@dataclass(frozen=True)
class Winning:
    """The products sum to the chance of ending over the bar. The flags are 1 or 0."""

    columns: tuple[Block, ...]
    products: Block
    lists_treatment: Block
    counts_failures: Block


@dataclass(frozen=True)
class Spread:
    """How many counts a group's future may plausibly have, and the standard deviation of its final rate."""

    counts: Block
    sd: Block


def winning_counts(scope: Scope, treatment: Future, control: Future, bar: Block, query: Query) -> Winning:
    """List one group's future counts, each with the chance that the other group then does well enough."""
    note = (
        "A group whose likely counts all fit the table is listed, and otherwise the one with less left to chance. "
        "What is counted is whichever outcome the other group needs more of."
    )
    scope = scope.section("The planned end: which group is listed", note)
    first, second = _spread(scope, "treatment", treatment), _spread(scope, "control", control)
    # Listing every count is exact. So a group whose counts all fit is listed, if just one does.
    treatment_fits, control_fits = (flag(each.counts <= _ROWS) for each in (first, second))
    choice = IF(treatment_fits.equals(control_fits), flag(first.sd < second.sd), treatment_fits)
    lists_treatment = scope.add("lists_treatment", "The treatment is listed (1 = yes)", choice)
    reverses = query.better(lists_treatment, 1 - lists_treatment)
    counts_failures = scope.add("counts_failures", "Failures are counted (1 = yes)", reverses)

    def chosen(name: str, if_so: Future, if_not: Future) -> Future:
        own, is_so = scope.within(name), lists_treatment.equals(1)
        future = Future(
            own.add("own_a", f"The {name} group: shape a", IF(is_so, if_so.a, if_not.a)),
            own.add("own_b", "... shape b", IF(is_so, if_so.b, if_not.b)),
            own.add("trials", "... and trials to come", IF(is_so, if_so.trials, if_not.trials)),
        )
        return oriented(own, "For what is counted", future, counts_failures.equals(1))

    listed, other = chosen("listed", treatment, control), chosen("other", control, treatment)
    counts, widths, weights = _listed_counts(scope.within("listed"), listed)
    needed = _least_winning(
        scope, other, listed, counts, bar, scope.add("lead", "The lead that it needs", query.side * query.line)
    )
    tails = scope.add("tails", "Chance of that", chance_of_at_least(scope, needed, other), "share")
    products = scope.add("products", "Probability × chance", weights * tails, "share")
    return Winning((counts, widths, weights, needed, tails, products), products, lists_treatment, counts_failures)


def _likely(scope: Scope, title: str, future: Future) -> tuple[Block, Block, Block]:
    """The future count's standard deviation, and its ends: five of those each way, and more along a long tail."""
    a, b, m, add = future.a, future.b, future.trials, scope.add
    mean = add("mean", f"{title}: mean count", m * a / (a + b))
    sd = add("sd", "... its standard deviation", SQRT(mean * b / (a + b) * (a + b + m) / (a + b + 1)))
    skew = add("skew", "... its skewness times that", (a + b + 2 * m) * (b - a) / (a + b + 2) / (a + b))
    low = add("low", "... from", MAX(0, INT(mean - 5 * sd + 3 * MIN(skew, 0))))
    return sd, low, add("high", "... to", MIN(m, INT(mean + 5 * sd + 3 * MAX(skew, 0)) + 1))


def _spread(scope: Scope, role: str, future: Future) -> Spread:
    scope = scope.within(role)
    sd, low, high = _likely(scope, role.title(), future)
    counts = scope.add("likely_counts", "... which is this many counts", high - low + 1)
    return Spread(counts, scope.add("rate_sd", "... its final rate's sd", sd / (future.a + future.b + future.trials)))


def _listed_counts(scope: Scope, listed: Future) -> tuple[Block, Block, Block]:
    """Each row's count, how many counts it stands for, and their probability."""
    note = (
        "Each row takes one count. Any more are shared out in pairs, so that a row has a middle count, "
        "with the fewest towards an end where a small shape makes the curve steep."
    )
    scope = scope.section("The planned end: the listed counts", note)
    add, m = scope.add, listed.trials
    _, low, high = _likely(scope, "Likely counts", listed)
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
    each = beta_binomial(log_ways(m, counts), counts, m - counts, listed.a, listed.b)
    rough = add("rough", "Beta-binomial probability, times the counts", widths * each)
    sum_ = add("rough_total", "Sum of those", total(rough))
    return counts, widths, add("probabilities", "Probability", rough / sum_, "share")


def _least_winning(scope: Scope, other: Future, listed: Future, counts: Block, bar: Block, lead: Block) -> Block:
    """For each listed count, the least count that makes the other group higher by `lead`, as surely as the bar."""
    note = (
        "The other group's final rate is sought as the angle whose sine squared it is. "
        "Each step moves it along a straight line, to where the normal score of P(better) would be the bar's."
    )
    scope = scope.section("The planned end: the other group's least winning count", note)
    add, m = scope.add, other.trials
    size = add("other_size", "Other group: final a + b", other.a + other.b + m)
    listed_size = add("listed_size", "Listed group: final a + b", listed.a + listed.b + listed.trials)
    c = add("final_c", "Listed group: final a", listed.a + counts)
    d = add("final_d", "... and b", listed.b + (listed.trials - counts))
    wanted = add("bar_score", "The bar's normal score", NORMSINV(bar))
    rate = add("listed_rate", "Its final rate", c / listed_size)
    target = add("target", "That, with the lead", MEDIAN(0.5 / size, rate + lead, 1 - 0.5 / size))
    spread = SQRT(1 / size + rate * (1 - rate) / listed_size / MAX(target * (1 - target), 1 / listed_size)) / 2
    sd = add("angle_sd", "Standard deviation of the difference, as an angle", spread)
    lowest = add("lowest_angle", "Angle with none more", ASIN(SQRT(other.a / size)))
    highest = add("highest_angle", "Angle with all", ASIN(SQRT((other.a + m) / size)))

    def chance(name: str, a: Expr) -> Block:
        own = scope.within(name).section(
            f"The planned end: the claim's probability at try {name}", "A row is an ending."
        )
        shape = own.add("a", "The other's final a", a)
        return chance_higher(own, shape, own.add("b", "... and b", size - shape), c, d, lead)

    angle = add("angle", "First angle", MEDIAN(lowest, ASIN(SQRT(target)) + wanted * sd, highest))
    before: tuple[Block, Block] | None = None
    for number in range(1, _STEPS + 1):
        reached = MEDIAN(1e-7, chance(str(number), size * SIN(angle) ** 2), 1 - 1e-7)
        score = add(f"score_{number}", f"Try {number}: normal score", NORMSINV(reached))
        slope: Expr = sd
        if before:
            last_angle, last_score = before
            slope = IF(ABS(score - last_score) > 1e-3, (angle - last_angle) / (score - last_score), sd)
        before = angle, score
        angle = add(f"angle_{number}", "Next angle", MEDIAN(lowest, angle + (wanted - score) * slope, highest))
    nearest = add("nearest", "Nearest count", MEDIAN(0, ROUND(size * SIN(angle) ** 2 - other.a, 0), m))
    over = add("over", "The bar, with room for rounding", bar + _TIE * MIN(bar, 1 - bar))
    least = nearest + flag(chance(str(_STEPS + 1), other.a + nearest) <= over)
    return add("needed", "The other needs at least", least, "count")
