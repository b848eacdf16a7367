"""Priors side by side: the same counts under up to five more priors, each worked out as a study's own would be."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any

from fourslices.formula.expression import Block, Expr, Term
from fourslices.formula.functions import (
    CHOOSE,
    IF,
    INT,
    LOG10,
    MAX,
    MEDIAN,
    ROUND,
    join,
    largest,
    pick,
    smallest,
    total,
    written,
)
from fourslices.formula.inputs import Input
from fourslices.formula.scope import Scope
from fourslices.model.extras.part import Addition, Core
from fourslices.model.priors import prior_class
from fourslices.model.priors.prior import Cells
from fourslices.model.results.exhibit import Exhibit, Figures, Item, Plot, Series, figures, row
from fourslices.model.results.reading import Interval, Reading
from fourslices.model.results.words import percent
from fourslices.study.extras import MAX_COMPARED, Compared
from fourslices.study.prior import PriorKind, prior_options
from fourslices.study.spec import Study

_LABEL = Input("label", "Name", "Type a name for this prior.", "text", "")
_CLOSE = 5
"""Priors agree if their probabilities are within this many percentage points."""


@dataclass(frozen=True)
class _Entry:
    """One prior's results. A table of weights has only its grid's, and so no interval for the odds ratio."""

    label: Block
    words: Block
    reading: Reading
    estimate: Block
    """The odds ratio of the two estimated rates."""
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


def add(scope: Scope, core: Core, size: tuple[PriorKind, ...]) -> Addition:
    others = [_compared(scope, core, number, prior) for number, prior in enumerate(size, 1)]
    scope = scope.within("compared").section("Priors side by side", "Each prior's results, gathered in columns.")
    evidence, curves = core.evidence, core.evidence.curves
    assert evidence.conflict is not None
    reading = curves.reading if curves else evidence.grid
    own = _Entry(
        scope.text("own_label", "Name", "This study's own" if curves else "This study's own, on its grid"),
        scope.text("own_words", "Description", core.prior_words),
        reading,
        _estimate(scope.within("own"), reading),
        curves.odds_ratio if curves else None,
        _yes_or_no(scope, "own_conflict", evidence.conflict),
    )
    number = scope.counter("number", "Compared prior", 1, len(others))
    scope.text("labels", "Name", CHOOSE(number, *(each.label for each in others)))
    scope.add("p_higher", "P(higher)", CHOOSE(number, *(each.reading.p_higher for each in others)), "probability")

    entries, lower = [own, *others], evidence.settings.prefers_lower
    better = [
        scope.add(f"better_{at}", "P(better)", IF(lower, each.reading.p_lower, each.reading.p_higher), "probability")
        for at, each in enumerate(entries)
    ]
    claim = join(evidence.samples[0].label, " truly has the ", IF(lower, "lower", "higher"), " rate")
    sentence = _sentence(scope, entries, better, scope.text("claim", "The claim", claim))
    name = scope.text("better_label", "Label", join("P(treatment is ", IF(lower, "lower", "higher"), ")"))
    items: list[Item] = [
        sentence,
        _results(scope, core, entries, better, name),
        _plot(scope, core, entries),
    ]
    for at, each in enumerate(entries):
        items.append(scope.text(f"described_{at}", "Description", join(each.label, ": ", each.words, ".")))
    items.append(_inputs(others))
    note = "The same counts under each prior, with no grid. The odds ratio is the treatment's odds over the control's."
    return Addition((Exhibit("Compared", "Priors side by side", note, tuple(items)),), sentence)


def _estimate(scope: Scope, reading: Reading) -> Block:
    treatment, control = reading.means
    odds_ratio = treatment * (1 - control) / MAX(control * (1 - treatment), 1e-300)
    return scope.add("odds_ratio", "Odds ratio", odds_ratio, "amount")


def _yes_or_no(scope: Scope, name: str, conflict: Expr) -> Block:
    return scope.text(name, "Conflicts with the data", IF(conflict, "yes", "no"))


def _compared(scope: Scope, core: Core, number: int, kind: PriorKind) -> _Entry:
    """The prior is worked out whole in a draft, of which the workbook gets only what this sheet needs."""
    evidence, draft = core.evidence, Scope(prefix=_prefix(number)).section("Its description", "In words.")
    label = draft.input(_LABEL)
    prior = prior_class(kind, 2)(draft, evidence.samples, evidence.settings)
    curves = prior.curves()
    assert curves is not None and curves.odds_ratio is not None
    words = draft.text("words", "Description", prior.on_grid(evidence.axes).words)
    conflict = _yes_or_no(draft, "conflicts", prior.conflict(core.slices))
    reading, ends = curves.reading, curves.odds_ratio
    estimate = _estimate(draft, reading)
    wanted = (label, words, conflict, reading.p_higher, reading.p_lower, reading.p_equal, estimate, ends.low, ends.high)
    kept = _keep(scope, draft, [block for block in wanted if block], f"Compared prior {number}")
    return _Entry(label, words, reading, estimate, ends, conflict, tuple(block for block in kept if block.is_input))


def _keep(scope: Scope, draft: Scope, wanted: Iterable[Block], title: str) -> list[Block]:
    """Register the wanted blocks of a draft, all that they read, and the checks on any of those."""
    needed: set[str] = set()

    def need(blocks: Iterable[Block]) -> None:
        waiting = list(blocks)
        while waiting:
            block = waiting.pop()
            if block.key in draft.register.blocks and block.key not in needed:
                needed.add(block.key)
                waiting += block.source.blocks() if block.source is not None else ()

    need(wanted)
    for check in draft.register.checks:
        read = [*check.holds.blocks(), *(() if check.readable is None else check.readable.blocks())]
        if any(block.key in needed for block in read):
            need(read)
            label, message = f"{title}. {check.label}", join(f"{title}: ", check.message)
            scope.register.checks.append(replace(check, label=label, message=message))
    for section in draft.register.sections:
        if blocks := [block for block in section.blocks if block.key in needed]:
            scope.register.sections.append(replace(section, title=f"{title}. {section.title}", blocks=blocks))
    kept = {key: block for key, block in draft.register.blocks.items() if key in needed}
    scope.register.blocks.update(kept)
    return list(kept.values())


def _sentence(scope: Scope, entries: Sequence[_Entry], better: Sequence[Block], claim: Block) -> Block:
    number = scope.counter("entry", "Prior, counting the study's own", 1, len(entries))
    chances = scope.add("chances", "P(better)", CHOOSE(number, *better))
    # Rounding makes every program pick the same prior among those that all but tie.
    ranks = scope.add("ranks", "The same, to rank them", ROUND(chances, 5) + number / 1e7)
    names = ["this study's own", *(each.label for each in entries[1:])]
    ends: list[Term] = []
    for name, extreme in (("least", smallest), ("most", largest)):
        at = scope.add(f"{name}_at", f"The prior that gives the {name}", total(ranks.equals(extreme(ranks)) * number))
        chance = percent(scope, name, f"The {name}", pick(chances, at))
        ends.append(join(chance, " (", CHOOSE(at, *names), ")"))
    agree = 100 * (largest(chances) - smallest(chances)) <= _CLOSE
    verdict = IF(agree, f"agree, to within {_CLOSE} points", f"disagree, by more than {_CLOSE} points")
    words = join(
        f"The {len(entries)} priors compared ", verdict, ": the probability that ", claim, " runs from ", ends[0]
    )
    return scope.text("sentence", "On the priors", join(words, " to ", ends[1], "."))


def _results(
    scope: Scope, core: Core, entries: Sequence[_Entry], better: Sequence[Block], probability: Block
) -> Figures:
    settings = core.evidence.settings
    columns = (
        probability,
        "P(equal)",
        "Odds ratio",
        scope.text("low_label", "Label", join("Its ", settings.level_words, " interval: from")),
        "... to",
        "Conflicts with the data",
    )
    rows = []
    for each, chance in zip(entries, better, strict=True):
        low, high = (each.odds_ratio.low, each.odds_ratio.high) if each.odds_ratio else (None, None)
        rows.append(row(each.label, chance, each.reading.p_equal, each.estimate, low, high, each.conflict))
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


def _plot(scope: Scope, core: Core, entries: Sequence[_Entry]) -> Plot:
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
    words = join("Each prior's estimate and ", core.evidence.settings.level_words, " interval")
    title = scope.text("title", "Each prior's estimate and interval", words)
    return Plot(title, "Odds ratio (1 is no effect)", "", (*series, none))
