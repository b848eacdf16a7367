"""The posterior under a prior on the effect, integrated in one table: a row for each effect, across the ridge.

Rows and columns are evenly spaced in u, at a distance of 4 sinh(u) from the peak. That is even close by, where a
likelihood may end in a cliff, and ever wider in a long tail. A plain sum over such points converges very fast.
"""

from dataclasses import dataclass

import numpy as np

from fourslices.formula.expression import Block, Expr
from fourslices.formula.functions import (
    ASINH,
    COSH,
    EXP,
    IF,
    INT,
    LN,
    MAX,
    MEDIAN,
    ROUND,
    SINH,
    SQRT,
    all_numbers,
    column_sums,
    from_here_on,
    largest,
    pick,
    row_sums,
    rows_at,
    smallest,
    total,
)
from fourslices.formula.scope import Scope, Stage
from fourslices.model.bayes.likelihood import from_log
from fourslices.model.priors.effect.ridge import Peak, Surface, baseline_reach, effect_range, find_peak, find_ridge

_ROWS, _COLUMNS, _EVEN = 40, 27, 4
_ROUGHEST = 0.0025
"""Found by trial: of random studies that were smoother than this, none erred by 0.0001."""
_WAVE = 0.85 * np.pi
"""Nearly the shortest wave that the columns can follow. The sum's error is a far shorter and weaker one."""
_INACCURATE = (
    "The prior on the effect could not be integrated to 0.0001: it is too wide for so few events, or too far from "
    "the data. Give it, or the baseline prior, a more moderate mean and sd."
)


@dataclass(frozen=True)
class EffectIntegral:
    """Row 1 is an effect of exactly 0, and has no share. The others step evenly through u from `start`."""

    peak: Peak
    start: Block
    step: Block
    number: Block
    root: Block
    odds: Block
    weights: Block
    sums: Block
    shares: Block
    densities: Block
    above: Block
    """The probability of a larger effect than each row's."""
    log_density_at_zero: Block
    log_height_at_zero: Block

    def rates(self) -> tuple[Expr, Expr]:
        """The treatment's and the control's, in each cell of the table."""
        return self.odds * self.root / (1 + self.odds * self.root), self.odds / (self.odds + self.root)

    def place_of(self, effect: Expr | float) -> Expr:
        """Its row number, with a fraction."""
        u = ASINH((effect - self.peak.effect) / _EVEN)
        return MEDIAN(2, 2 + (u - self.start) / self.step, _ROWS - 1e-9)

    def mean(self, cells: Expr, shares: Expr) -> Expr:
        """The mean of something that each cell of the table has, if the rows have these shares."""
        return total(cells * self.weights * shares / self.sums)

    def in_row(self, column: Block, number: Expr) -> Expr:
        """The column's cell for each of a row of row numbers."""
        return column_sums(self.number.equals(number) * column)


def integrate(scope: Scope, surface: Surface, title: str) -> EffectIntegral:
    peak = find_peak(scope, surface, title)
    below, above = effect_range(scope, surface, peak, title)
    note = (
        f"Row 1 is no effect. The other rows, and the columns, stand {_EVEN} sinh(u) from the peak, in even steps of u."
    )
    scope = scope.within("table").section(f"{title}: its integral", note)
    add = scope.add
    start = add("start", "Rows: first u", -ASINH(below / _EVEN))
    step = add("step", "Rows: step in u", (ASINH(above / _EVEN) - start) / (_ROWS - 2))
    number = scope.counter("number", "Row", 1, _ROWS)
    u = add("u", "Its u", start + (number - 2) * step)
    effect = add("effect", "Log odds ratio", IF(number > 1, peak.effect + _EVEN * SINH(u), 0))
    ridge = find_ridge(scope, surface, peak, effect)
    left, right = (baseline_reach(scope, surface, ridge, side) for side in ("below", "above"))
    first = add("first", "Columns: first u", -ASINH(left / _EVEN))
    gap = add("gap", "Columns: step in u", (ASINH(right / _EVEN) - first) / (_COLUMNS - 1))
    taken = scope.constant("taken", "Columns: steps taken", np.arange(_COLUMNS))
    odds = add("odds", "Odds of the mean logit", EXP(ridge.baseline + _EVEN * SINH(first + taken * gap)))
    height = from_log(surface.along(LN(odds), odds, ridge.root) - ridge.along)
    weights = add("weights", "Weight: the density over the ridge's, times cosh(u)", height * COSH(first + taken * gap))
    sums = add("sums", "Sum of the weights", row_sums(weights))
    logs = add("logs", "Log of the row's integral", ridge.log_height + LN(_EVEN * gap * sums))
    masses = add("masses", "Times the row's width", IF(number > 1, from_log(logs) * _EVEN * COSH(u) * step, 0))
    whole = add("whole", "The whole integral", total(masses))
    shares = add("shares", "Row's share", masses / whole)
    tails, fifth = _tails(scope, number, shares)
    found = EffectIntegral(
        peak,
        start,
        step,
        number,
        ridge.root,
        odds,
        weights,
        sums,
        shares,
        add("densities", "Density", shares / (_EVEN * COSH(u) * step)),
        tails,
        add("log_density_at_zero", "Log density at no effect", pick(logs, 1) - LN(whole)),
        add("log_height_at_zero", "Log density on the ridge there", pick(ridge.log_height, 1) + peak.log_height),
    )
    _check(scope, found, whole, fifth, title)
    return found


