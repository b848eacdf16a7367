"""The posterior under a prior on the effect, integrated in one table: a row for each effect, across the ridge.

Rows and columns are evenly spaced in u, at a distance of 4 sinh(u) from the peak. That is even close by, where a
likelihood may end in a cliff, and ever wider in a long tail. A plain sum over such points converges very fast.
"""

from collections.abc import Callable
from typing import NamedTuple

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


class EffectIntegral(NamedTuple):
    """The table that integrates a surface.

    Row 1 is an effect of exactly 0, and has no share. The others step evenly through u from `start`.
    """

    peak: Peak
    start: Block
    step: Block
    number: Block
    rates: tuple[Expr, Expr]
    """The treatment's and the control's, in each cell of the table."""
    weights: Block
    sums: Block
    shares: Block
    densities: Block
    above: Block
    """The probability of a larger effect than each row's."""
    log_density_at_zero: Block
    log_height_at_zero: Expr

    def place_of(self, scope: Scope, effects: Expr) -> tuple[Block, Expr]:
        """The row before each effect, and how far the effect lies towards the next."""
        u = ASINH((effects - self.peak.effect) / _EVEN)
        place = scope.add("place", "Place among the rows", MEDIAN(2, 2 + (u - self.start) / self.step, _ROWS - 1e-9))
        row = scope.add("row", "The row before it", INT(place))
        return row, place - row

    def mean(self, cells: Expr, shares: Expr) -> Expr:
        """The mean of something that each cell of the table has, if the rows have these shares."""
        return total(cells * self.weights * shares / self.sums)


def integrate(scope: Scope, surface: Surface) -> EffectIntegral:
    """Lay the table over a surface, add it up, and check its accuracy."""
    peak = find_peak(scope, surface)
    below, above = effect_range(scope, surface, peak)
    note = (
        f"Row 1 is no effect. The other rows, and the columns, stand {_EVEN} sinh(u) from the peak, in even steps of u."
    )
    scope = scope.within("table").section(f"{surface.title}: its integral", note)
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
    across, root = first + taken * gap, ridge.root
    odds = add("odds", "Odds of the mean logit", EXP(ridge.baseline + _EVEN * SINH(across)))
    height = from_log(surface.along(LN(odds), odds, root) - ridge.along)
    weights = add("weights", "Weight: the density over the ridge's, times cosh(u)", height * COSH(across))
    sums = add("sums", "Sum of the weights", row_sums(weights))
    logs = add("logs", "Log of the row's integral", ridge.log_height + LN(_EVEN * gap * sums))
    widths = _EVEN * COSH(u) * step
    masses = add("masses", "Times the row's width", IF(number > 1, from_log(logs) * widths, 0))
    whole = add("whole", "The whole integral", total(masses))
    shares = add("shares", "Row's share", masses / whole)
    tails, fifth = _tails(scope, number, shares)
    found = EffectIntegral(
        peak,
        start,
        step,
        number,
        (odds * root / (1 + odds * root), odds / (odds + root)),
        weights,
        sums,
        shares,
        add("densities", "Density", shares / widths),
        tails,
        add("log_density_at_zero", "Log density at no effect", pick(logs, 1) - LN(whole)),
        pick(ridge.log_height, 1) + peak.log_height,
    )
    _check(scope, found, fifth, surface.title)
    return found


def _tails(scope: Scope, number: Block, shares: Block) -> tuple[Block, Block]:
    """The trapezoid rule from each row on, with Gauss's end corrections. Also gives the fifth differences."""
    before, after = MAX(number - 1, 1), MIN(number + 1, _ROWS)

    def differenced(name: str, column: Block) -> Block:
        return scope.add(name, f"The {name} difference", pick(column, after) - 2 * column + pick(column, before))

    first = scope.add("first_difference", "First difference", (pick(shares, after) - pick(shares, before)) / 2)
    third = differenced("third", first)
    fifth = differenced("fifth", third)
    tail = from_here_on(number, shares) - shares / 2 + first / 12 - 11 * third / 720 + 191 * fifth / 60480
    return scope.add("above", "P(a larger effect)", tail), fifth


