"""The conclusion, and the results that neither chapter has."""

from fourslices.formula.expression import Values
from fourslices.model.solve import Solution
from fourslices.pages.document import Listing, Section, Text
from fourslices.report import tables
from fourslices.report.figures import figure


def listing(plan: tables.Table, values: Values) -> Listing:
    table = plan.within(values)
    rows = ((label, *(figure(values, key) for key in keys)) for label, keys in table.rows)
    return Listing((table.title, *table.columns), tuple(rows))


def conclusion(solution: Solution) -> Section:
    values = solution.values
    curves = (
        "This answer lets each proportion take any value, so its figures differ a little from those of the slices, "
        "which allow only the grid's values."
    )
    return Section(
        "Conclusion",
        (
            Text(values.item("answer"), "answer"),
            Text(values.item("caution")),
            Text("" if values.item("grid_is_fixed") else curves, "note"),
        ),
    )


def results(solution: Solution) -> Section:
    return Section("Results", (listing(tables.RESULTS, solution.values), Text(tables.settings(solution.study), "note")))


def lift(solution: Solution) -> Section:
    return Section("The ratio", (Text(solution.values.item("ratio_note")),))


def loss(solution: Solution) -> Section:
    rows = ((group.label, figure(solution.values, f"loss_{role}")) for role, group in solution.study.groups.items())
    words = "The expected loss of a choice is the mean of how much better the other is, counting zero where it is not."
    return Section("Expected loss", (Text(words), Listing(("Choice", "Expected loss"), tuple(rows))))


def bayes_factor(solution: Solution) -> Section:
    values = solution.values
    words = (
        f"The Bayes factor for equality is {figure(values, 'bayes_factor_equal')}: the data multiply the odds that the "
        f"two proportions are equal by that much. It depends heavily on the prior. {values.item('prior_note')}"
    )
    return Section("The Bayes factor", (Text(words),))
