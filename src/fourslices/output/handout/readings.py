"""What is read from the posterior slice: each figure of the answer, a subset, and the null hypothesis."""

from fourslices.formula.expression import Values
from fourslices.formula.functions import fixed
from fourslices.model.results.distribution import End
from fourslices.model.results.exhibit import Columns
from fourslices.model.results.grid import ProbableSet, Subset
from fourslices.model.solve import Solution
from fourslices.output.figures import show
from fourslices.output.handout.exhibits import columns, texts_of
from fourslices.output.handout.numbers import percent
from fourslices.output.handout.printed import Printed, around
from fourslices.output.handout.render.document import Beside, Content, Listing, Passage, Text
from fourslices.study.spec import WHOLE_GRID

_MOST_TERMS = 17
_SUMS = "The probability of any set of models is the sum of their cells in the posterior."
_IN_PART = "A cell stands for all that is within half a step of it, so one that the line cuts counts in part."
_WITHIN = " A row stands for all that is within half a step of it, so each end lies part of the way through its row."


def amount(solution: Solution, value: float) -> str:
    """An estimate or an end, times 100, to the decimals of the conclusion."""
    model = solution.model
    return fixed(100 * value, int(solution.values.item(model.answer.decimals))) + model.rates.sign


def probability(printed: Printed) -> Passage:
    """The sum that is the claim's probability."""
    model, item = printed.solution.model, printed.solution.values.item
    rates, claimed = model.rates, model.read_off.claimed
    side = ("at or " if item(claimed.edges.high) < item(rates.line) else "") + item(rates.better("above", "below"))
    rule = (
        f"The claim holds where the {rates.estimated} is {side} {item(rates.line):.10g}. "
        "In the posterior, the cells that are wholly on that side are in bold."
    )
    whole, *cut = map(item, claimed.parts)
    working = f"The {printed.claimed.sum():,.0f} cells in which {item(rates.claim)} add up to {whole:.6f}"
    if any(cut):
        rule += f" {_IN_PART}"
        working += f". The parts of the cut cells add {cut[0]:.6f}. In all, that is {item(claimed.total):.6f}"
    aside = "The curves stand in for this grid in the conclusion, so its figures may differ from those read here."
    return Passage(
        "The probability",
        [
            Text("" if item(model.answer.is_from_slices) else aside, "worked"),
            Text(rule),
            Text(f"{working}, or {percent(item(claimed.total))}.", "worked"),
        ],
    )


def means(printed: Printed) -> Passage:
    """Each mean with its terms, and the estimate that they give."""
    model, values = printed.solution.model, printed.solution.values
    rates, estimate = model.rates, values.item(model.read_off.figures["estimate"])
    decimals = min(max(6, *(len(edge.labels[0]) for edge in printed.edges)), 12)
    tables: list[list[Content]] = []
    totals = []
    for edge, heading, margin, mean in zip(
        printed.edges, printed.sum_headings, model.slices.posterior.sums, model.read_off.means, strict=True
    ):
        sums, terms = values[margin].ravel(), values[mean.terms].ravel()
        places = around(sums, _MOST_TERMS)
        groups = {edge.labels[at]: [at] for at in places}
        groups |= {"All others": [at for at in range(sums.size) if at not in places], "Total": list(range(sums.size))}
        rows = [
            (label, fixed(sums[at].sum(), 6), fixed(terms[at].sum(), decimals)) for label, at in groups.items() if at
        ]
        totals.append(rows[-1][-1])
        said = Text(f"The mean for {edge.group.label} is {totals[-1]}.", "worked")
        tables.append([said, Listing(("Value", heading, mean.terms.label), rows, ())])
    working = " = ".join(dict.fromkeys([" − ".join(totals), fixed(estimate, decimals)]))
    result = f"The estimated {rates.estimated} is {working}, or {amount(printed.solution, estimate)}{rates.unit}."
    how = "Multiply each value of a proportion by its posterior probability, and add up the terms."
    return Passage("The estimate", [Text(how), Beside(*tables), Text(result, "worked")])


