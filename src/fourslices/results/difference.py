"""What the posterior slice says about treatment minus control."""

from fourslices.bayes.axes import DECIMALS, TIE, Axes
from fourslices.bayes.slices import Slice
from fourslices.formula.functions import IF, ROUND, SIGN, from_here_on, pick, sum_by, total
from fourslices.formula.scope import Scope
from fourslices.results.reading import Settings
from fourslices.study import inputs


def read_grid(scope: Scope, axes: Axes, slice_: Slice, settings: Settings) -> None:
    (t, c), posterior = axes.values, slice_.cells
    scope = scope.section("Read from the posterior's cells", "")
    for axis, values, sums in zip(axes.each, slice_.axes, slice_.sums, strict=True):
        terms = scope.within(axis.role).add("mean_terms", "Value × sum", values * sums, "term")
        scope.within("grid", axis.role).add("mean", f"{axis.role.title()} mean", total(terms), "term")
    add = scope.within("grid").add
    add("p_higher", "P(higher)", total((t > c) * posterior), "probability")
    add("p_equal", "P(equal)", total(t.equals(c) * posterior), "probability")
    add("p_lower", "P(lower)", total((t < c) * posterior), "probability")
    at_least = total((t - c >= settings.threshold - TIE) * posterior)
    add("p_at_least", "P(difference at least the threshold)", at_least, "probability")
    t_from, t_to, c_from, c_to = (
        scope.within("subset", axis.role).input(end)
        for axis in axes.each
        for end in (inputs.SUBSET_FROM, inputs.SUBSET_TO)
    )
    inside = (t >= t_from) * (t <= t_to) * (c >= c_from) * (c <= c_to)
    scope.add("subset_probability", "Probability of this subset", total(inside * posterior), "percent")

    entries, step, (rows, columns) = sum(posterior.shape) - 1, axes.larger_step, axes.each
    scope = scope.section(
        "Bins for the difference",
        "Each cell goes to the nearest entry. One halfway between two goes to the one farther from 0.",
    )
    table = scope.within("difference")
    lowest = table.add("lowest", "Lowest difference", rows.start - columns.stop)
    highest = table.add("highest", "Highest difference", rows.stop - columns.start)
    centred = step * ROUND(ROUND((lowest + highest) / 2 / step - (entries - 1) / 2, 4), 0)
    first = table.add("first", "First entry", IF(axes.steps_are_equal.equals(1), lowest, centred))
    number = table.counter("entry", "Entry", 1, entries)
    values = table.add("values", "Difference", ROUND(first + (number - 1) * step, DECIMALS - 1), "axis")
    t, c = (scope.add(f"entries_{axis.role}_axis", "Proportion", axis.values, "axis") for axis in axes.each)
    # Computed differences that should be equal often are not, so the cells are grouped on whole numbers.
    # The nudge settles ties, and is no round number so that it cannot make one.
    entry = scope.add("cell_entries", "Each cell's entry", ROUND((t - c - first) / step + 1 + SIGN(t - c) / 70000, 0))
    chances = table.add("probabilities", "Probability", sum_by(entry, number, posterior), "share")
    at_least = table.add("at_least", "P(at least this)", from_here_on(values, chances), "share")
    at_most = table.add("at_most", "P(at most this)", 1 - at_least + chances)
    low, high = (
        add(f"interval_{end}", f"Interval: {end} end", pick(values, total((at_most < tail - 1e-12) * 1) + 1), "amount")
        for end, tail in (("low", (1 - settings.level) / 2), ("high", (1 + settings.level) / 2))
    )
    inside = (values >= low) * (values <= high)
    add("interval_content", "Probability that the interval really holds", total(inside * chances), "probability")
