"""Priors side by side: the same counts under up to five more priors, each worked out as a study's own would be."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any

from fourslices.formula.expression import Block, Expr, Term, read_by, term
from fourslices.formula.functions import (
    CHOOSE,
    IF,
    INT,
    ISNUMBER,
    LOG10,
    MEDIAN,
    ROUND,
    blank_unless,
    join,
    largest,
    numbers_in,
    pick,
    smallest,
    total,
    written,
)
from fourslices.formula.inputs import Input
from fourslices.formula.scope import Scope
from fourslices.model.answer.details import odds_ratio
from fourslices.model.answer.evidence import Evidence
from fourslices.model.extras.part import Addition
from fourslices.model.priors import prior_of
from fourslices.model.results.exhibit import Exhibit, Figures, Item, Plot, Series, figures, row
from fourslices.model.results.reading import Interval, Reading
from fourslices.model.results.words import percent
from fourslices.study.extras import MAX_COMPARED, Compared
from fourslices.study.prior import Cells, PriorKind, prior_options
from fourslices.study.spec import Study

_LABEL = Input("label", "Name", "Type a name for this prior.", "text", "")
_NOT_GIVEN = "under a prior on the effect, the probability for a threshold cannot be given here"
_CLOSE = 5
"""Priors agree if their probabilities are within this many percentage points."""


@dataclass(frozen=True)
class _Entry:
    """One prior's results. A table of weights has only its grid's, and so no interval for the odds ratio."""

    label: Block
    words: Block
    chance: Block
    """The claim's probability. It is empty where only slices could give it."""
    reading: Reading
    estimate: Block
    odds_ratio: Interval | None
    conflict: Block
    inputs: tuple[Block, ...] = ()


def _prefix(number: int) -> str:
    return f"compared_{number}"


def size_of(study: Study) -> tuple[PriorKind, ...]:
    return tuple(each.prior.kind for each in study.compare)


def cells_of(study: Study) -> Cells:
    cells: dict[str, Any] = {}
    for number, each in enumerate(study.compare, 1):
        own = {_LABEL.name: each.label, **each.prior.cells()}
        cells |= {f"{_prefix(number)}_{name}": value for name, value in own.items()}
    return cells


def options_of(cells: Cells) -> dict[str, Any]:
    found = []
    for number in range(1, MAX_COMPARED + 1):
        start = f"{_prefix(number)}_"
        if own := {name.removeprefix(start): value for name, value in cells.items() if name.startswith(start)}:
            found.append(Compared(own[_LABEL.name] or f"Prior {number}", **prior_options(own)))
    return {"compare": tuple(found)}


def add(scope: Scope, evidence: Evidence, size: tuple[PriorKind, ...]) -> Addition:
    others = [_compared(scope, evidence, number, prior) for number, prior in enumerate(size, 1)]
    scope = scope.within("compared").section("Priors side by side", "Each prior's results, gathered in columns.")
    curves, answer = evidence.curves, evidence.answer
    reading = curves.reading if curves else evidence.read_off.reading
    chance = answer.figures["probability"]
    own = _Entry(
        label=scope.text("own_label", "Name", "This study's own" if curves else "This study's own, on its grid"),
        words=evidence.prior_words,
        chance=scope.add(
            "own_chance",
            "Probability",
            evidence.axes.if_fixed((answer.exact or answer.figures)["probability"], chance),
            "chance",
        ),
        reading=reading,
        estimate=scope.add("own_odds_ratio", "Odds ratio", odds_ratio(reading), "amount"),
        odds_ratio=curves.odds_ratio if curves else None,
        conflict=_yes_or_no(scope, "own_conflict", evidence.conflict),
    )
    number = scope.counter("number", "Compared prior", 1, len(others))
    scope.text("labels", "Name", CHOOSE(number, *(each.label for each in others)))
    scope.add("p_higher", "P(higher)", CHOOSE(number, *(each.reading.p_higher for each in others)), "probability")
    scope.add("probability", "Probability", _column(number, others), "probability")
    entries = [own, *others]
    sentence = _sentence(scope, entries, evidence.query.claim.words)
    items: list[Item] = [sentence, _results(scope, evidence, entries), _plot(scope, evidence, entries)]
    for at, each in enumerate(entries):
        items.append(scope.text(f"described_{at}", "Description", join(each.label, ": ", each.words, ".")))
    items.append(_inputs(others))
    note = "The same counts under each prior, with no grid. The odds ratio is the treatment's odds over the control's."
    return Addition((Exhibit("Compared", "Priors side by side", note, tuple(items)),), sentence)


