"""Three to ten groups: which is best, what choosing each may cost, and how each compares with the control."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from fourslices.formula.expression import Block, Expr, term
from fourslices.formula.functions import (
    ABS,
    AND,
    BETADIST,
    BETAINV,
    COS,
    EXP,
    IF,
    INT,
    LN,
    LOWER,
    MAX,
    MEDIAN,
    MIN,
    SIN,
    blank_unless,
    column_sums,
    join,
    joined,
    kth_smallest,
    largest,
    pick,
    row_sums,
    smallest,
    total,
)
from fourslices.formula.scope import Scope, Stage
from fourslices.model.answer.evidence import Evidence
from fourslices.model.bayes.beta import Beta, beta_curve, log_beta
from fourslices.model.bayes.likelihood import from_log
from fourslices.model.bayes.sample import Counts, Sample
from fourslices.model.extras import Addition
from fourslices.model.extras.inputs import GROUP_COLUMNS, PICKED
from fourslices.model.priors.beta import check_shapes
from fourslices.model.results.exhibit import Columns, Exhibit, Plot, listed
from fourslices.model.results.integral import angle_span, gauss
from fourslices.model.results.query import Query
from fourslices.model.results.strips import curves_plot
from fourslices.model.results.words import percent, with_commas

_NODES = 16


def picked_samples(scope: Scope, size: int) -> tuple[tuple[Sample, ...], Expr]:
    """The picked group and the control, for the four slices; and every group's counts in words."""
    scope = scope.section("The group that is picked", "Its row in the list, and whether each row's counts are sound.")
    number = scope.counter("group_number", "Row", 1, size)
    labels, successes, trials = (scope.input(each, (size, 1)) for each in GROUP_COLUMNS)
    is_picked = AND(LOWER(join(labels, "")).equals(LOWER(join(scope.input(PICKED), ""))), number > 1)
    matches = scope.flag("group_is_picked", "It is picked", is_picked)
    is_sound = AND(successes <= trials, successes.equals(INT(successes)), trials.equals(INT(trials)))
    sound = scope.flag("group_is_sound", "Its counts are sound", is_sound)
    message = "Each group's counts must be whole numbers, with no more successes than trials."
    scope.check("group_counts", "The groups' counts are sound", smallest(sound).equals(1), message)
    message = "Choose one group other than the control from the list, and give each group its own name."
    scope.check("group_picked", "One group is picked", total(matches).equals(1), message)
    place = scope.add("group_place", "Row of the picked group", MEDIAN(1, total(matches * number), size))
    found = []
    for role, at in (("treatment", place), ("control", 1)):
        add = partial(scope.within(role).add, kind="count", named=True)
        had, tried = add("successes", "Successes", pick(successes, at)), add("trials", "Trials", pick(trials, at))
        counts = Counts(had, add("failures", "Failures", tried - had))
        label = scope.text(f"{role}_label", "Name", pick(labels, at), "")
        found.append(Sample(role, label, tried, counts, counts))
    each = (join(pick(successes, at), " of ", pick(trials, at)) for at in range(1, size + 1))
    return tuple(found), joined(", ", each)


def add(scope: Scope, evidence: Evidence, size: int) -> Addition:
    """The Groups sheet, and the answer's first sentence."""
    assert evidence.betas
    (others, control), rates = evidence.betas.shapes, evidence.rates
    number, labels, successes, trials, picked = (
        scope.register.blocks[f"group_{name}"] for name in ("number", "labels", "successes", "trials", "picked")
    )
    scope = scope.subsection("group", "Every group's posterior", "All but the control have the treatment's prior.")
    add, is_rival, against = scope.add, number > 1, evidence.prior.posteriors[1]
    curves = beta_curve(
        scope, successes + IF(is_rival, others.a, control.a), trials - successes + IF(is_rival, others.b, control.b)
    )
    a, b = curves.a, curves.b
    check_shapes(scope, smallest(a), smallest(b))
    observed = add("observed", "Observed rate", successes / MAX(trials, 1), "rate")
    mean = add("mean", "Estimated rate", curves.mean, "rate")
    low = add("low", "Its interval: from", BETAINV((1 - rates.level) / 2, a, b), "rate")
    high = add("high", "... to", BETAINV((1 + rates.level) / 2, a, b), "rate")
    best, loss = _best(scope, curves, rates)
    shapes, note = (a, b, against.a, against.b), "By integration, with a row for each group."
    higher = rates.chance_above(scope.subsection("null", "Each group above the control", note), shapes, None)
    add("p_higher", "P(higher than the control)", blank_unless(is_rival, higher))
    claimed = rates.chance(scope.subsection("claim", "The claim for each group", note), shapes)
    beats = add("probability", "Probability against the control", blank_unless(is_rival, claimed), "chance")
    gap = add("gap", "Difference from the control", blank_unless(is_rival, mean - against.mean), "points")
    note = "The first group is the control. A group's expected loss is how far it falls short of the best, on average."
    words = join("The intervals hold ", rates.level_words, ". The last column is the probability that the group is ")
    items = (
        Columns("", (labels, successes, trials, observed, mean, low, high, best, loss, gap, beats)),
        scope.text("caption", "What the table gives", words, rates.predicate, "."),
        listed("One comparison in full", picked),
        _plot(scope, labels, curves),
    )
    sentence = _sentence(scope, rates, (number, labels, successes, trials, observed), best)
    return Addition((Exhibit("Groups", f"{size} groups", note, items),), sentence, leads=True)


