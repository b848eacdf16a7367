"""Where a prior on the effect leaves its posterior: the peak, the ridge through it, and how far it reaches.

The effect is the log odds ratio, and the baseline the mean of the two logits. In those terms the log density is
concave. So it has one peak and falls steadily on every side, and each search here has one answer.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from fourslices.formula.expression import Block, Expr, term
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


@dataclass(frozen=True)
class Normal:
    mean: Block
    sd: Block

    def squared_score(self, value: Expr) -> Expr:
        return ((value - self.mean) / self.sd) ** 2

    def pull(self, value: Expr) -> Expr:
        """How fast the log density falls there."""
        return (value - self.mean) / self.sd**2


@dataclass(frozen=True)
class Surface:
    """The likelihood of two groups' counts, treatment first, times a normal for the effect and any for the baseline."""

    counts: tuple[Counts, ...]
    effect: Normal
    baseline: Normal | None

    def along(self, baseline: Expr, odds: Expr, root: Expr) -> Expr:
        """The log density, but for the effect's normal. `odds` are the baseline's, and `root` is √(odds ratio)."""
        treatment, control = self.counts
        log = -treatment.successes * LN(1 + 1 / odds / root) - treatment.failures * LN(1 + odds * root)
        log = log - control.successes * LN(1 + root / odds) - control.failures * LN(1 + odds / root)
        return log - self.baseline.squared_score(baseline) / 2 if self.baseline else log

    def slope(self, baseline: Expr, odds: Sequence[Expr]) -> Expr:
        """Its slope in the baseline, where the groups have these odds."""
        slope = sum_of(*map(_slope, self.counts, odds))
        return slope - self.baseline.pull(baseline) if self.baseline else slope


def _slope(counts: Counts, odds: Expr) -> Expr:
    """Of a log likelihood, in the logit. In odds it keeps its digits at a rate close to 1."""
    return (counts.successes - counts.failures * odds) / (1 + odds)


def _curvature(counts: Counts, odds: Expr) -> Expr:
    return (counts.successes + counts.failures) * odds / (1 + odds) / (1 + odds)


@dataclass(frozen=True)
class Peak:
    effect: Block
    baseline: Block
    log_height: Block
    sd: Block
    """The effect's, judging by the curvature at the peak."""
    narrowing: Block
    """A group's sd if the other's rate is known, over its sd if not."""


@dataclass(frozen=True)
class Ridge:
    """For each of a column of effects, the likeliest baseline."""

    effect: Block
    root: Block
    baseline: Block
    sd: Block
    along: Block
    log_height: Block


def find_peak(scope: Scope, surface: Surface, title: str) -> Peak:
    note = f"Newton's method, with no move longer than {_LONGEST_MOVE}. The columns are treatment and control."
    scope = scope.within("peak").section(f"{title}: its peak", note)
    effect, baseline = surface.effect, surface.baseline
    side = scope.constant("side", "Sign in the log odds ratio", [1, -1])
    counts = Counts(
        scope.add("successes", "Successes", IF(side > 0, *(each.successes for each in surface.counts))),
        scope.add("failures", "Failures", IF(side > 0, *(each.failures for each in surface.counts))),
    )
    tight, level = 1 / effect.sd**2, 1 / (2 * baseline.sd) ** 2 if baseline else term(0)
    own = scope.add("own_curvature", "The prior's curvature in each logit", level + tight)
    shared = scope.add("shared_curvature", "... and across the two", level - tight)
    logits = scope.add("start", "Logits to start from", LN((counts.successes + 0.5) / (counts.failures + 0.5)))
    for number in range(1, _NEWTON_STEPS + 1):
        add = scope.within(str(number)).add
        odds = add("odds", f"Step {number}: odds", EXP(logits))
        slope = _slope(counts, odds) - side * effect.pull(total(side * logits))
        slopes = add("slopes", "Slopes", slope - baseline.pull(total(logits) / 2) / 2 if baseline else slope)
        bends = add("curvatures", "Curvatures", _curvature(counts, odds) + own)
        determinant = pick(bends, 1) * pick(bends, 2) - shared**2
        moves = add(
            "moves", "Moves", ((total(bends) - bends) * slopes - shared * (total(slopes) - slopes)) / determinant
        )
        longest = MAX(largest(moves), -smallest(moves), _LONGEST_MOVE)
        logits = add("logits", "Logits", logits + moves * _LONGEST_MOVE / longest)
    at = scope.add("effect", "Log odds ratio at the peak", total(side * logits))
    middle = scope.add("baseline", "Mean logit there", total(logits) / 2)
    log = surface.along(middle, EXP(middle), EXP(at / 2)) - effect.squared_score(at) / 2
    sd = scope.add("sd", "The log odds ratio's rough sd", SQRT((total(bends) + 2 * shared) / determinant))
    narrowing = scope.add("narrowing", "√(1 − correlation²)", SQRT(determinant / (pick(bends, 1) * pick(bends, 2))))
    return Peak(at, middle, scope.add("log_height", "Log density there", log), sd, narrowing)


def find_ridge(scope: Scope, surface: Surface, peak: Peak, effect: Block) -> Ridge:
    """The ridge strays from the peak's baseline by at most half as much as the effect does. Halve that, then polish."""
    root = scope.add("root", "Root of the odds ratio", EXP(effect / 2))
    stray = scope.add("stray", "Furthest that the ridge strays", ABS(effect - peak.effect) / 2)
    baseline = peak.baseline
    for number in range(1, _RIDGE_HALVINGS + 1):
        # Rounding makes every program agree where the slope is 0.
        slope = ROUND(surface.slope(baseline, (EXP(baseline) * root, EXP(baseline) / root)), 4)
        baseline = scope.add(
            f"halving_{number}", f"Mean logit: try {number}", baseline + SIGN(slope) * stray / 2**number
        )
    for number in range(1, _RIDGE_STEPS + 1):
        add = scope.within(str(number)).add
        treatment = add("treatment", "Treatment's odds", EXP(baseline) * root)
        odds = treatment, add("control", "Control's odds", EXP(baseline) / root)
        bend = sum_of(*map(_curvature, surface.counts, odds))
        bend = bend + 1 / surface.baseline.sd**2 if surface.baseline else MAX(bend, 1e-6)
        sd = add("sd", "Rough sd along the row", 1 / SQRT(bend))
        move = MEDIAN(-1, surface.slope(baseline, odds) * sd**2, 1)
        baseline = add("baseline", "Mean logit, after Newton's step", baseline + move)
    along = scope.add("along", "Log density, but for the effect's normal", surface.along(baseline, EXP(baseline), root))
    log = scope.add(
        "log_height", "Log density, less the peak's", along - peak.log_height - surface.effect.squared_score(effect) / 2
    )
    return Ridge(effect, root, baseline, sd, along, log)


def effect_range(scope: Scope, surface: Surface, peak: Peak, title: str) -> tuple[Block, Block]:
    """How far the effect reaches below and above the peak. Past any point, the log falls at least in proportion."""
    note = f"Follow the ridge out on each side, to see where the log density has fallen by {_FALL}."
    scope = scope.within("range").section(f"{title}: how far the log odds ratio reaches", note)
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
