"""The answer in words: a headline and a few short lines, the same in the workbook, the terminal and the handout."""

from collections.abc import Sequence

from fourslices.formula.checks import Checks
from fourslices.formula.expression import Block, Blocks, Expr
from fourslices.formula.functions import CHAR, IF, MAX, MIN, SUBSTITUTE, join, joined, written
from fourslices.formula.scope import Scope
from fourslices.model.answer.evidence import Evidence
from fourslices.model.answer.remarks import caution, remarks
from fourslices.model.extras import Addition
from fourslices.model.results.words import decimals_for, percent

_PROBABLY = 0.8
_NEW_LINE = CHAR(10)


class Conclusion:
    """The answer in words, between the sentences of any extras. A failed check replaces it."""

    def __init__(self, scope: Scope, evidence: Evidence, checks: Checks, additions: Sequence[Addition]) -> None:
        own = scope.subsection("answer", "The answer, in parts", "The first sheet joins these.")
        self.observed = _observed(own, evidence)
        always = [each.sentence for each in additions if each.sentence and each.leads]
        always += _headline(own, evidence), *_data(own, evidence, self.observed)
        figures, grid = evidence.answer.figures, evidence.read_off.reading
        sometimes = [
            *evidence.rates.questions(own, evidence.axes, figures, grid, evidence.curves),
            _equality(own, evidence),
            *remarks(own, evidence),
            *(each.sentence for each in additions if each.sentence and not each.leads),
        ]
        lines = joined(_NEW_LINE, always[1:])
        for at, line in enumerate(sometimes, 1):
            so_far = own.text(f"lines_{at}", "The lines so far", lines)
            said = own.text(f"line_{at}", "One more, if it applies", line)
            lines = join(so_far, IF(said.equals(""), "", _NEW_LINE), said)
        failed = checks.failed > 0
        self.headline = scope.text(
            "headline", "Headline", IF(failed, join("Check failed.", checks.messages), always[0])
        )
        self.lines = scope.text("lines", "The lines under it", IF(failed, "", lines))
        rest = IF(failed, "", join(" ", SUBSTITUTE(self.lines, _NEW_LINE, " ")))
        self.answer = own.text("", "Answer", self.headline, rest)
        """The headline and the lines, as one passage."""
        advice = own.text("advice", "On the grid", caution(evidence))
        self.caution = scope.text("caution", "Caution", IF(failed, "", advice))


def _headline(scope: Scope, evidence: Evidence) -> Block:
    """The claim's probability. If the opposite is probable, that comes first."""
    rates, chance = evidence.rates, evidence.answer.figures["probability"]
    against = scope.add("against", "Probability of the opposite", 1 - chance - rates.line_is_null * evidence.p_equal)
    opposite = scope.text("opposite", "The opposite", rates.opposite)
    warning = IF(against > _PROBABLY, join("Most likely, ", rates.subject, " is ", opposite, ". "), "")
    the = evidence.axes.if_fixed("On this grid, the", "The")
    opening = scope.text("opening", "Its opening", warning, the, " probability that ")
    said = percent(scope, "chance", "The probability", chance)
    return scope.text("claim", "On the claim", opening, rates.claim, " is ", said, ".")


def _observed(scope: Scope, evidence: Evidence) -> Blocks:
    """Each group's rate in words, to decimals that show the rarer outcome of any group."""
    samples, rarest = evidence.samples, []
    for each in samples:
        rarer = 100 * MIN(*each.counts) / MAX(each.trials, 1)
        rarest.append(each.add(scope, "rarer", "The rarer outcome, in percent", rarer))
    shown = decimals_for(MIN(*(IF(each > 0, each, 100) for each in rarest)))
    places = scope.add("rate_decimals", "Decimals of a rate", MAX(evidence.answer.decimals, shown))
    found = []
    for each, rarer in zip(samples, rarest, strict=True):
        rate = join(written(100 * each.counts.successes / each.trials, IF(rarer > 0, places, 0)), "%")
        found.append(each.add(scope, "rate", "Observed rate", IF(each.trials > 0, rate, "unknown"), "text"))
    return tuple(found)


def _data(scope: Scope, evidence: Evidence, observed: Sequence[Block]) -> tuple[Block, Block]:
    """A line on what was observed, and one on what is estimated."""
    rates, answer = evidence.rates, evidence.answer
    seen = joined(" and ", (sample.whose(rate) for sample, rate in zip(rates.samples, observed, strict=True)))
    data = join("The rate of ", rates.outcome, " was ", seen, "; ", rates.better("higher", "lower"), " is better.")
    size, low, high = (
        scope.text(f"{name}_words", "In words", written(100 * answer.figures[name], answer.decimals), rates.sign)
        for name in ("estimate", "low", "high")
    )
    interval = join(rates.level_words, " credible interval: ", low, " to ", high)
    estimate = join("The estimated ", rates.estimated_by_name, " is ", size, f"{rates.unit} (", interval, ").")
    return scope.text("data", "On the data", data), scope.text("size", "On the estimate", estimate)


def _equality(scope: Scope, evidence: Evidence) -> Expr:
    """Wherever the null hypothesis has a probability of its own, say it."""
    chance = percent(scope, "equal", "P(equal)", evidence.p_equal)
    words = join(f"The probability that {evidence.rates.null_words} is ", chance, ".")
    return words if evidence.tie.probability else IF(evidence.p_equal >= 0.0001, words, "")