def _column(number: Block, entries: Sequence[_Entry]) -> Expr:
    chance = CHOOSE(number, *(each.chance for each in entries))
    return blank_unless(ISNUMBER(chance), chance)


def _yes_or_no(scope: Scope, name: str, conflict: Expr) -> Block:
    return scope.text(name, "Conflicts with the data", IF(conflict, "yes", "no"))


def _compared(scope: Scope, evidence: Evidence, number: int, kind: PriorKind) -> _Entry:
    """One compared prior. It is worked out whole in a draft, of which the workbook gets only what this sheet needs."""
    rates, draft = evidence.rates, Scope(prefix=_prefix(number)).section("Its description", "In words.")
    label, prior = draft.input(_LABEL), prior_of(draft, rates, kind)
    curves = prior.curves()
    assert curves is not None and curves.odds_ratio is not None
    reading, ends = curves.reading, curves.odds_ratio
    chance = rates.figures(reading, {"probability": term(0)})["probability"]
    entry = _Entry(
        label=label,
        words=draft.text("words", "Description", prior.words()),
        chance=draft.add(
            "chance", "Probability", chance if reading.threshold else blank_unless(rates.line_is_null, chance), "chance"
        ),
        reading=reading,
        estimate=draft.add("odds_ratio", "Odds ratio", odds_ratio(reading), "amount"),
        odds_ratio=ends,
        conflict=_yes_or_no(draft, "conflicts", prior.conflict(evidence.bayes.slices)),
    )
    wanted = (*vars(entry).values(), reading.p_higher, reading.p_equal, ends.low, ends.high)
    kept = _keep(scope, draft, [each for each in wanted if isinstance(each, Block)], f"Compared prior {number}")
    return replace(entry, inputs=tuple(block for block in kept if block.is_input))


def _keep(scope: Scope, draft: Scope, wanted: Iterable[Block], title: str) -> list[Block]:
    """Register the wanted blocks of a draft, all that they read, and the checks on any of those."""
    needed = read_by(wanted) & draft.register.blocks.keys()
    for check in draft.register.checks:
        read = read_by([*check.holds.blocks(), *(() if check.readable is None else check.readable.blocks())])
        needed |= read
        label, message = f"{title}. {check.label}", join(f"{title}: ", check.message)
        scope.register.checks.append(replace(check, label=label, message=message))
    for section in draft.register.sections:
        if blocks := [block for block in section.blocks if block.key in needed]:
            scope.register.sections.append(replace(section, title=f"{title}. {section.title}", blocks=blocks))
    kept = {key: block for key, block in draft.register.blocks.items() if key in needed}
    scope.register.blocks.update(kept)
    return list(kept.values())


