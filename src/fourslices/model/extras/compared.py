"""Priors side by side: the same counts under up to five more priors, each worked out as a study's own would be."""

from itertools import product

from fourslices.formula.expression import Block, Expr, Term, read_by, term
from fourslices.formula.functions import (
    CHOOSE,
    IF,
    ISNUMBER,
    ROUND,
    blank_unless,
    join,
    largest,
    numbers_in,
    pick,
    smallest,
    written,
)
from fourslices.formula.scope import Scope, Section
from fourslices.model.answer.details import odds_ratio
from fourslices.model.answer.evidence import Evidence
from fourslices.model.extras import Addition
from fourslices.model.extras.inputs import PRIOR_LABEL
from fourslices.model.priors import prior_of
from fourslices.model.results.exhibit import Exhibit, Figures, Item, Plot, Row, Series, figures, row
from fourslices.model.results.reading import PosteriorReading
from fourslices.model.results.words import decimals_for, percent
from fourslices.study.prior import PriorKind

_NOT_GIVEN = "under a prior on the effect, the probability for a threshold cannot be given here"
_CLOSE = 5
"""Priors agree if their probabilities are within this many percentage points."""


class _Entry:
    """One prior's results, and its row of the table. A table of weights has no interval for the odds ratio."""

    def __init__(
        self, scope: Scope, label: Block, words: Term, chance: Expr, reading: PosteriorReading, conflict: Expr
    ) -> None:
        self.label, self.p_higher, self.interval = label, reading.chances["p_higher"], reading.odds_ratio
        self.description = scope.text("described", "Description", label, ": ", words, ".")
        self.chance = scope.add("chance", "Probability", chance, "chance")
        """The claim's probability. It is empty where only slices could give it."""
        self.estimate = scope.add("odds_ratio", "Odds ratio", odds_ratio(reading), "amount")
        self.name = scope.text("name", "Name", label, IF(ISNUMBER(self.chance), "", f" ({_NOT_GIVEN})"))
        self.cells = (
            self.chance,
            reading.tie.probability or reading.chances.get("p_equal"),
            self.estimate,
            *(self.interval or (None, None)),
            scope.text("conflicts", "Conflicts with the data", IF(conflict, "yes", "no")),
        )


def add(scope: Scope, evidence: Evidence, kinds: tuple[PriorKind, ...]) -> Addition:
    """The Compared sheet, and a sentence for the answer."""
    others = [_compared(scope, evidence, number, kind) for number, kind in enumerate(kinds, 1)]
    scope = scope.subsection("compared", "Priors side by side", "Each prior's results, gathered in columns.")
    rates, reading = evidence.rates, evidence.curves or evidence.read_off.reading
    label = scope.text("own_label", "Name", "This study's own" if evidence.curves else "This study's own, on its grid")
    chance = evidence.gridless_probability
    entries = [_Entry(scope.within("own"), label, evidence.prior_words, chance, reading, evidence.conflict), *others]
    number = scope.counter("number", "Compared prior", 1, len(others))
    scope.text("labels", "Name", CHOOSE(number, *(each.label for each in others)))
    scope.add("p_higher", "P(higher)", CHOOSE(number, *(each.p_higher for each in others)))
    scope.add("probability", "Probability", _chances(number, others))
    columns = (
        evidence.claim_label,
        "P(equal)",
        "Odds ratio",
        scope.text("low_label", "Label", "Its ", rates.level_words, " interval: from"),
        "... to",
        "Conflicts with the data",
    )
    sentence = _sentence(scope, entries, rates.claim)
    items: tuple[Item, ...] = (
        sentence,
        figures("Prior", columns, *(Row(each.name, each.cells) for each in entries)),
        _plot(scope, rates.level_words, entries),
        *(each.description for each in entries),
        _inputs(scope, others),
    )
    note = "The same counts under each prior, with no grid. The odds ratio is the treatment's odds over the control's."
    return Addition((Exhibit("Compared", "Priors side by side", note, items),), sentence)


