"""Where a prior on the effect leaves its posterior: the peak, the ridge through it, and how far it reaches.

The effect is the log odds ratio, and the baseline the mean of the two logits. In those terms the log density is
concave. So it has one peak and falls steadily on every side, and each search here has one answer.
"""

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
    pick,
    smallest,
    sum_of,
    total,
)
from fourslices.formula.scope import Scope
from fourslices.model.bayes.sample import Counts

_FALL = 13
"""The density is followed until its log has fallen this far, to two millionths of the peak."""
_NEWTON_STEPS, _LONGEST_MOVE = 12, 3
_RIDGE_HALVINGS, _RIDGE_STEPS, _END_HALVINGS = 6, 2, 5
_LARGEST_LOGIT = 700
"""Beyond this, the odds overflow."""


class Normal(NamedTuple):
    mean: Block
    sd: Block

    def fall(self, value: Expr) -> Expr:
        """How far the log density is below its peak there."""
        return ((value - self.mean) / self.sd) ** 2 / 2

    def pull(self, value: Expr) -> Expr:
        """How fast the log density falls there."""
        return (value - self.mean) / self.sd**2


class Surface(NamedTuple):
    """The likelihood of two groups' counts, treatment first, times a normal for the effect and any for the baseline."""

    title: str
    counts: list[Counts]
    effect: Normal
    baseline: Normal | None

    def along(self, baseline: Expr, odds: Expr, root: Expr) -> Expr:
        """The log density, but for the effect's normal. `odds` are the baseline's, and `root` is √(odds ratio)."""
        treatment, control = self.counts
        log = -treatment.successes * LN(1 + 1 / odds / root) - treatment.failures * LN(1 + odds * root)
        log = log - control.successes * LN(1 + root / odds) - control.failures * LN(1 + odds / root)
        return log - self.baseline.fall(baseline) if self.baseline else log

    def slope(self, baseline: Expr, *odds: Expr) -> Expr:
        """Its slope in the baseline, where the groups have these odds."""
        slope = sum_of(*map(_slope, self.counts, odds))
        return slope - self.baseline.pull(baseline) if self.baseline else slope


def _slope(counts: Counts, odds: Expr) -> Expr:
    """A log likelihood's slope in the logit. In odds it keeps its digits at a rate close to 1."""
    return (counts.successes - counts.failures * odds) / (1 + odds)


def _curvature(counts: Counts, odds: Expr) -> Expr:
    return (counts.successes + counts.failures) * odds / (1 + odds) / (1 + odds)


class Peak(NamedTuple):
    effect: Block
    baseline: Block
    log_height: Block
    sd: Block
    """The effect's, judging by the curvature at the peak."""
    narrowing: Block
    """A group's sd if the other's rate is known, over its sd if not."""


class Ridge(NamedTuple):
    """For each of a column of effects, the likeliest baseline."""

    effect: Block
    root: Block
    baseline: Block
    sd: Block
    along: Block
    log_height: Block


def find_peak(scope: Scope, surface: Surface) -> Peak:
    """Climb to the peak by Newton's method, in the two groups' logits."""
    note = f"Newton's method, with no move longer than {_LONGEST_MOVE}. The columns are treatment and control."
    scope = scope.within("peak").section(f"{surface.title}: its peak", note)
    add, effect, baseline, (treatment, control) = scope.add, surface.effect, surface.baseline, surface.counts
    side = scope.constant("side", "Sign in the log odds ratio", [1, -1])
    successes = add("successes", "Successes", IF(side > 0, treatment.successes, control.successes))
    failures = add("failures", "Failures", IF(side > 0, treatment.failures, control.failures))
    tight, level = 1 / effect.sd**2, 1 / (2 * baseline.sd) ** 2 if baseline else 0
    own = add("own_curvature", "The prior's curvature in each logit", level + tight)
    shared = add("shared_curvature", "... and across the two", level - tight)
    logits = add("start", "Logits to start from", LN((successes + 0.5) / (failures + 0.5)))
    counts = Counts(successes, failures)
    for number in range(1, _NEWTON_STEPS + 1):
        odds = add(f"odds_{number}", f"Step {number}: odds", EXP(logits))
        slope = _slope(counts, odds) - side * effect.pull(total(side * logits))
        slopes = add(f"slopes_{number}", "Slopes", slope - baseline.pull(average(logits)) / 2 if baseline else slope)
        bends = add(f"curvatures_{number}", "Curvatures", _curvature(counts, odds) + own)
        product = pick(bends, 1) * pick(bends, 2)
        determinant = product - shared**2
        move = ((total(bends) - bends) * slopes - shared * (total(slopes) - slopes)) / determinant
        moves = add(f"moves_{number}", "Moves", move)
        longest = MAX(largest(moves), -smallest(moves), _LONGEST_MOVE)
        logits = add(f"logits_{number}", "Logits", logits + moves * _LONGEST_MOVE / longest)
    at = add("effect", "Log odds ratio at the peak", total(side * logits))
    middle = add("baseline", "Mean logit there", average(logits))
    log = surface.along(middle, EXP(middle), EXP(at / 2)) - effect.fall(at)
    sd = add("sd", "The log odds ratio's rough sd", SQRT((total(bends) + 2 * shared) / determinant))
    narrowing = add("narrowing", "√(1 − correlation²)", SQRT(determinant / product))
    return Peak(at, middle, add("log_height", "Log density there", log), sd, narrowing)


