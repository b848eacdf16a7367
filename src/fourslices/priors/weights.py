"""A beta prior's weight at each value of an axis."""

from dataclasses import dataclass

from fourslices.bayes.axes import Axis
from fourslices.bayes.beta import Shapes
from fourslices.bayes.likelihood import LOG_ZERO
from fourslices.formula.expression import Block
from fourslices.formula.functions import BETADIST, EXP, IF, LN, largest, total
from fourslices.formula.scope import Scope


@dataclass(frozen=True)
class Weights:
    values: Block
    peak: Block
    total: Block


def beta_weights(scope: Scope, title: str, shapes: Shapes, axis: Axis) -> Weights:
    scope = scope.section(
        title,
        "The beta density at each value, scaled to sum to 1. Where it is infinite, its half step's mean is used.",
    )
    a, b, p, half = shapes.a, shapes.b, axis.values, axis.step / 2
    ends = []
    for end, (near, far) in enumerate(((a, b), (b, a))):
        at_end = IF(near < 1, LN(BETADIST(half, near, far) / half), IF(near > 1, LOG_ZERO, -shapes.log_beta))
        ends.append(scope.add(f"log_density_at_{end}", f"Log density at {end}", at_end))
    inside = (a - 1) * LN(p) + (b - 1) * LN(1 - p) - shapes.log_beta
    log = scope.add("log_density", "Log density", IF(p <= 0, ends[0], IF(p >= 1, ends[1], inside)))
    peak = scope.add("log_density_peak", "Largest log density", largest(log))
    relative = scope.add("relative_density", "Density over its largest", EXP(log - peak))
    sum_ = scope.add("relative_density_total", "Sum of density over its largest", total(relative))
    return Weights(scope.add("prior_weight", "Prior weight", relative / sum_, "group"), peak, sum_)