def _compared(scope: Scope, evidence: Evidence, number: int, kind: PriorKind) -> _Entry:
    """Work out one compared prior in a draft, and keep what its row and its checks read."""
    rates, draft = evidence.rates, Scope(prefix=f"compared_{number}").section("Its description", "In words.")
    label, prior = draft.input(PRIOR_LABEL), prior_of(draft, rates, kind)
    curves = prior.curves()
    assert curves
    chance = rates.figures(curves, {"probability": term(0)})["probability"]
    if not curves.interval:
        chance = blank_unless(rates.line_is_null, chance)
    entry = _Entry(draft, label, prior.words(), chance, curves, prior.conflict(evidence.slices))

    kept, drafted, title = scope.register, draft.register, f"Compared prior {number}"
    wanted = [entry.name, entry.description, entry.p_higher, *filter(None, entry.cells)]
    for check in drafted.checks:
        wanted += check.holds.blocks()
        kept.checks.append(check._replace(label=f"{title}. {check.label}", message=join(f"{title}: ", check.message)))
    needed = read_by(wanted)
    for section in drafted.sections:
        blocks = {block.key: block for block in section.blocks if block.key in needed}
        kept.sections.append(Section(f"{title}. {section.title}", section.note, [*blocks.values()]))
        kept.blocks |= blocks
    return entry


def _chances(number: Block, entries: list[_Entry]) -> Expr:
    """The numbered prior's probability, or an empty cell."""
    chance = CHOOSE(number, *(each.chance for each in entries))
    return blank_unless(ISNUMBER(chance), chance)


def _sentence(scope: Scope, entries: list[_Entry], claim: Block) -> Block:
    """Say how far apart the priors are, among those that give the claim's probability."""
    number = scope.counter("entry", "Prior, counting the study's own", 1, len(entries))
    chances = scope.add("chances", "Probability", _chances(number, entries))
    # Rounding makes every program pick the same prior among those that all but tie.
    ranks = scope.add("ranks", "To rank them", blank_unless(ISNUMBER(chances), ROUND(chances, 5) + number / 1e7))
    span: list[Term] = []
    for word, name, extreme in ((" runs from ", "least", smallest), (" to ", "most", largest)):
        at = scope.first(f"{name}_at", f"The prior that gives the {name}", number, ranks.equals(extreme(ranks)))
        whose = CHOOSE(at, "this study's own", *(each.label for each in entries[1:]))
        span += [word, percent(scope, name, f"The {name}", pick(chances, at)), " (", whose, ")"]
    agree, given = 100 * (largest(chances) - smallest(chances)) <= _CLOSE, numbers_in(chances)
    verdict = IF(agree, "agree, to within", "disagree, by more than")
    words = join("The ", given, " priors compared ", verdict, f" {_CLOSE} points: the probability that ", claim, *span)
    words = IF(given > 1, words, f"The compared priors: {_NOT_GIVEN}")
    return scope.text("sentence", "On the priors", words, ".")


def _inputs(scope: Scope, entries: list[_Entry]) -> Figures:
    """A column for each compared prior, and a row for each input that any of them has."""
    blocks, rows = scope.register.blocks, {}
    starts = [each.label.key.removesuffix("label") for each in entries]
    for start, (key, block) in product(starts, blocks.items()):
        if key.startswith(start) and block.declared and block.kind != "text":
            name = key.removeprefix(start)
            role = name.removesuffix(block.declared.name).strip("_")
            label = f"{block.label}, {role}" if role else block.label
            rows[name] = row(label, *(blocks.get(each + name) for each in starts))
    return Figures("The compared priors' inputs", tuple(each.label for each in entries), tuple(rows.values()))


def _plot(scope: Scope, level: Block, entries: list[_Entry]) -> Plot:
    """Draw each odds ratio and its interval under the prior's name, the study's own at the top."""
    scope = scope.subsection("chart", "The chart of the priors", "Each interval's two ends, and its estimate.")
    point = scope.counter("point", "Low end (1), estimate (2) or high end (3)", 1, 3)
    drawn, series = [(each, each.interval) for each in entries if each.interval], []
    for at, (each, (low, high)) in enumerate(drawn):
        x = scope.add(f"x_{at}", "Odds ratio", CHOOSE(point, low, each.estimate, high))
        y = scope.constant(f"y_{at}", "Height", [[len(drawn) - at]] * 3)
        estimate = written(each.estimate, decimals_for(each.estimate / 10))
        series.append(Series(x, y, "interval", scope.text(f"name_{at}", "Its label", each.label, ": ", estimate)))
    one = scope.constant("one", "No effect", [[1], [1]])
    none = Series(one, scope.constant("top", "Height", [[0.5], [len(drawn) + 1.0]]), "dashes", "No effect")
    title = scope.text("title", "Each prior's estimate and interval", "Each prior's estimate and ", level, " interval")
    return Plot(title, "Odds ratio (1 is no effect)", "", (*series, none))
