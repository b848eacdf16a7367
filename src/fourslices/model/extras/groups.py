"""Three to ten groups: which is best, what choosing each may cost, and how each compares with the control."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.polynomial.legendre import leggauss

from fourslices.formula.expression import Block, Expr, term
from fourslices.formula.functions import (
    ABS,
    AND,
    ASIN,
    BETADIST,
    BETAINV,
    COS,
    IF,
    INT,
    ISNUMBER,
    LN,
    LOWER,
    MAX,
    MIN,
    PI,
    SIN,
    SQRT,
    blank_unless,
    column_sums,
    flag,
    join,
    kth_smallest,
    largest,
    pick,
    row_products,
    rows_at,
    smallest,
    total,
)
from fourslices.formula.inputs import Input
from fourslices.formula.scope import Scope, Stage
from fourslices.model.answer.evidence import Evidence
from fourslices.model.bayes.beta import log_beta
from fourslices.model.bayes.likelihood import from_log
from fourslices.model.bayes.sample import Counts, Sample
from fourslices.model.extras.part import Addition
from fourslices.model.results.exhibit import Columns, Exhibit, Plot, Series, figures, row
from fourslices.model.results.strips import round_scale
from fourslices.model.results.words import percent, with_commas
from fourslices.study import inputs
from fourslices.study.group import Group
from fourslices.study.prior import Cells
from fourslices.study.spec import Study

_NODES = 16
_REACH = 2.5
"""On the arcsine scale, this over the root of a + b is five standard deviations."""
_LABELS = replace(inputs.LABEL, name="group_labels", label="Group")
_SUCCESSES = replace(inputs.SUCCESSES, name="group_successes", subject="Each group's count")
_TRIALS = replace(inputs.TRIALS, name="group_trials", subject="Each group's count")
_PICKED = Input(
    "group_picked",
    "The four slices compare the control with",
    "Choose a group from the list.",
    "text",
    choices_from=_LABELS.name,
)


@dataclass(frozen=True)
class _Typed:
    """A row for each group, the control first."""

    number: Block
    labels: Block
    successes: Block
    trials: Block
    picked: Block

    @classmethod
    def on(cls, scope: Scope) -> "_Typed":
        names = ("group_number", *(each.name for each in (_LABELS, _SUCCESSES, _TRIALS, _PICKED)))
        return cls(*(scope.register.blocks[name] for name in names))


def size_of(study: Study) -> int:
    return len(study.group)


def cells_of(study: Study) -> Cells:
    return {
        _LABELS.name: [[group.label] for group in study.group],
        _SUCCESSES.name: [[group.successes] for group in study.group],
        _TRIALS.name: [[group.trials] for group in study.group],
        _PICKED.name: study.treatment.label,
    }


def options_of(cells: Cells) -> dict[str, Any]:
    columns = (cells[each.name].ravel().tolist() for each in (_SUCCESSES, _TRIALS, _LABELS))
    groups = [
        Group(s, n, label if isinstance(label, str) else f"{label:.15g}") for s, n, label in zip(*columns, strict=True)
    ]
    return {"group": groups, "treatment_label": cells[_PICKED.name]}


def picked_samples(scope: Scope, size: int) -> tuple[tuple[Sample, ...], Expr]:
    """The picked group and the control, for the four slices; and every group's counts in words."""
    scope = scope.section("The group that is picked", "Its row in the list, and whether each row's counts are sound.")
    number = scope.counter("group_number", "Row", 1, size)
    labels, successes, trials = (scope.input(each, (size, 1)) for each in (_LABELS, _SUCCESSES, _TRIALS))
    is_picked = AND(LOWER(join(labels, "")).equals(LOWER(join(scope.input(_PICKED), ""))), number > 1)
    matches = scope.add("group_is_picked", "It is picked (1 = yes)", flag(is_picked))
    is_sound = AND(successes <= trials, successes.equals(INT(successes)), trials.equals(INT(trials)))
    sound = scope.add("group_is_sound", "Its counts are sound (1 = yes)", flag(is_sound))
    message = "Each group's counts must be whole numbers, with no more successes than trials."
    scope.check("group_counts", "The groups' counts are sound", smallest(sound).equals(1), message, Stage.SETTINGS)
    message = "Choose one group other than the control from the list, and give each group its own name."
    scope.check("group_picked", "One group is picked", total(matches).equals(1), message, Stage.SETTINGS)
    place = scope.add("group_place", "Row of the picked group", MIN(MAX(total(matches * number), 1), size))
    found = []
    for role, at in (("treatment", place), ("control", 1)):
        own = scope.within(role)
        had = own.add("successes", "Successes", pick(successes, at), "count", named=True)
        tried = own.add("trials", "Trials", pick(trials, at), "count", named=True)
        counts = Counts(had, own.add("failures", "Failures", tried - had, "count", named=True))
        found.append(Sample(role, own.text("label", "Name", join(pick(labels, at), "")), tried, counts, counts))
    words = [part for at in range(1, size + 1) for part in (", ", pick(successes, at), " of ", pick(trials, at))]
    return tuple(found), join(*words[1:])