def interval(solution: Solution, opening: str, *charts: Content) -> Passage:
    """The running total, and the two ends that are read from it."""
    model, values, item = solution.model, solution.values, solution.values.item
    table, ends, rates = model.read_off.distribution, model.read_off.ends, model.rates
    labels, running = texts_of(table.values, values), values[table.at_most].ravel()
    rows = [int(item(end.row)) - 1 for end in ends]

    def working(end: End, row: int) -> Text:
        tail, width, before = show(item(end.tail), "axis"), item(end.width), running[row - 1] if row else 0
        words = f"The running total passes {tail} at {labels[row]}, going from {before:.4f} to {running[row]:.4f}."
        if width:
            start, step = show(item(end.value) - width / 2, "axis"), show(width, "axis")
            share = f"({tail} − {before:.4f}) ÷ {running[row] - before:.4f}"
            words += f" The end is {start} + {step} × {share} = {item(end.place):.{len(step) - 1}f}."
        return Text(words, "worked")

    span = " to ".join(amount(solution, item(end.place)) for end in ends)
    result = f"So the {item(rates.level_words)} credible interval is {span}{rates.unit}."
    at_line = int(abs(values[table.values] - item(rates.line)).argmin())
    keep = [row - back for row in (*rows, at_line) for back in (0, 1)]
    listing = columns(Columns("", (table.values, table.probabilities, table.at_most)), values, keep)
    rule = f"{opening} The last column is the running total."
    worked = [*listing, *map(working, ends, rows), Text(result, "worked")]
    return Passage("The interval", [Text(rule + _WITHIN if item(table.width) else rule), Beside(worked, charts)])


def subset(solution: Solution) -> Passage:
    """The probability of a set of models."""
    box, probable = solution.model.read_off.subset, solution.model.read_off.probable
    words = _in_box(solution, box) if box else probable and _most_probable(solution, probable)
    return Passage("Reading the posterior", [Text(_SUMS), Text(words or "", "worked")])


def _in_box(solution: Solution, box: Subset) -> str:
    """The study's own subset, or else the control's most probable value."""
    study, model, values = solution.study, solution.model, solution.values
    ends = study.subset
    if ends == WHOLE_GRID:
        likeliest = float(values[model.axes.values[1]].flat[values[model.slices.posterior.sums[1]].argmax()])
        ends = (0, 1, likeliest, likeliest)
    keys = [end.key for each in box.ranges for end in (each.low, each.high)]
    chance = Values(values.blocks, {**values.given, **dict(zip(keys, ends, strict=True))}).item(box.probability)
    ranges = [
        f"the proportion for {group.label} is "
        + (show(low, "axis") if low == high else f"from {show(low, 'axis')} to {show(high, 'axis')}")
        for group, (low, high) in zip(study.groups.values(), (ends[:2], ends[2:]), strict=True)
        if (low, high) != (0, 1)
    ]
    return f"The cells in which {' and '.join(ranges)} add up to {percent(chance)}."


def _most_probable(solution: Solution, probable: ProbableSet) -> str:
    """One rate's most probable values, whose span is a fixed grid's interval."""
    inside = list(filter(None, texts_of(probable.values, solution.values)))
    members = ", ".join(inside) if len(inside) <= 12 else f"{len(inside)} values, from {inside[0]} to {inside[-1]}"
    return (
        f"Taking the most probable values until they reach {100 * solution.study.level:g}% gives {members}. "
        f"They add up to {percent(solution.values.item(probable.content))}."
    )


def null_hypothesis(printed: Printed) -> Passage:
    """The prior and posterior probabilities of higher, equal and lower."""
    study, rates, sides = printed.solution.study, printed.solution.model.rates, printed.sides
    rows = [
        [name, f"{(sides == side).sum():,}"]
        + [percent(printed.whole[each][sides == side].sum()) for each in ("prior", "posterior")]
        for name, side in (("Higher", 1), ("Equal (the null hypothesis)", 0), ("Lower", -1))
    ]
    null = printed.solution.values.item(rates.null_value)
    step = "The null hypothesis's share depends on the grid: the finer its step, the less that share is."
    return Passage(
        "The null hypothesis",
        [
            Text(f"The null hypothesis says that the {rates.estimated} is exactly {null:g}."),
            Listing((f"{study.treatment.label} is", "Models", "Prior", "Posterior"), rows),
            Text("" if study.prior_equal or study.prior_table else step, "note"),
        ],
    )
