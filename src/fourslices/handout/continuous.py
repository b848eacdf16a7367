"""Topic 21's second half: the beta curves, and draws from them."""

from fourslices.handout.charts import chart_of, dot_plot
from fourslices.handout.results import listing
from fourslices.model.solve import Solution
from fourslices.pages.document import Beside, Listing, Section, Text
from fourslices.report import plots, tables
from fourslices.report.figures import figure, figures


def curves(solution: Solution) -> Section:
    study, values = solution.study, solution.values
    shapes = " and ".join(
        f"beta({figure(values, f'{role}_beta_a')}, {figure(values, f'{role}_beta_b')}) for {group.label}"
        for role, group in study.groups.items()
    )
    opening = "If the proportions differ, and may" if study.prior_equal else "If the proportions may"
    both, difference = (chart_of(plot, values) for plot in plots.CURVES)
    return Section(
        "The beta curves",
        (Text(f"{opening} take any value, their posteriors are {shapes}."), Beside((both,), (difference,))),
    )


def simulation(solution: Solution) -> Section:
    values = solution.values
    opening = (
        f"These are {solution.study.draws:,} pairs drawn from the posteriors. "
        "The share of them above the line of equality estimates P(higher)."
    )
    pairs = chart_of(plots.SIMULATED[0], values)
    return Section("Simulation", (Text(opening), Beside((pairs,), (listing(tables.SIMULATION, values),))))


def dot_plots(solution: Solution) -> Section:
    treatment, control = (
        dot_plot(solution.values[f"{role}_draws"], f"Proportion for {group.label}")
        for role, group in solution.study.groups.items()
    )
    return Section("Dot plots of the draws", (Beside((treatment,), (control,)),))


def grouped_counts(solution: Solution) -> Section:
    study, values = solution.study, solution.values
    name = f"{study.treatment.label} minus {study.control.label}"
    columns = ([row[0] for row in figures(values, f"difference_bin_{part}")] for part in ("from", "to", "counts"))
    rows = list(zip(*columns, strict=True))
    held = values["difference_bin_counts"].ravel().nonzero()[0]
    table = Listing(("From", "Up to", "Draws"), tuple(rows[held[0] : held[-1] + 1]), ())
    return Section(
        "The simulated differences, grouped",
        (
            Text(f"Each pair gives one value of {name}. A group's share of the draws estimates its probability."),
            Beside((table,), (dot_plot(values["difference_draws"], name),)),
        ),
    )
