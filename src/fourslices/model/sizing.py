"""The size of a study before it has any data: the chance of ending over the bar, if the true rates are as assumed.

The analysis has flat priors, so after n trials a true rate T is expected to be estimated as (nT + 1) / (n + 2). The
posterior of the difference, and the spread of its mean from study to study, are both taken to be normal.
"""

from dataclasses import replace
from functools import cache

from fourslices.formula.checks import tally
from fourslices.formula.expression import Block, Expr
from fourslices.formula.functions import (
    ABS,
    IF,
    INT,
    ISNUMBER,
    LOG10,
    LOWER,
    MAX,
    MIN,
    NORMSDIST,
    NORMSINV,
    ROUND,
    SQRT,
    blank_unless,
    join,
)
from fourslices.formula.scope import Register, Scope, Stage
from fourslices.model.results.exhibit import Plot, Series
from fourslices.model.results.search import last_short
from fourslices.model.results.words import in_percent, with_commas
from fourslices.study.inputs import BAR, LOWER_IS_BETTER, MAX_TRIALS, PLANNED, THRESHOLD

_BAR = replace(BAR, subject="Each of the bar and the power")
_RATE = replace(BAR, prompt="What you expect.", low=0, subject="Each rate", advice="Type it with its sign, such as 2%.")
INPUTS = {
    each.name: each
    for each in (
        replace(_RATE, name="treatment_rate", label="The treatment's true rate"),
        replace(_RATE, name="control_rate", label="The control's true rate"),
        LOWER_IS_BETTER,
        THRESHOLD,
        _BAR,
        replace(_BAR, name="power", label="The power", prompt="The chance of success to aim for, such as 80%."),
        replace(PLANNED, prompt="A size to try. It may be empty.", low=1, optional=True),
    )
}
_FEWEST = 10
"""With fewer of an outcome expected in a group, the approximation's error is unknown."""


@cache
def sizing() -> tuple[Register, Plot]:
    """Make every block of a plan, and its chart. The inputs change none of them."""
    scope = Scope().section("Working", "What every size shares.")
    treatment, control, lower, threshold, bar, power, planned = map(scope.input, INPUTS.values())
    side = scope.add("side", "Better is higher (1) or lower (-1)", IF(LOWER(lower).equals("yes"), -1, 1))
    null = scope.add("null_rate", "Treatment's rate at the threshold", control + threshold)

    def chance_at(own: Scope, n: Block, rate: Block = treatment) -> Expr:
        t = own.add("treatment", "Treatment's expected estimate", (n * rate + 1) / (n + 2))
        c = own.add("control", "Control's expected estimate", (n * control + 1) / (n + 2))
        spare = side * (t - c - threshold) - NORMSINV(bar) * SQRT((t * (1 - t) + c * (1 - c)) / (n + 3))
        spread = SQRT((rate * (1 - rate) + control * (1 - control)) * n) / (n + 2)
        return NORMSDIST(own.add("spare", "Expected lead over the bar", spare) / spread)

    short = last_short(scope, "The size", 10, 9, lambda own, n: chance_at(own, n) < power)
    scope = scope.section("The results", "One more than falls short reaches the power.")
    found = scope.add("found", "Size found", short + 1)
    way = IF(side > 0, "above", "below")
    never = join(
        "These rates can never reach the power. Treatment minus control must be ",
        way,
        " the threshold. Is lower better?",
    )
    scope.check("lead", "The treatment is better", side * (treatment - null) > 1e-12, never)
    message = "The control's rate plus the threshold must be between 0% and 100%. Five points is 5%."
    scope.check("null", "The threshold is possible", ABS(null - 0.5) < 0.5, message)
    message = "These rates would need over a billion trials in each group. Plan for a larger difference."
    scope.check("size", "The size is possible", found < MAX_TRIALS, message, Stage.RANGE)
    checks = tally(scope)
    passed, is_planned = checks.failed.equals(0), ISNUMBER(planned)

    scope.add("size", "Trials needed in each group", blank_unless(passed, found), "count")
    n = scope.add("tried", "The planned size, or else that found", IF(is_planned, planned, found))
    at_planned = blank_unless(passed * is_planned, chance_at(scope.within("tried"), n))
    chance = scope.add("chance", "Chance of success at the planned size", at_planned, "percent")
    at_null = blank_unless(passed, chance_at(scope.within("null"), n, null))
    alarm = scope.add("false_alarm", "Chance of a false alarm", at_null, "percent")
    step = MAX(1, ROUND(found / 8, -INT(LOG10(found / 8))))
    sizes = scope.add("sizes", "Trials in each group", step * scope.counter("table_row", "Row", 1, 12), "count")
    chances = scope.add("chances", "Chance of success", chance_at(scope.within("table"), sizes), "percent")
    plot = Plot(chances.label, sizes.label, "Chance", (Series(sizes, chances, "line"),), of_probabilities=True)

    scope = scope.section("The answer", "Its words, and its chart's line.")
    points = join(IF(threshold > 0, " plus ", " minus "), in_percent(ABS(threshold)), " points")
    claim = scope.text("claim", "Claim", way, " the control's", IF(threshold.equals(0), "", points))
    needed = join(
        "You need about ", with_commas(found), " trials in each group for a power of ", in_percent(power), "%."
    )
    headline = scope.text("headline", "Headline", IF(passed, needed, join("Check failed.", checks.messages)))
    rarest = MIN(treatment, 1 - treatment, control, 1 - control)
    rough = f"These figures are rough: a group expects fewer than {_FEWEST} of one outcome."
    lines = (
        join(
            "That is the chance of success if the true rates are ",
            in_percent(treatment),
            "% and ",
            in_percent(control),
            "%.",
        ),
        join(
            "Success is ending over ",
            in_percent(bar),
            "% sure, from flat priors, that the treatment's rate is ",
            claim,
            ".",
        ),
        IF(is_planned, join("With ", with_commas(n), " in each group, the chance is ", _about(chance)), ""),
        join("If the treatment's rate is just ", in_percent(null), "%, the chance of a false alarm is ", _about(alarm)),
        IF(rarest * MIN(n, found) < _FEWEST, rough, ""),
    )
    said = [scope.text(f"line_{at}", "Line", IF(passed, line, "")) for at, line in enumerate(lines, 1)]
    scope.text("answer", "Answer", headline, *(IF(each.equals(""), "", join(" ", each)) for each in said))
    return scope.register, plot.with_horizontal(scope, power, "The power")


def _about(chance: Block) -> Expr:
    """End a sentence with a chance, to no more digits than the approximation supports."""
    return IF(chance > 0.99, "over 99%.", join("about ", ROUND(100 * chance, IF(chance < 0.05, 1, 0)), "%."))