def _sentence(scope: Scope, entries: Sequence[_Entry], claim: Block) -> Block:
    """Say how far apart the priors are, among those that give the claim's probability."""
    number = scope.counter("entry", "Prior, counting the study's own", 1, len(entries))
    chances = scope.add("chances", "Probability", _column(number, entries))
    # Rounding makes every program pick the same prior among those that all but tie.
    ranks = scope.add(
        "ranks", "The same, to rank them", blank_unless(ISNUMBER(chances), ROUND(chances, 5) + number / 1e7)
    )
    names = ["this study's own", *(each.label for each in entries[1:])]
    ends: list[Term] = []
    for name, extreme in (("least", smallest), ("most", largest)):
        at = scope.add(
            f"{name}_at",
            f"The prior that gives the {name}",
            total(ranks.equals(scope.add(f"{name}_rank", f"The {name}", extreme(ranks))) * number),
        )
        chance = percent(scope, name, f"The {name}", pick(chances, at))
        ends.append(join(chance, " (", CHOOSE(at, *names), ")"))
    agree, given = 100 * (largest(chances) - smallest(chances)) <= _CLOSE, numbers_in(chances)
    verdict = IF(agree, f"agree, to within {_CLOSE} points", f"disagree, by more than {_CLOSE} points")
    span = join(" runs from ", ends[0], " to ", ends[1], ".")
    words = join("The ", given, " priors compared ", verdict, ": the probability that ", claim, span)
    return scope.text("sentence", "On the priors", IF(given > 1, words, f"The compared priors: {_NOT_GIVEN}."))


def _results(scope: Scope, evidence: Evidence, entries: Sequence[_Entry]) -> Figures:
    query, rows = evidence.query, []
    columns = (
        scope.text("chance_label", "Label", join("Probability that ", query.claim.words)),
        "P(equal)",
        "Odds ratio",
        scope.text("low_label", "Label", join("Its ", query.level_words, " interval: from")),
        "... to",
        "Conflicts with the data",
    )
    for at, each in enumerate(entries):
        name = each.label
        low, high = (each.odds_ratio.low, each.odds_ratio.high) if each.odds_ratio else (None, None)
        if each.chance.may_be_blank:
            name = scope.text(f"name_{at}", "Name", join(name, IF(ISNUMBER(each.chance), "", f" ({_NOT_GIVEN})")))
        rows.append(row(name, each.chance, each.reading.p_equal, each.estimate, low, high, each.conflict))
    return figures("Prior", columns, *rows)


def _inputs(entries: Sequence[_Entry]) -> Figures:
    """A column for each compared prior, and a row for each input that any of them has."""
    by_name = [
        {block.key.removeprefix(f"{_prefix(number)}_"): block for block in each.inputs if block is not each.label}
        for number, each in enumerate(entries, 1)
    ]
    rows = {}
    for name, block in (item for inputs in by_name for item in inputs.items()):
        assert block.declared is not None
        role = name.removesuffix(block.declared.name).strip("_")
        rows[name] = row(f"{block.label}, {role}" if role else block.label, *(each.get(name) for each in by_name))
    return Figures("The compared priors' inputs", tuple(each.label for each in entries), tuple(rows.values()))


def _plot(scope: Scope, evidence: Evidence, entries: Sequence[_Entry]) -> Plot:
    """Draw each odds ratio and its interval under the prior's name, the study's own at the top."""
    scope = scope.within("chart").section("The chart of the priors", "Each interval's two ends, and its estimate.")
    point = scope.counter("point", "Low end (1), estimate (2) or high end (3)", 1, 3)
    drawn = [(each, each.odds_ratio) for each in entries if each.odds_ratio]
    series = []
    for at, (each, ends) in enumerate(drawn):
        own = scope.within(str(at))
        x = own.add("x", "Odds ratio", CHOOSE(point, ends.low, each.estimate, ends.high))
        y = own.constant("y", "Height", [[len(drawn) - at]] * 3)
        name = join(each.label, ": ", written(each.estimate, MEDIAN(0, 2 - INT(LOG10(each.estimate)), 12)))
        series.append(Series(x, y, "interval", own.text("name", "Its label", name)))
    one = scope.constant("one", "No effect", [[1], [1]])
    none = Series(one, scope.constant("top", "Height", [[0.5], [len(drawn) + 1.0]]), "dashes", "No effect")
    words = join("Each prior's estimate and ", evidence.query.level_words, " interval")
    title = scope.text("title", "Each prior's estimate and interval", words)
    return Plot(title, "Odds ratio (1 is no effect)", "", (*series, none))