def add(scope: Scope, evidence: Evidence, size: int) -> Addition:
    assert evidence.betas is not None
    typed, (others, control), query = _Typed.on(scope), evidence.betas.shapes, evidence.query
    scope = scope.within("group").section("Every group's posterior", "All but the control have the treatment's prior.")
    is_control = typed.number.equals(1)
    a = scope.add("a", "Shape a", typed.successes + IF(is_control, control.a, others.a))
    b = scope.add("b", "Shape b", typed.trials - typed.successes + IF(is_control, control.b, others.b))
    message = "A group with no successes or no failures needs prior shapes of at least a half. Raise them."
    scope.check(
        "shapes", "Every posterior shape is at least a half", MIN(smallest(a), smallest(b)) >= 0.5, message, Stage.GRID
    )
    observed = scope.add("observed", "Observed rate", typed.successes / MAX(typed.trials, 1), "rate")
    mean = scope.add("mean", "Estimated rate", a / (a + b), "rate")
    low = scope.add("low", "Its interval: from", BETAINV((1 - query.level) / 2, a, b), "rate")
    high = scope.add("high", "... to", BETAINV((1 + query.level) / 2, a, b), "rate")
    best, loss = _best(scope, typed, a, b, query.prefers_lower)
    is_rival, against = typed.number > 1, evidence.prior.posteriors[1]
    shapes, note = (a, b, against.a, against.b), "By integration, with a row for each group."
    higher = evidence.rates.chance_above(
        scope.within("null").section("Each group above the control", note), shapes, None
    )
    scope.add("p_higher", "P(higher than the control)", blank_unless(is_rival, higher), "probability")
    claimed = evidence.rates.chance(scope.within("claim").section("The claim for each group", note), shapes)
    beats = scope.add("probability", "Probability against the control", blank_unless(is_rival, claimed), "chance")
    gap = scope.add("gap", "Difference from the control", blank_unless(is_rival, mean - pick(mean, 1)), "points")
    table = Columns(
        "", (typed.labels, typed.successes, typed.trials, observed, mean, low, high, best, loss, gap, beats)
    )
    note = "The first group is the control. A group's expected loss is how far it falls short of the best, on average."
    words = join("The intervals hold ", query.level_words, ". The last column is the probability that the group is ")
    items = (
        table,
        scope.text("caption", "What the table gives", join(words, query.claim.predicate, ".")),
        figures("One comparison in full", ("",), row(typed.picked.label, typed.picked)),
        _curves(scope, typed, a, b, mean),
    )
    exhibit = Exhibit("Groups", f"{size} groups", note, items)
    return Addition((exhibit,), _sentence(scope, evidence, typed, best, observed), leads=True)


def _best(scope: Scope, typed: _Typed, shape_a: Block, shape_b: Block, prefers_lower: Expr) -> tuple[Block, Block]:
    """P(group i is best) = ∫ f_i ∏ F_j over the others, and its expected loss is E[max] less its mean."""
    size, results = typed.number.shape[0], scope
    scope = scope.within("best").section(
        "Which group is best",
        "An integral on the arcsine scale, with a panel of points up to each group's upper end in turn. "
        "When lower is better, it is the failures' rate.",
    )
    across = scope.constant("column", "Group", np.arange(1, size + 1))
    a = scope.add(
        "a", "Shape for the good outcome", IF(prefers_lower, rows_at(shape_b, across), rows_at(shape_a, across))
    )
    b = scope.add("b", "Shape for the other", IF(prefers_lower, rows_at(shape_a, across), rows_at(shape_b, across)))
    norm = scope.add("log_beta", "Log of the beta function", log_beta(a, b))
    centre = scope.add("centre", "Angle of the mean", ASIN(SQRT(a / (a + b))))
    lows = scope.add("lows", "Lower end", MAX(centre - _REACH / SQRT(a + b), 0))
    start = scope.add("start", "Largest lower end, below which none can be best", largest(lows))
    highs = scope.add("highs", "Upper end", MAX(MIN(centre + _REACH / SQRT(a + b), PI() / 2), start))

    roots, weights = leggauss(_NODES)
    panel = scope.constant("panel", "Panel", np.repeat(np.arange(1, size + 1), _NODES)[:, None])
    node = scope.constant("node", "Node", np.tile((roots + 1) / 2, size).round(14)[:, None])
    weight = scope.constant("weight", "Weight", np.tile(weights / 2, size).round(14)[:, None])
    low = scope.add("from", "Panel from", IF(panel > 1, kth_smallest(highs, MAX(panel - 1, 1)), start))
    width = scope.add("width", "Its width", kth_smallest(highs, panel) - low)
    angle = scope.add("angle", "Angle", low + width * node)
    rate = scope.add("rate", "Rate", SIN(angle) ** 2)
    step = scope.add("step", "Its share of the rates", weight * width * SIN(2 * angle))
    below = scope.add("below", "P(each group is below it)", MAX(BETADIST(rate, a, b), 1e-30))
    all_below = scope.add("all_below", "P(all are)", row_products(below))
    log_density = (a - 1) * LN(rate) + (b - 1) * 2 * LN(COS(angle)) - norm
    terms = scope.add(
        "terms", "P(each is here, and the others below)", step * from_log(log_density) * all_below / below
    )
    sums = scope.add("sums", "Sum for each group", column_sums(terms))
    top = scope.add("top", "Expected best rate", SIN(start) ** 2 + total(step * (1 - all_below)))
    losses = scope.add("losses", "That, less each mean", MAX(top - a / (a + b), 0))
    miss = ABS(total(sums) - 1)
    message = "The groups could not be compared accurately. A formula may have been typed over."
    scope.check("sums", "The groups' probabilities sum to 1", miss < 0.001, message, Stage.SUMS, ISNUMBER(miss))
    best = results.add("p_best", "Probability of being best", rows_at(sums, typed.number) / total(sums), "chance")
    return best, results.add("loss", "Expected loss", rows_at(losses, typed.number), "points")


