"""The posterior under a prior on the effect, integrated in one table: a row for each effect, across the ridge.

Rows and columns are evenly spaced in u, at a distance of 4 sinh(u) from the peak. That is even close by, where a
likelihood may end in a cliff, and ever wider in a long tail. A plain sum over such points converges very fast.
"""

import numpy as np

from fourslices.formula.expression import Block, Expr, term
from fourslices.formula.functions import (
    AND,
    ASINH,
    COSH,
    EXP,
    IF,
    INT,
    ISNUMBER,
    LN,
    MAX,
    MEDIAN,
    MIN,
    ROUND,
    SINH,
    SQRT,
    column_sums,
    from_here_on,
    largest,
    pick,
    row_sums,
    smallest,
    total,
)
from fourslices.formula.scope import Scope, Stage
from fourslices.model.bayes.likelihood import from_log
from fourslices.model.priors.effect.ridge import Peak, Ridge, Surface
from fourslices.study.group import GROUPS

ROWS, _COLUMNS, _EVEN = 40, 27, 4
_ROUGHEST = 0.0025
"""Found by trial: of random studies that were smoother than this, none erred by 0.0001."""
_WAVE = 0.85 * np.pi
"""Nearly the shortest wave that the columns can follow. The sum's error is a far shorter and weaker one."""
_INACCURATE = (
    "The prior on the effect could not be integrated to 0.0001: it is too wide for so few events, or too far from "
    "the data. Give it, or the baseline prior, a more moderate mean and sd."
)