def _best(scope: Scope, curves: Beta, query: Query) -> tuple[Block, Block]:
    """Each group's chance of being best, ∫ f_i ∏ F_j over the others, and its loss, E[max] less its mean."""
    note = (
        "An integral on the arcsine scale, with a panel of points up to each group's upper end in turn. "
        "Each row is a group. When lower is better, it is the failures' rate."
    )
    own, size = scope.subsection("best", "Which group is best", note), curves.a.shape[0]
    add = own.add
    a = add("a", "Shape for the good outcome", query.better(curves.a, curves.b))
    b = add("b", "Shape for the other", query.better(curves.b, curves.a))
    norm = add("log_beta", "Log of the beta function", log_beta(a, b))
    _, lows, highs = angle_span(own, "Each curve", a, b)
    start = add("start", "Largest lower end, below which none can be best", largest(lows))
    highs = add("highs", "Upper end, not below that", MAX(highs, start))

    nodes, weights = (np.tile(each.T.round(14), size) for each in gauss(_NODES))
    panel = own.constant("panel", "Panel", np.arange(size).repeat(_NODES) + 1)
    low = add("panel_from", "Panel from", IF(panel > 1, kth_smallest(highs, MAX(panel - 1, 1)), start))
    width = add("width", "Its width", kth_smallest(highs, panel) - low)
    angle = add("node_angle", "Angle", low + width * own.constant("node", "Node", nodes))
    rate = add("rate", "Rate", SIN(angle) ** 2)
    step = add("step", "Its share of the rates", own.constant("weight", "Weight", weights) * width * SIN(2 * angle))
    below = add("below", "Log of P(each group is below it)", LN(MAX(BETADIST(rate, a, b), 1e-30)))
    all_below = add("all_below", "P(all are)", EXP(column_sums(below)))
    density = from_log((a - 1) * LN(rate) + (b - 1) * 2 * LN(COS(angle)) - norm - below)
    terms = add("terms", "P(each is here, and the others below)", step * density * all_below)
    message = "The groups could not be compared accurately. A formula may have been typed over."
    own.check("sums", "The groups' probabilities sum to 1", ABS(total(terms) - 1) < 0.001, message, Stage.SUMS)
    top = add("top", "Expected best rate", SIN(start) ** 2 + total(step * (1 - all_below)))
    return (
        scope.add("p_best", "Probability of being best", row_sums(terms) / total(terms), "chance"),
        scope.add("loss", "Expected loss", MAX(top - a / (a + b), 0), "points"),
    )


def _sentence(scope: Scope, query: Query, columns: Sequence[Block], best: Block) -> Block:
    """Name the likeliest to be best, and say if it owes that to the prior."""
    (number, _, _, all_trials, observed), (picked, control) = columns, query.samples
    note = "A leader has few data if it has under 5 of an outcome, and a tenth of another group's trials."
    scope = scope.section("The sentence on the groups", note)
    leads = scope.flag("leads", "It leads", best >= largest(best) - 1e-6)
    at = scope.first("leader", "Row of a leader", number, leads)
    _, label, successes, trials, rate = (pick(column, at) for column in columns)
    lead = scope.add("lead", "Its observed rate's lead on the leader's", query.side * (observed - rate))
    did_as_well = total((lead >= 0) * (all_trials > scope.add("leader_trials", "The leader's trials", trials))) > 0
    has_few = AND(MIN(successes, trials - successes) < 5, 10 * trials <= largest(all_trials))
    few = IF(has_few, " It has so few data that this owes much to the prior.", "")
    owes = IF(did_as_well, " It leads only because it has fewer data, so it owes that to the prior.", few)
    top = join(" the most likely to have the ", query.better("highest", "lowest"), " rate of ", query.outcome)
    chance = join(" with probability ", percent(scope, "chance", "P(the leader is best)", largest(best)), ".")
    alone = join(label, " (", with_commas(successes), " of ", with_commas(trials), ") is", top, ",", chance, owes)
    tied = join(total(leads), " are tied as", top, ", each", chance)
    follows = join(" What follows compares ", picked.label, " with ", control.label, ".")
    return scope.text(
        "sentence", "The sentence", f"Of the {number.shape[0]} groups, ", IF(total(leads) > 1, tied, alone), follows
    )


def _plot(scope: Scope, labels: Block, curves: Beta) -> Plot:
    note = "Each curve's mean height over strips. They span every curve that is not far wider than the others."
    scope, size = scope.subsection("chart", "The chart of the groups", note), labels.shape[0]
    is_usual = curves.sd <= 4 * kth_smallest(curves.sd, term(size // 2 + 1))
    lows = scope.add("lows", "From, if its sd is at most 4 times the middle one", IF(is_usual, curves.low, 1))
    highs = scope.add("highs", "To", IF(is_usual, curves.high, 0))
    named = [
        (scope.text(f"name_{at}", f"Name of group {at}", pick(labels, at), ""), pick(curves.a, at), pick(curves.b, at))
        for at in range(1, size + 1)
    ]
    return curves_plot(scope, "Where each group's true rate may be", smallest(lows), largest(highs), named)