def _sentence(scope: Scope, evidence: Evidence, typed: _Typed, best: Block, observed: Block) -> Block:
    query, (picked, control) = evidence.query, evidence.query.samples
    note = "A leader has few data if it has under 5 of an outcome, and a tenth of another group's trials."
    scope = scope.section("The sentence on the groups", note)
    leads = scope.add("leads", "It leads (1 = yes)", flag(best >= largest(best) - 1e-6))
    at = scope.add("leader", "Row of a leader", largest(scope.add("rows", "Its row, if so", leads * typed.number)))
    rate, successes, trials = pick(observed, at), pick(typed.successes, at), pick(typed.trials, at)
    as_good = AND(IF(query.prefers_lower, observed <= rate, observed >= rate), typed.trials > trials)
    rivals = scope.add("rivals", "It did as well on more data (1 = yes)", flag(as_good))
    has_few = AND(MIN(successes, trials - successes) < 5, 10 * trials <= largest(typed.trials))
    few = IF(has_few, " It has so few data that this owes much to the prior.", "")
    owes = IF(total(rivals) > 0, " It leads only because it has fewer data, so it owes that to the prior.", few)
    top = join(" to have the ", IF(query.prefers_lower, "lowest", "highest"), " rate of ", query.outcome)
    chance = percent(scope, "chance", "P(the leader is best)", largest(best))
    leader = join(pick(typed.labels, at), " (", with_commas(successes), " of ", with_commas(trials), ")")
    alone = join(leader, " is the most likely", top, ", with probability ", chance, ".", owes)
    tied = join(total(leads), " are tied as the most likely", top, ", each with probability ", chance, ".")
    follows = join(" What follows compares ", picked.label, " with ", control.label, ".")
    words = join(f"Of the {typed.number.shape[0]} groups, ", IF(total(leads) > 1, tied, alone), follows)
    return scope.text("sentence", "The sentence", words)


def _curves(scope: Scope, typed: _Typed, a: Block, b: Block, mean: Block) -> Plot:
    note = "Each curve's mean height over strips. They span every curve that is not far wider than the others."
    scope, size = scope.within("chart").section("The chart of the groups", note), typed.number.shape[0]
    reach = scope.add("reach", "Three and a half sds", 3.5 * SQRT(mean * (1 - mean) / (a + b + 1)))
    is_usual = reach <= scope.add("widest", "Four times the middle one", 4 * kth_smallest(reach, term(size // 2 + 1)))
    lows = scope.add("lows", "From", IF(is_usual, MAX(mean - reach, 0), 1))
    highs = scope.add("highs", "To", IF(is_usual, MIN(mean + reach, 1), 0))
    along = round_scale(scope, smallest(lows), largest(highs))
    series = tuple(
        Series(
            along.values,
            scope.add(f"heights_{at}", f"Group {at}", along.heights(pick(a, at), pick(b, at))),
            "line",
            scope.text(f"name_{at}", f"Name of group {at}", join(pick(typed.labels, at), "")),
        )
        for at in range(1, size + 1)
    )
    return Plot("Where each group's true rate may be", "Proportion", "", series, ticks=along.ticks)
