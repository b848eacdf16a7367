"""The conclusion, and the results that neither chapter has."""

import re

from fourslices.formula.functions import fixed
from fourslices.model.results.exhibit import Exhibit, Figures, Plot
from fourslices.model.results.reading import Curves
from fourslices.model.solve import Solution
from fourslices.output.figures import figure, show
from fourslices.output.handout.charts import words_of
from fourslices.output.handout.exhibits import parts_of
from fourslices.output.handout.numbers import typeset
from fourslices.output.handout.render.document import Listing, Section, Span, Text


def answer(solution: Solution) -> tuple[Text, Text]:
    said, values = solution.model.conclusion, solution.values
    return Text(words_of(said.answer, values), "answer"), Text(words_of(said.caution, values))


def conclusion(solution: Solution) -> Section:
    verdict, caution = answer(solution)
    # A caution goes on to say how to change the grid, which a reader of the page cannot do.
    caution = Text(re.sub(r"^(Caution: .*?\.) .*", r"\1", str(caution.words)))
    return Section("Conclusion", (verdict, caution))


def results(solution: Solution) -> Section:
    study = solution.study
    asked = {"the value": study.treatment.above}
    if study.control:
        asked = {"the threshold": study.threshold}
        asked |= {
            name: x
            for name, x in (("the ratio's", study.ratio_threshold), ("the margin", study.margin))
            if x is not None
        }
    settings = "".join(f"; {name} is {value:.10g}" for name, value in asked.items())
    note = Text(f"The intervals' level is {show(study.level, 'level')}{settings}.", "note")
    return Section("Results", (*parts_of([solution.model.results], solution.values), note))


def details(solution: Solution) -> Section:
    items = [item for item in solution.model.more if not isinstance(item, Plot)]
    return Section("Details", parts_of(items, solution.values), together=False)


def lift(solution: Solution, curves: Curves) -> Section:
    study, values = solution.study, solution.values
    assert curves.ratio is not None and study.control is not None
    ends = curves.ratio.low, curves.ratio.high
    low, high = (fixed(100 * (values.item(end) - 1), 2) for end in ends)
    words = (
        f"The {show(study.level, 'level')} credible interval for {study.treatment.label} over {study.control.label} "
        f"is {' to '.join(typeset(figure(values, end)) for end in ends)}: "
        f"a {'change in risk' if study.lower_is_better else 'lift'} of {low}% to {high}%."
    )
    return Section("The ratio", (Text(words),))


def loss(solution: Solution, curves: Curves) -> Section:
    words = "The expected loss of a choice is the mean of how much better the other is, counting zero where it is not."
    return Section("Expected loss", parts_of([words, Figures("Choice", ("Loss",), curves.rows)], solution.values))


def bayes_factor(solution: Solution, curves: Curves) -> Section:
    values = solution.values
    factor = typeset(figure(values, curves.bayes_factor))
    words = (
        f"The Bayes factor for equality is {factor}: the data multiply the odds of the "
        f"null hypothesis by that much. It depends heavily on the prior. {words_of(solution.model.notes[0], values)}"
    )
    return Section("The Bayes factor", (Text(words),))


def optional(solution: Solution, exhibits: list[Exhibit]) -> Section:
    """Any part that a study asks for, as it describes itself."""
    first, *rest = exhibits
    parts = parts_of([first.note, *first.items], solution.values)
    for each in rest:
        parts += (Text((Span(each.title, "bold"),)), *parts_of([each.note, *each.items], solution.values))
    is_short = sum(len(part.rows) for part in parts if isinstance(part, Listing)) <= 20
    return Section(first.title, parts, together=is_short)