def _tails(scope: Scope, number: Block, shares: Block) -> tuple[Block, Block]:
    """The trapezoid rule from each row on, with Gauss's end corrections. Also gives the fifth differences."""
    rows = np.arange(1, _ROWS + 1)[:, None]
    before = scope.constant("before", "Row before", np.maximum(rows - 1, 1))
    after = scope.constant("after", "Row after", np.minimum(rows + 1, _ROWS))
    first = scope.add("first_difference", "First difference", (rows_at(shares, after) - rows_at(shares, before)) / 2)
    third = scope.add("third_difference", "Third", rows_at(first, after) - 2 * first + rows_at(first, before))
    fifth = scope.add("fifth_difference", "Fifth", rows_at(third, after) - 2 * third + rows_at(third, before))
    tail = from_here_on(number, shares) - shares / 2 + first / 12 - 11 * third / 720 + 191 * fifth / 60480
    return scope.add("above", "P(a larger effect)", tail), fifth


def _check(scope: Scope, found: EffectIntegral, whole: Block, fifth: Block, title: str) -> None:
    note = f"The rows should hold no short wave, and the edges be empty. Each figure must be under {_ROUGHEST}."
    scope = scope.section(f"{title}: is the integral accurate?", note)
    add, weights, sums, shares = scope.add, found.weights, found.sums, found.shares
    column = np.arange(_COLUMNS)
    cosine = scope.constant("cosine", "A short wave: cosine", np.cos(_WAVE * column).round(14))
    sine = scope.constant("sine", "... and sine", np.sin(_WAVE * column).round(14))
    edges = scope.constant("edges", "At an edge (1 = yes)", column % (_COLUMNS - 1) == 0)
    treatment, control = found.rates()
    waves = []
    for name, cells in (("weights", weights), ("treatment", weights * treatment), ("control", weights * control)):
        real, imaginary = (ROUND(row_sums(cells * part), 9) for part in (cosine, sine))
        waves.append(add(f"wave_{name}", f"The wave's strength: {name}", SQRT(real**2 + imaginary**2)))
    rough = add("rough", "The most, or 20 times the edges", MAX(*waves, 20 * row_sums(weights * edges)) / sums)
    figures = (
        add("rough_along", "Roughness along the rows, on average", total(rough * shares)),
        add("rough_at_zero", "... and at no effect", pick(rough, 1)),
        add(
            "rough_across",
            "From row to row: a third of the fifth difference",
            MAX(largest(fifth), -smallest(fifth)) / 3,
        ),
        add("rough_ends", "100 times the end rows' share", 100 * (pick(shares, 2) + pick(shares, _ROWS))),
    )
    readable = all_numbers(*figures, whole, found.log_density_at_zero)
    scope.check(
        "accurate", f"{title} is integrated to 0.0001", MAX(*figures) < _ROUGHEST, _INACCURATE, Stage.GRID, readable
    )


@dataclass(frozen=True)
class _Cubic:
    """The probability of a larger effect, between a row and the next. It has the right value and slope at both."""

    above: Block
    share: Block
    square: Block
    cube: Block

    def at(self, fraction: Expr) -> Expr:
        return self.above - fraction * (self.share + fraction * (self.square + fraction * self.cube))


def _cubic(scope: Scope, found: EffectIntegral, row: Block) -> _Cubic:
    above = scope.add("above", "P(a larger effect) at that row", found.in_row(found.above, row))
    between = scope.add("between", "Probability up to the next", above - found.in_row(found.above, row + 1))
    share = scope.add("share", "That row's share", found.in_row(found.shares, row))
    after = scope.add("next_share", "The next row's", found.in_row(found.shares, row + 1))
    square = scope.add("square", "Cubic between them: the square's factor", 3 * between - 2 * share - after)
    return _Cubic(above, share, square, scope.add("cube", "The cube's", share + after - 2 * between))


def chance_above_zero(scope: Scope, found: EffectIntegral) -> Block:
    place = scope.add("place", "Place of no effect among the rows", found.place_of(0))
    row = scope.add("row", "The row before it", INT(place))
    return scope.add(
        "p_higher", "P(higher), if the rates differ", MEDIAN(0, _cubic(scope, found, row).at(place - row), 1)
    )


def effects_with(scope: Scope, found: EffectIntegral, above: Block) -> Block:
    """The effect that has each of a row of probabilities above it."""
    row = scope.add("row", "The row before it", MEDIAN(2, column_sums((found.above > above) * 1), _ROWS - 1))
    cubic = _cubic(scope, found, row)
    rise = MAX(cubic.share + cubic.square + cubic.cube, 1e-12)
    part = scope.add("fraction_0", "Fraction of the way, by a line", MEDIAN(0, (cubic.above - above) / rise, 1))
    for number in (1, 2):
        slope = MAX(cubic.share + part * (2 * cubic.square + 3 * part * cubic.cube), 1e-12)
        part = scope.add(
            f"fraction_{number}", "After Newton's step", MEDIAN(0, part + (cubic.at(part) - above) / slope, 1)
        )
    u = found.start + (row + part - 2) * found.step
    return scope.add("effect", "Log odds ratio", found.peak.effect + _EVEN * SINH(u))


def density_at(scope: Scope, found: EffectIntegral, effects: Block) -> Block:
    """For drawing: on the straight line between two rows."""
    place = scope.add("place", "Its place among the rows", found.place_of(effects))
    row = scope.add("row", "The row before it", INT(place))
    before, after = found.in_row(found.densities, row), found.in_row(found.densities, row + 1)
    return scope.add("heights", "Height", (row + 1 - place) * before + (place - row) * after)
