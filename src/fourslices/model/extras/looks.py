"""How the evidence has moved: the claim's probability at each earlier look, from the beta curves, and then now."""

from collections.abc import Sequence
from dataclasses import replace

from fourslices.formula.expression import Block, Expr, term
from fourslices.formula.functions import IF, INT, MIN, OR, join, pick
from fourslices.formula.scope import Scope, Stage
from fourslices.model.answer.evidence import Evidence
from fourslices.model.bayes.sample import Counts, Sample, added
from fourslices.model.extras import Addition
from fourslices.model.extras.inputs import LOOK_COUNTS, LOOK_LABELS, OWN_LABEL
from fourslices.model.priors.equality import WithEquality
from fourslices.model.results.exhibit import Columns, Exhibit, Plot, Series
from fourslices.model.results.reading import PointMass
from fourslices.model.results.words import in_percent

_USUAL_BAR = 0.95
_NOTE = (
    "Each row has the running totals at one look, and the last has the study's own counts. Each probability is right "
    "for its data. But stopping at the first look over the bar gives more false alarms than one look at the end, and "
    "overstates the difference."
)


def add(scope: Scope, evidence: Evidence, size: int) -> Addition:
    """The Looks sheet."""
    betas, curves, rates = evidence.betas, evidence.curves, evidence.rates
    assert betas and curves
    bar = scope.register.blocks.get("bar", term(_USUAL_BAR))
    scope = scope.subsection("look", "The looks", "Each look's counts update the prior, as the study's own do.")
    labels, own_label = scope.input(LOOK_LABELS, (size, 1)), scope.input(OWN_LABEL)
    histories = [_history(scope, sample, size) for sample in rates.samples]
    shapes = [
        each.add(scope, f"beta_{name}", f"Shape {name}", shape + count)
        for each, prior in zip(histories, betas.shapes, strict=True)
        for name, shape, count in zip("ab", prior, each.pooled, strict=True)
    ]
    _check_counts(scope, histories, rates.samples, shapes)
    tie = PointMass()
    if isinstance(evidence.prior, WithEquality):
        p_equal = evidence.prior.after(betas.weigh(scope, histories).log_bayes_factor)
        tie = PointMass(scope.add("p_equal", "P(equal)", p_equal))
    note = "One curve's tail, averaged over the other curve. Each row is a look."
    higher = tie.mixed(rates.chance_above(scope.subsection("null", "P(higher) at each look", note), shapes, None))
    higher = scope.add("earlier_p_higher", "P(higher)", higher)
    claimed = rates.chance(scope.subsection("claim", "The claim at each look", note), shapes, tie)
    chances = scope.add("earlier_probability", "Probability", claimed, "chance")
    now = scope.add("own_probability", "Probability now", evidence.gridless_probability, "chance")

    scope = scope.section("The looks and the study together", "The chart and the list of results read these.")
    number, last = scope.counter("row", "Row", 1, size + 1), curves.chances[rates.above]
    scope.add(rates.above, last.label, _row_or(higher, number, last))
    series = Series(
        scope.text("all_labels", "Look", _row_or(labels, number, own_label), ""),
        scope.add("probability", "Probability", _row_or(chances, number, now), "probability"),
        "line",
    )
    table = Columns("", (labels, *_counts(histories), chances), (own_label, *_counts(rates.samples), now))
    plot = Plot("The probability at each look", "Look", "Probability", (series,), of_probabilities=True)
    plot = plot.with_horizontal(scope, bar, join("A bar of ", in_percent(bar), "%"))
    differs = evidence.axes.if_fixed(" The answer comes from the grid, so it may differ from the last row.", "")
    caption = scope.text(
        "caption", "Caption", "Each look gives the probability that ", rates.claim, ", from the curves.", differs
    )
    return Addition((Exhibit("Looks", "How the evidence has moved", _NOTE, (caption, plot, table)),))


def _history(scope: Scope, sample: Sample, size: int) -> Sample:
    """The same group, with a row of counts for each look."""
    own = scope.within(sample.role)
    successes, trials = (own.input(replace(each, label=sample.titled(each.label)), (size, 1)) for each in LOOK_COUNTS)
    counts = Counts(successes, sample.add(scope, "failures", "Failures", trials - successes, "count"))
    pooled = added(own, (counts, sample.earlier)) if sample.earlier else counts
    return sample._replace(trials=trials, counts=counts, pooled=pooled)


def _counts(samples: Sequence[Sample]) -> list[Block]:
    """Each group's successes and trials."""
    return [block for each in samples for block in (each.counts.successes, each.trials)]


def _row_or(column: Block, number: Expr, last: Block) -> Expr:
    """The numbered row of a column, and past its end, `last`. Gnumeric cannot index a single cell."""
    rows = column.shape[0]
    return IF(number <= rows, pick(column, MIN(number, rows)) if rows > 1 else column, last)


def _check_counts(scope: Scope, histories: list[Sample], samples: Sequence[Sample], shapes: list[Block]) -> None:
    """Check the looks' counts, naming the first look at fault."""
    looks = shapes[0].shape[0]
    number = scope.counter("number", "Look", 1, looks)

    def check(name: str, label: str, faults: list[Expr], words: str, stage: Stage = Stage.SETTINGS) -> None:
        first = scope.first(f"{name}_first", f"{label}: {looks + 1} if so", number, OR(*faults))
        scope.check(name, label, first > looks, join("Look ", first, words), stage)

    fractions = [count.differs(INT(count)) for count in _counts(histories)]
    check("whole", "The looks' counts are whole", fractions, " has a count that is not a whole number. Change it.")
    too_many = [each.counts.failures < 0 for each in histories]
    check("possible", "The looks are in order", too_many, " has more successes than trials. Change one of them.")
    falls = [
        column > _row_or(column, number + 1, last)
        for each, now in zip(histories, samples, strict=True)
        for column, last in zip(each.counts, now.counts, strict=True)
    ]
    words = " has more successes or more failures than the row after it. Looks are running totals, so neither can fall."
    check("rising", "The looks never fall", falls, words)
    if len(histories) == 2:
        words = " has a group with no successes or no failures, so raise the prior's shapes to at least a half."
        check("shapes", "The looks' shapes are at least a half", [MIN(*shapes) < 0.5], words, Stage.GRID)
