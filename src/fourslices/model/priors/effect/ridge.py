"""Where a prior on the effect leaves its posterior: the peak, the ridge through it, and how far it reaches.

The effect is the log odds ratio, and the baseline the mean of the two logits. In those terms the log density is
concave. So it has one peak and falls steadily on every side, and each search here has one answer.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from fourslices.formula.expression import Block, Expr
from fourslices.formula.functions import (
    ABS,
    EXP,
    IF,
    LN,
    MAX,
    MEDIAN,
    MIN,
    ROUND,
    SIGN,
    SQRT,
    average,
    largest,
    row_products,
    smallest,
    sum_of,
    total,
)
from fourslices.formula.scope import Scope
from fourslices.model.bayes.sample import Counts

_FALL = 13
"""The density is followed until its log has fallen this far, to two millionths of the peak."""
_NEWTON_STEPS, _LONGEST_MOVE = 12, 3
_RIDGE_HALVINGS, _END_HALVINGS = 24, 5
_LADDER = (5.2 * 1.4 ** np.arange(-6, 5)).round(2)
"""The distances from the peak at which the ridge is tried, in rough sds. A normal has fallen far enough at 5.2."""
_LARGEST_LOGIT = 700
"""Beyond this, the odds overflow."""


class Normal(NamedTuple):
    mean: Expr
    sd: Expr

    def fall(self, value: Expr) -> Expr:
        """How far the log density is below its peak there."""
        return ((value - self.mean) / self.sd) ** 2 / 2

    def pull(self, value: Expr) -> Expr:
        """How fast the log density falls there."""
        return (value - self.mean) / self.sd**2


class Surface(NamedTuple):
    """The likelihood of two groups' counts, treatment first, times a normal for the effect and one for the baseline."""

    title: str
    counts: list[Counts]
    effect: Normal
    baseline: Normal

    def summed(self, of_a_group: Callable[[Counts, Expr], Expr], odds: Expr, root: Expr) -> Expr:
        """Something that each group has, added up. `odds` are the baseline's, and `root` is √(odds ratio)."""
        return sum_of(*map(of_a_group, self.counts, (odds * root, odds / root)))

    def along(self, odds: Expr, root: Expr) -> Expr:
        """The log density there, but for the effect's normal."""
        return -self.summed(_fall, odds, root) - self.baseline.fall(LN(odds))


def _fall(counts: Counts, odds: Expr) -> Expr:
    """How far a log likelihood is below 0."""
    return counts.successes * LN(1 + 1 / odds) + counts.failures * LN(1 + odds)


def _slope(counts: Counts, odds: Expr) -> Expr:
    """A log likelihood's slope in the logit. In odds it keeps its digits at a rate close to 1."""
    return (counts.successes - counts.failures * odds) / (1 + odds)


def _curvature(counts: Counts, odds: Expr) -> Expr:
    return (counts.successes + counts.failures) * odds / (1 + odds) / (1 + odds)