def _check(scope: Scope, found: EffectIntegral, fifth: Block, title: str) -> None:
    """Refuse an integral whose table is too rough, or does not reach far enough."""
    note = f"The rows should hold no short wave, and the edges be empty. Each figure must be under {_ROUGHEST}."
    scope = scope.section(f"{title}: is the integral accurate?", note)
    add, weights, shares = scope.add, found.weights, found.shares
    column = np.arange(_COLUMNS)
    cosine = scope.constant("cosine", "A short wave: cosine", np.cos(_WAVE * column).round(14))
    sine = scope.constant("sine", "... and sine", np.sin(_WAVE * column).round(14))
    edges = scope.constant("edges", "At an edge (1 = yes)", column % (_COLUMNS - 1) == 0)
    waves = []
    for at, cells in enumerate((weights, *(weights * rate for rate in found.rates))):
        real, imaginary = (ROUND(row_sums(cells * part), 9) for part in (cosine, sine))
        waves.append(add(f"wave_{at}", "The wave in the weights, then in each rate", SQRT(real**2 + imaginary**2)))
    rough = add("rough", "The most, or 20 times the edges", MAX(*waves, 20 * row_sums(weights * edges)) / found.sums)
    figures = (
        add("rough_along", "Roughness along the rows, on average", total(rough * shares)),
        add("rough_at_zero", "... and at no effect", pick(rough, 1)),
        add("rough_across", "... and from row to row", MAX(largest(fifth), -smallest(fifth)) / 3),
        add("rough_ends", "100 times the end rows' share", 100 * (pick(shares, 2) + pick(shares, _ROWS))),
    )
    holds = AND(MAX(*figures) < _ROUGHEST, ISNUMBER(found.log_density_at_zero))
    scope.check("accurate", f"{title} is integrated to 0.0001", holds, _INACCURATE, Stage.GRID)


def _cubic(scope: Scope, found: EffectIntegral, row: Block) -> Callable[[Expr], tuple[Expr, Expr]]:
    """From a fraction of the way to the next row, to the probability of a larger effect and how fast it falls there.

    It is the cubic that has the right value and slope at both rows.
    """
    add = scope.add
    above = add("above", "P(a larger effect) at that row", pick(found.above, row))
    between = add("between", "Probability up to the next", above - pick(found.above, row + 1))
    share = add("share", "That row's share", pick(found.shares, row))
    cube = add("cube", "Cubic between them: the cube's factor", share + pick(found.shares, row + 1) - 2 * between)
    square = add("square", "The square's", between - share - cube)
    return lambda x: (above - x * (share + x * (square + x * cube)), share + x * (2 * square + 3 * x * cube))


def chance_above_zero(scope: Scope, found: EffectIntegral) -> Block:
    """P(higher), if the rates differ."""
    row, fraction = found.place_of(scope, term(0))
    above, _ = _cubic(scope, found, row)(fraction)
    return scope.add("p_higher", "P(higher), if the rates differ", MEDIAN(0, above, 1))


def effects_with(scope: Scope, found: EffectIntegral, wanted: Block) -> Block:
    """The effect that has each of a row of probabilities above it."""
    row = scope.add("row", "The row before it", MEDIAN(2, column_sums((found.above > wanted) * 1), _ROWS - 1))
    cubic, fraction = _cubic(scope, found, row), term(0.5)
    for number in range(3):
        above, slope = cubic(fraction)
        moved = MEDIAN(0, fraction + (above - wanted) / MAX(slope, 1e-12), 1)
        fraction = scope.add(f"fraction_{number}", "Fraction of the way, after Newton's step", moved)
    u = found.start + (row + fraction - 2) * found.step
    return scope.add("effect", "Log odds ratio", found.peak.effect + _EVEN * SINH(u))


def density_at(scope: Scope, found: EffectIntegral, effects: Block) -> Block:
    """The density at each effect, for drawing: on the straight line between two rows."""
    row, fraction = found.place_of(scope, effects)
    before, after = pick(found.densities, row), pick(found.densities, row + 1)
    return scope.add("heights", "Height", (1 - fraction) * before + fraction * after)
