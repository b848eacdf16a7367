"""What is read from the posterior slice: each figure of the answer, a subset, and the null hypothesis."""

from fourslices.formula.expression import Expr
from fourslices.formula.functions import fixed
from fourslices.model.results.distribution import End
from fourslices.model.results.exhibit import Columns
from fourslices.model.results.grid import ProbableSet
from fourslices.output import views
from fourslices.output.figures import show
from fourslices.output.handout.exhibits import columns, texts_of
from fourslices.output.handout.numbers import percent
from fourslices.output.handout.printed import Printed, around
from fourslices.output.handout.render.document import Beside, Content, Listing, Passage, Text

_MOST_TERMS = 17
_SUMS = "The probability of any set of models is the sum of their cells in the posterior."
_IN_PART = "A cell stands for all that is within half a step of it, so one that the line cuts counts in part."
_WITHIN = " A row stands for all that is within half a step of it, so each end lies part of the way through its row."


def amount(printed: Printed, figure: Expr) -> str:
    """An estimate or an end, times 100, to the decimals of the conclusion."""
    return fixed(100 * printed.item(figure), printed.item(printed.model.answer.decimals)) + printed.rates.sign


def probability(printed: Printed) -> Passage:
    """The sum that is the claim's probability."""
    rates, claimed, item = printed.rates, printed.read_off.claimed, printed.item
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
            Text("" if item(printed.model.answer.is_from_slices) else aside, "worked"),
            Text(rule),
            Text(f"{working}, or {percent(item(claimed.total))}.", "worked"),
        ],
    )


def means(printed: Printed) -> Passage:
    """Each mean with its terms, and the estimate that they give."""
    values, estimate = printed.values, printed.read_off.figures["estimate"]
    decimals = min(max(6, *(len(edge.labels[0]) for edge in printed.edges)), 12)
    tables: list[list[Content]] = []
    totals = []
    for edge, heading, margin, mean in zip(
        printed.edges, printed.sum_headings, printed.model.slices.posterior.sums, printed.read_off.means, strict=True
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
    working = " = ".join(dict.fromkeys([" − ".join(totals), fixed(values.item(estimate), decimals)]))
    result = (
        f"The estimated {printed.rates.estimated} is {working}, or {amount(printed, estimate)}{printed.rates.unit}."
    )
    how = "Multiply each value of a proportion by its posterior probability, and add up the terms."
    return Passage("The estimate", [Text(how), Beside(*tables), Text(result, "worked")])


def interval(printed: Printed, opening: str, *charts: Content) -> Passage:
    """The running total, and the two ends that are read from it."""
    values, item, rates = printed.values, printed.item, printed.rates
    table, ends = printed.read_off.distribution, printed.read_off.ends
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

    span = " to ".join(amount(printed, end.place) for end in ends)
    result = f"So the {item(rates.level_words)} credible interval is {span}{rates.unit}."
    at_line = int(abs(values[table.values] - item(rates.line)).argmin())
    keep = [row - back for row in (*rows, at_line) for back in (0, 1)]
    listing = columns(Columns("", (table.values, table.probabilities, table.at_most)), values, keep)
    rule = f"{opening} The last column is the running total."
    worked = [*listing, *map(working, ends, rows), Text(result, "worked")]
    return Passage("The interval", [Text(rule + _WITHIN if item(table.width) else rule), Beside(worked, charts)])


def subset(printed: Printed) -> Passage:
    """The probability of a set of models."""
    probable = printed.read_off.probable
    words = _most_probable(printed, probable) if probable else _in_box(printed)
    return Passage("Reading the posterior", [Text(_SUMS), Text(words, "worked")])


def _in_box(printed: Printed) -> str:
    """The study's own subset, or else the control's most probable value."""
    ranges, chance = views.subset_of(printed.study), printed.item("subset_probability")
    if not ranges:
        sums = printed.whole["posterior"].sum(0)
        ranges, chance = {"control": [printed.edges[1].values[sums.argmax()]] * 2}, sums.max()
    return f"The cells in which {views.within(printed.study, ranges)} add up to {percent(chance)}."


def _most_probable(printed: Printed, probable: ProbableSet) -> str:
    """One rate's most probable values, whose span is a fixed grid's interval."""
    inside = list(filter(None, texts_of(probable.values, printed.values)))
    members = ", ".join(inside) if len(inside) <= 12 else f"{len(inside)} values, from {inside[0]} to {inside[-1]}"
    return (
        f"Taking the most probable values until they reach {100 * printed.study.level:g}% gives {members}. "
        f"They add up to {percent(printed.item(probable.content))}."
    )


def null_hypothesis(printed: Printed) -> Passage:
    """The prior and posterior probabilities of higher, equal and lower."""
    study, rates, sides = printed.study, printed.rates, printed.sides
    rows = [
        [name, f"{(sides == side).sum():,}"]
        + [percent(printed.whole[each][sides == side].sum()) for each in ("prior", "posterior")]
        for name, side in (("Higher", 1), ("Equal (the null hypothesis)", 0), ("Lower", -1))
    ]
    null = printed.item(rates.null_value)
    step = "The null hypothesis's share depends on the grid: the finer its step, the less that share is."
    return Passage(
        "The null hypothesis",
        [
            Text(f"The null hypothesis says that the {rates.estimated} is exactly {null:g}."),
            Listing((f"{study.treatment.label} is", "Models", "Prior", "Posterior"), rows),
            Text("" if study.prior_equal or study.prior_table else step, "note"),
        ],
    )