def find_ridge(scope: Scope, surface: Surface, peak: Peak, effect: Block) -> Ridge:
    """Find the likeliest baseline at each effect.

    It strays from the peak's by at most half as much as the effect does. So halve that range, and then polish.
    """
    add, baseline = scope.add, peak.baseline
    root = add("root", "Root of the odds ratio", EXP(effect / 2))
    stray = add("stray", "Furthest that the ridge strays", ABS(effect - peak.effect) / 2)
    for number in range(1, _RIDGE_HALVINGS + 1):
        # Rounding makes every program agree where the slope is 0.
        slope = ROUND(surface.slope(baseline, EXP(baseline) * root, EXP(baseline) / root), 4)
        baseline = add(f"halving_{number}", f"Mean logit: try {number}", baseline + SIGN(slope) * stray / 2**number)
    for number in range(_RIDGE_STEPS):
        odds = (
            add(f"treatment_{number}", "Treatment's odds", EXP(baseline) * root),
            add(f"control_{number}", "Control's odds", EXP(baseline) / root),
        )
        bend = sum_of(*map(_curvature, surface.counts, odds))
        bend = bend + 1 / surface.baseline.sd**2 if surface.baseline else MAX(bend, 1e-6)
        sd = add(f"sd_{number}", "Rough sd along the row", 1 / SQRT(bend))
        move = MEDIAN(-1, surface.slope(baseline, *odds) * sd**2, 1)
        baseline = add(f"baseline_{number}", "Mean logit, after Newton's step", baseline + move)
    along = add("along", "Log density, but for the effect's normal", surface.along(baseline, EXP(baseline), root))
    log = along - peak.log_height - surface.effect.fall(effect)
    return Ridge(effect, root, baseline, sd, along, add("log_height", "Log density, less the peak's", log))


def effect_range(scope: Scope, surface: Surface, peak: Peak) -> tuple[Block, Block]:
    """How far the effect reaches below and above the peak. Past any point, the log falls at least in proportion."""
    note = f"Follow the ridge out on each side, to see where the log density has fallen by {_FALL}."
    scope = scope.within("range").section(f"{surface.title}: how far the log odds ratio reaches", note)
    ladder = (5.2 * 1.4 ** np.arange(-6, 5)).round(2)
    sds = scope.constant("sds", "Rough sds from the peak", np.concatenate([-ladder[::-1], ladder])[:, None])
    effect = scope.add("effect", "Log odds ratio", MEDIAN(-600, peak.effect + sds * peak.sd, 600))
    fallen = MEDIAN(0.001, -find_ridge(scope, surface, peak, effect).log_height / _FALL, 1)
    nearness = scope.add("nearness", "1 / distance to a safe end", fallen / (effect - peak.effect))
    below = scope.add("below", "Reach below the peak", -1 / smallest(nearness))
    return below, scope.add("above", "Reach above it", 1 / largest(nearness))


def baseline_reach(scope: Scope, surface: Surface, ridge: Ridge, side: str) -> Block:
    """How far each row reaches "below" or "above" the ridge, by halving the distance's range in logs."""
    scope, factor = scope.within(side), 16.0
    room = scope.add("room", "Furthest allowed", _LARGEST_LOGIT - ABS(ridge.baseline) - ABS(ridge.effect) / 2)
    reach = scope.add("0", f"Reach {side}: guess", MIN(3 * ridge.sd, room))
    for number in range(1, _END_HALVINGS + 1):
        factor = round(factor**0.5, 3)
        end = ridge.baseline - reach if side == "below" else ridge.baseline + reach
        is_short = surface.along(end, EXP(end), ridge.root) > ridge.along - _FALL
        reach = scope.add(str(number), f"Try {number}", IF(is_short, MIN(reach * factor, room), reach / factor))
    return reach
