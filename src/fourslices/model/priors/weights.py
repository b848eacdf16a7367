"""A beta prior on one axis: its weight at each value, and its description."""

from dataclasses import dataclass

from fourslices.formula.expression import Block, Expr
from fourslices.formula.functions import AND, BETADIST, IF, ISNUMBER, LN, MAX, MIN, ROUND, join, largest, total, written
from fourslices.formula.scope import Scope, Stage
from fourslices.model.bayes.axes import Axis
from fourslices.model.bayes.beta import Shapes
from fourslices.model.bayes.likelihood import LOG_ZERO, from_log, textbook, textbook_with_ends
from fourslices.model.results.words import decimals_for


@dataclass(frozen=True, eq=False)
class Weights:
    values: Block
    log_total: Expr
    """The log of the densities' sum, before they were scaled to 1."""


def beta_weights(scope: Scope, title: str, shapes: Shapes, axis: Axis) -> Weights:
    note = "The beta density at each value, scaled to sum to 1. Where it is infinite, its half step's mean is used."
    scope = scope.section(title, note)
    a, b, p, half = shapes.a, shapes.b, axis.values, axis.step / 2
    at_0, at_1 = (
        scope.add(
            f"log_density_at_{end}",
            f"Log density at {end}",
            IF(near < 1, LN(BETADIST(half, near, far) / half), IF(near > 1, LOG_ZERO, -shapes.log_beta)),
        )
        for end, (near, far) in enumerate(((a, b), (b, a)))
    )
    inside = (a - 1) * LN(p) + (b - 1) * LN(1 - p) - shapes.log_beta
    log = scope.add("log_density", "Log density", IF(p <= 0, at_0, IF(p >= 1, at_1, inside)))
    peak = scope.add("log_density_peak", "Largest log density", largest(log))
    relative = scope.add("relative_density", "Density over its largest", from_log(log - peak))
    sum_ = scope.add("relative_density_total", "Sum of those", total(relative))
    message = "The prior is 0 all over this grid. Give the grid a value between 0 and 1."
    scope.check("prior_on_grid", f"{title} are not all 0", peak > LOG_ZERO / 2, message, Stage.RANGE, ISNUMBER(peak))
    return Weights(scope.add("prior_weight", "Prior weight", relative / sum_, "group"), peak + LN(sum_))


def plain_weights(scope: Scope, a: Expr, b: Expr, axis: Axis) -> Block:
    """A beta(a, b) prior is the likelihood of a - 1 successes and b - 1 failures."""
    if axis.has_ends:
        message = "A prior shape under 1 cannot be written plainly on a grid that holds 0 or 1. Use the full workbook."
        scope.check("plain_shapes", "The prior's shapes are at least 1", MIN(a, b) >= 1, message, Stage.SETTINGS)
    formula = textbook_with_ends if axis.has_ends else textbook
    return scope.add("prior_weight", "Prior weight", formula(axis.values, a - 1, b - 1), "group")


def is_flat(a: Expr, b: Expr) -> Expr:
    return AND(a.equals(1), b.equals(1))


def beta_name(a: Expr, b: Expr) -> Expr:
    return IF(is_flat(a, b), "flat", join("beta(", ROUND(a, 4), ", ", ROUND(b, 4), ")"))


def beta_words(a: Expr, b: Expr) -> Expr:
    mean = 100 * a / (a + b)
    about = join(
        ", which has a mean of ",
        written(mean, decimals_for(MAX(mean, 1e-6))),
        "% and the weight of ",
        ROUND(a + b, 1),
        " trials",
    )
    return join(beta_name(a, b), IF(is_flat(a, b), "", about))