class Peak:
    """The top of a surface, climbed by Newton's method in the two groups' logits."""

    def __init__(self, scope: Scope, surface: Surface) -> None:
        title, (treatment, control), effect, baseline = self.surface = surface
        note = f"Newton's method, with no move longer than {_LONGEST_MOVE}. The columns are treatment and control."
        scope = scope.subsection("peak", f"{title}: its peak", note)
        add, side = scope.add, scope.constant("side", "Sign in the log odds ratio", [1, -1])
        counts = Counts(
            add("successes", "Successes", IF(side > 0, treatment.successes, control.successes)),
            add("failures", "Failures", IF(side > 0, treatment.failures, control.failures)),
        )
        # The curvature that each of the two normals gives a group's logit.
        by_effect, by_baseline = 1 / effect.sd**2, 1 / (2 * baseline.sd) ** 2
        shared = add("shared_curvature", "The prior's curvature across the two logits", by_baseline - by_effect)
        logits = add("start", "Logits to start from", LN((counts.successes + 0.5) / (counts.failures + 0.5)))
        for number in range(1, _NEWTON_STEPS + 1):
            pull = side * effect.pull(total(side * logits)) + baseline.pull(average(logits)) / 2
            slopes = add(f"slopes_{number}", f"Step {number}: slopes", _slope(counts, EXP(logits)) - pull)
            bends = add(f"curvatures_{number}", "Curvatures", _curvature(counts, EXP(logits)) + by_baseline + by_effect)
            determinant = row_products(bends) - shared**2
            # Cramer's rule for the two equations. `total(x) - x` is the other group's x.
            move = ((total(bends) - bends) * slopes - shared * (total(slopes) - slopes)) / determinant
            moves = add(f"moves_{number}", "Moves", move)
            longest = MAX(largest(moves), -smallest(moves), _LONGEST_MOVE)
            logits = add(f"logits_{number}", "Logits", logits + moves * _LONGEST_MOVE / longest)
        self.effect = add("effect", "Log odds ratio at the peak", total(side * logits))
        self.odds = add("odds", "Odds of the mean logit there", EXP(average(logits)))
        along = surface.along(self.odds, EXP(self.effect / 2))
        self.log_height = add("log_height", "Log density there", along - effect.fall(self.effect))
        self.sd = add("sd", "The log odds ratio's rough sd", SQRT((total(bends) + 2 * shared) / determinant))
        self.narrowing = add("narrowing", "√(1 − correlation²)", SQRT(determinant / row_products(bends)))
        """A group's sd if the other's rate is known, over its sd if not."""

    def reaches(self, scope: Scope) -> tuple[Block, Block]:
        """How far the effect reaches below and above.

        Past any point, the log falls at least in proportion. So a distance, over the share of the fall that is done
        there, is a safe end, and the nearest of those is taken.
        """
        note = f"Follow the ridge out on each side, to see where the log density has fallen by {_FALL}."
        scope = scope.subsection("range", f"{self.surface.title}: how far the log odds ratio reaches", note)
        sds = scope.constant("sds", "Rough sds from the peak", np.append(-_LADDER[::-1], _LADDER)[:, None])
        effect = scope.add("effect", "Log odds ratio", MEDIAN(-600, self.effect + sds * self.sd, 600))
        fallen = MEDIAN(0.001, -Ridge(scope, self, effect).log_height / _FALL, 1)
        nearness = scope.add("nearness", "1 / distance to a safe end", fallen / (effect - self.effect))
        below = scope.add("below", "Reach below the peak", -1 / smallest(nearness))
        return below, scope.add("above", "Reach above it", 1 / largest(nearness))


class Ridge:
    """The likeliest baseline at each of a column of effects.

    It strays from the peak's by at most half as much as the effect does, so it is found by halving that range.
    """

    def __init__(self, scope: Scope, peak: Peak, effect: Block) -> None:
        add, surface, odds = scope.add, peak.surface, peak.odds
        root = add("root", "Root of the odds ratio", EXP(effect / 2))
        for number in range(1, _RIDGE_HALVINGS + 1):
            slope = surface.summed(_slope, odds, root) - surface.baseline.pull(LN(odds))
            # Rounding makes every program agree where the slope is 0.
            move = SIGN(ROUND(slope, 4)) * ABS(effect - peak.effect) / 2 ** (number + 1)
            odds = add(f"halving_{number}", f"Odds of the mean logit: try {number}", odds * EXP(move))
        self.surface, self.root, self.odds = surface, root, odds
        self.along = add("along", "Log density, but for the effect's normal", surface.along(odds, root))
        log = self.along - peak.log_height - surface.effect.fall(effect)
        self.log_height = add("log_height", "Log density, less the peak's", log)
        self.sd = 1 / SQRT(surface.summed(_curvature, odds, root) + 1 / surface.baseline.sd**2)
        self.room = _LARGEST_LOGIT - ABS(LN(odds)) - ABS(effect) / 2

    def reach(self, scope: Scope, side: str) -> Block:
        """How far each row reaches "below" or "above" the ridge, by halving the distance's range in logs."""
        add, factor = scope.within(side).add, 16.0
        reach = add("0", f"Reach {side}: guess", MIN(3 * self.sd, self.room))
        for number in range(1, _END_HALVINGS + 1):
            factor = round(factor**0.5, 3)
            end = self.odds * EXP(-reach if side == "below" else reach)
            is_short = self.surface.along(end, self.root) > self.along - _FALL
            reach = add(str(number), f"Try {number}", IF(is_short, MIN(reach * factor, self.room), reach / factor))
        return reach
