"""What the answer says of its prior and its limits. A line that does not apply is empty."""

from fourslices.formula.expression import Expr, Term, term
from fourslices.formula.functions import ABS, AND, IF, MAX, MIN, join, written
from fourslices.formula.scope import Scope
from fourslices.model.answer.evidence import Evidence
from fourslices.model.results.words import percent

_TOO_FEW = 0.05
"""The data are too few if the two usual priors for knowing nothing give probabilities this far apart."""
_VISIBLE = 0.03
"""An estimate is visibly not what was observed at this share of the interval's width."""
_STAND_IN = (
    "These figures are from the curves, not the slices: this grid cannot follow these counts or this prior, "
    "or a cell was overwritten."
)
_CONFLICT = "The prior and the data conflict: the prior made these counts very unlikely, so check it."


def remarks(scope: Scope, evidence: Evidence) -> list[Expr]:
    """The lines that follow the figures."""
    return [
        *_prior(scope, evidence),
        _shrinkage(scope, evidence),
        IF(evidence.conflict, _CONFLICT, ""),
        evidence.axes.if_fixed(_unfit(scope, evidence), _stand_in(scope, evidence)),
    ]


def _prior(scope: Scope, evidence: Evidence) -> list[Expr]:
    """Name a prior that is not flat, and give the probability under another: the flat one, or else Jeffreys'."""
    flat, exact = evidence.is_flat, evidence.answer.exact
    named = IF(flat, "", join("The prior is ", evidence.prior_words, "."))
    if not exact:
        return [named]
    note = "It is the flat prior, or Jeffreys' if the study's own is flat."
    scope = scope.subsection("other", "The same data under another prior", note)
    start = scope.add("shape", "Its shapes", IF(flat, 0.5, 1))
    shapes = [
        each.add(scope, name, f"Shape {name}", count + start)
        for each in evidence.samples
        for name, count in zip("ab", each.counts, strict=True)
    ]
    other = scope.add("probability", "The claim's probability", evidence.rates.chance(scope, shapes))
    own = percent(scope, "own", "The study's own", exact["probability"])
    said = percent(scope, "said", "The other", other)
    both = join("with no grid, the probability is ", own, " under a flat prior and ", said, " under Jeffreys'.")
    too_few = join("The data are too few to settle this: ", scope.text("both", "The two in words", both))
    alone = join("The data alone, with a flat prior, give a probability of ", said, ".")
    return [named, IF(flat, IF(ABS(exact["probability"] - other) > _TOO_FEW, too_few, ""), alone)]


def _shrinkage(scope: Scope, evidence: Evidence) -> Expr:
    """Say why, if the estimate is visibly not what was observed."""
    rates, answer = evidence.rates, evidence.answer
    seen = rates.contrast([each.counts.successes / MAX(each.trials, 1) for each in rates.samples])
    seen = scope.add("observed", f"The observed {rates.estimated}", seen)
    gap, width = ABS(seen - answer.figures["estimate"]), answer.figures["high"] - answer.figures["low"]
    shows = AND(
        gap > _VISIBLE * width,
        100 * gap > term(10) ** -answer.decimals,
        MIN(*(each.trials for each in rates.samples)) > 0,
    )
    visible = scope.flag("differs", "The estimate is visibly not that", shows)
    flat = "every rate starts out equally likely, which pulls small samples towards 50%"
    why = join(
        IF(evidence.is_flat, flat, "it also draws on the prior"),
        evidence.axes.if_fixed(", and only the grid's values count", ""),
    )
    words = join(
        "The estimate is not the observed ", written(100 * seen, answer.decimals), f"{rates.sign}{rates.unit}, because "
    )
    return IF(visible.equals(1), join(words, scope.text("why", "Why it differs", why), "."), "")


def _stand_in(scope: Scope, evidence: Evidence) -> Expr:
    """Say so, if the curves stand in for the slices."""
    words = _STAND_IN
    if evidence.curves and evidence.curves.interval is None:
        words += " The interval, and any threshold or margin, have only the slices, and are rough."
    return IF(evidence.answer.is_from_slices, "", scope.text("stand_in", "If the curves stand in", words))


def _unfit(scope: Scope, evidence: Evidence) -> Expr:
    """If a fixed grid does not suit the counts, say so, and give the curves' figure."""
    fit, exact = evidence.fit, evidence.answer.exact
    ending: Term = ", so these figures depend on it."
    if exact:
        ending = join(
            ": with no grid, the probability is ", percent(scope, "no_grid", "With no grid", exact["probability"]), "."
        )
    fault = IF(fit.misses, "This grid misses part of where the data point", "This grid is too coarse for these counts")
    return IF(fit.is_poor, scope.text("unfit", "If the grid does not suit", fault, ending), "")


def caution(evidence: Evidence) -> Expr:
    """What to do about a fixed grid that does not suit the counts."""
    # Only a grid that can follow the counts is compared with the curves.
    fit, can_follow = evidence.fit, evidence.answer.comparison
    advice = "With no start or step, it would follow the counts." if can_follow else "Try another grid."
    fault = IF(fit.misses, "misses part of the posterior", "is too coarse")
    return evidence.axes.if_fixed(IF(fit.is_poor, join("Caution: this grid ", fault, f". {advice}"), ""), "")