class EffectIntegral:
    """A table laid over a surface, added up and checked.

    Row 1 is an effect of exactly 0, and has no share. The others step evenly through u from `start`.
    """

    def __init__(self, scope: Scope, surface: Surface) -> None:
        peak = self.peak = Peak(scope, surface)
        below, above = peak.reaches(scope)
        note = f"Row 1 is no effect. Other rows, and columns, stand {_EVEN} sinh(u) from the peak, in even steps of u."
        scope = scope.subsection("table", f"{surface.title}: its integral", note)
        add, number = scope.add, scope.counter("number", "Row", 1, ROWS)
        self.start = add("start", "Rows: first u", -ASINH(below / _EVEN))
        self.step = add("step", "Rows: step in u", (ASINH(above / _EVEN) - self.start) / (ROWS - 2))
        u = add("u", "Its u", self.start + (number - 2) * self.step)
        self.effects = add("effect", "Log odds ratio", IF(number > 1, peak.effect + _EVEN * SINH(u), 0))
        ridge = Ridge(scope, peak, self.effects)
        left = add("first", "Columns: first u", -ASINH(ridge.reach(scope, "below") / _EVEN))
        gap = add("gap", "Columns: step in u", (ASINH(ridge.reach(scope, "above") / _EVEN) - left) / (_COLUMNS - 1))
        across, root = left + scope.constant("taken", "Columns: steps taken", range(_COLUMNS)) * gap, ridge.root
        odds = add("odds", "Odds of the mean logit", ridge.odds * EXP(_EVEN * SINH(across)))
        self.rates = odds * root / (1 + odds * root), odds / (odds + root)
        """The treatment's and the control's, in each cell of the table."""
        height = from_log(surface.along(odds, root) - ridge.along)
        self.weights = add("weights", "Weight: the density over the ridge's, times cosh(u)", height * COSH(across))
        self.sums = add("sums", "Sum of the weights", row_sums(self.weights))
        logs = add("logs", "Log of the row's integral", ridge.log_height + LN(_EVEN * gap * self.sums))
        masses = add("masses", "Times the row's width", IF(number > 1, from_log(logs) * _EVEN * COSH(u) * self.step, 0))
        shares = self.shares = add("shares", "Row's share", masses / total(masses))
        self.densities = add("densities", "Density, but for a constant", shares / COSH(u))
        self.log_density_at_zero = add("at_zero", "Log density at no effect", pick(logs, 1) - LN(total(masses)))
        self.log_height_at_zero = pick(ridge.log_height, 1) + peak.log_height
        self.means = [
            add(f"{role}_mean", f"Mean of the {role}, if the rates differ", self.mean(rate, shares))
            for role, rate in zip(GROUPS, self.rates, strict=True)
        ]
        self.mean_if_equal = add("common_mean", "Mean if equal", self.mean(self.rates[0], number.equals(1)))

        # The tails are the trapezoid rule from each row on, with Gauss's end corrections.
        before, after = MAX(number - 1, 1), MIN(number + 1, ROWS)
        first = add("first_difference", "First difference", (pick(shares, after) - pick(shares, before)) / 2)
        third = add("third", "Third difference", pick(first, after) - 2 * first + pick(first, before))
        fifth = add("fifth", "Fifth difference", pick(third, after) - 2 * third + pick(third, before))
        tail = from_here_on(number, shares) - shares / 2 + first / 12 - 11 * third / 720 + 191 * fifth / 60480
        self.above = add("above", "P(a larger effect)", tail)
        between = add("between", "Probability up to the next row", self.above - pick(self.above, after))
        cube = add("cube", "Cubic between them: the cube's factor", shares + pick(shares, after) - 2 * between)
        self.cubics = self.above, shares, add("square", "The square's", between - shares - cube), cube
        """For each row, the cubic that has the right value and slope there and at the next."""
        self._check(scope, fifth, surface.title)

    def mean(self, cells: Expr, shares: Expr) -> Expr:
        """The mean of something that each cell of the table has, if the rows have these shares."""
        return total(cells * self.weights * shares / self.sums)

    def chance_above_zero(self, scope: Scope) -> Block:
        """P(higher), if the rates differ."""
        steps = (ASINH(-self.peak.effect / _EVEN) - self.start) / self.step
        place = scope.add("place", "Place among the rows", MEDIAN(2, 2 + steps, ROWS - 1e-9))
        above, _ = self._between_rows(INT(place), place - INT(place))
        return scope.add("p_higher", "P(higher), if the rates differ", MEDIAN(0, above, 1))

    def effects_with(self, scope: Scope, wanted: Block) -> Expr:
        """The effect that has each of a row of probabilities above it."""
        row = scope.add("row", "The row before it", MEDIAN(2, column_sums((self.above > wanted) * 1), ROWS - 1))
        fraction = term(0.5)
        for number in range(3):
            above, slope = self._between_rows(row, fraction)
            moved = MEDIAN(0, fraction + (above - wanted) / MAX(slope, 1e-12), 1)
            fraction = scope.add(f"fraction_{number}", "Fraction of the way, after Newton's step", moved)
        return self.peak.effect + _EVEN * SINH(self.start + (row + fraction - 2) * self.step)

    def _between_rows(self, row: Expr, x: Expr) -> tuple[Expr, Expr]:
        """At a fraction of the way to the next row, the probability of a larger effect and how fast it falls."""
        above, share, square, cube = (pick(column, row) for column in self.cubics)
        return above - x * (share + x * (square + x * cube)), share + x * (2 * square + 3 * x * cube)

    def _check(self, scope: Scope, fifth: Block, title: str) -> None:
        """Refuse an integral whose table is too rough, or does not reach far enough."""
        note = f"The rows should hold no short wave, and the edges be empty. Each figure must be under {_ROUGHEST}."
        scope = scope.section(f"{title}: is the integral accurate?", note)
        add, weights, shares, column = scope.add, self.weights, self.shares, np.arange(_COLUMNS)
        cosine = scope.constant("cosine", "A short wave: cosine", np.cos(_WAVE * column).round(14))
        sine = scope.constant("sine", "... and sine", np.sin(_WAVE * column).round(14))
        edges = scope.constant("edges", "At an edge (1 = yes)", column % (_COLUMNS - 1) == 0)
        waves = []
        for at, cells in enumerate((weights, *(weights * rate for rate in self.rates))):
            real, imaginary = (ROUND(row_sums(cells * part), 9) for part in (cosine, sine))
            waves.append(add(f"wave_{at}", "The wave in the weights, then in each rate", SQRT(real**2 + imaginary**2)))
        rough = add("rough", "The most, or 20 times the edges", MAX(*waves, 20 * row_sums(weights * edges)) / self.sums)
        roughest = MAX(
            add("rough_along", "Roughness along the rows, on average", total(rough * shares)),
            add("rough_at_zero", "... and at no effect", pick(rough, 1)),
            add("rough_across", "... and from row to row", MAX(largest(fifth), -smallest(fifth)) / 3),
            add("rough_ends", "100 times the end rows' share", 100 * (pick(shares, 2) + pick(shares, ROWS))),
        )
        holds = AND(roughest < _ROUGHEST, ISNUMBER(self.log_density_at_zero))
        scope.check("accurate", f"{title} is integrated to 0.0001", holds, _INACCURATE, Stage.GRID)
