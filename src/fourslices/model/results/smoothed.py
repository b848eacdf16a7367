"""The grid's difference with each entry spread over its step, for what a prior's curves cannot give.

An automatic grid is no model of the user's, so a threshold that falls on one of its values should not take it whole.
"""

from fourslices.formula.expression import Block, Expr
from fourslices.formula.functions import IF, ISNUMBER, MAX, MEDIAN, blank_unless, pick, total
from fourslices.formula.scope import Scope
from fourslices.model.results.difference import Difference
from fourslices.model.results.reading import Interval, Margin, Reading, Settings, Sides


def smoothed(scope: Scope, table: Difference, grid: Reading, settings: Settings, *, tests_equality: bool) -> Reading:
    """Under a testing prior the entry at 0 is equality itself, and is not spread."""
    threshold, margin, values, chances = settings.threshold, settings.margin, table.values, table.probabilities
    assert threshold and margin
    scope = scope.within("smoothed").section("The grid's difference, smoothed", "Each entry is spread over its step.")
    step = scope.add("step", "The step", pick(values, 2) - pick(values, 1))
    widths = scope.add("widths", "Width of the entry", IF(values.equals(0), 1e-15, step) if tests_equality else step)

    def above(name: str, label: str, value: Expr) -> Expr:
        shares = scope.add(f"{name}_shares", f"Share {label}", MEDIAN(0, (values - value) / widths + 0.5, 1))
        return total(shares * chances)

    def end(name: str, tail: Expr) -> Block:
        at = scope.add(f"{name}_entry", f"Entry that holds the {name} end", total((table.at_most < tail) * 1) + 1)
        beyond = (pick(table.at_most, at) - tail) / MAX(pick(chances, at), 1e-300)
        width = pick(widths, at) if tests_equality else step
        return scope.add(
            name, f"Interval: {name} end", MEDIAN(-1, pick(values, at) + width * (0.5 - beyond), 1), "amount"
        )

    def chance(name: str, label: str, value: Expr) -> Block:
        return scope.add(name, label, blank_unless(ISNUMBER(margin), value), "probability")

    at_least = scope.add(
        "at_least", "P(at least)", above("threshold", "above the threshold", threshold - 1e-14), "probability"
    )
    at_most = scope.add(
        "at_most", "P(at most)", 1 - above("past", "strictly above it", threshold + 1e-14), "probability"
    )
    width = IF(ISNUMBER(margin), margin, 0) + 1e-14
    below = chance("below", "P(below the margin)", 1 - above("low", "above minus the margin", -width))
    over = chance("above", "P(above the margin)", above("high", "above the margin", width))
    return Reading(
        grid.p_higher,
        grid.p_equal,
        grid.p_lower,
        grid.means,
        Interval(end("low", (1 - settings.level) / 2), end("high", (1 + settings.level) / 2)),
        Sides(at_least, at_most),
        margin=Margin(below, chance("within", "P(within the margin)", 1 - below - over), over),
    )
