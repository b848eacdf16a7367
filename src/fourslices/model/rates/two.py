"""Two rates: the treatment's against the control's."""

from collections.abc import Sequence

from fourslices.formula.expression import Block, Expr, Term, term
from fourslices.formula.functions import ABS, IF, ISNUMBER, MAX, join, pick
from fourslices.formula.scope import Scope
from fourslices.model.bayes.axes import TIE, Axes
from fourslices.model.bayes.beta import Beta, Shapes, log_beta
from fourslices.model.bayes.sample import Counts
from fourslices.model.bayes.update import Bayes
from fourslices.model.rates.rates import Estimates, Pair, Rates, ReadOff
from fourslices.model.results.claimed import add_up
from fourslices.model.results.curves import compare_curves
from fourslices.model.results.distribution import differences, interval_of
from fourslices.model.results.equality import equality
from fourslices.model.results.grid import compare_cells, means_of, subset_of
from fourslices.model.results.integral import chance_higher
from fourslices.model.results.reading import Curves, Interval, Null, Reading, Tie
from fourslices.model.results.words import as_typed, percent
from fourslices.study import inputs


class TwoRates(Rates):
    line = inputs.THRESHOLD
    estimated, unit, null_words = "difference", " percentage points", "the two rates are equal"
    estimated_in_full = "difference in rates, treatment minus control"
    kind = "points"
    axis_label = "Treatment minus control, in percentage points"

    def claim_words(self, scope: Scope, line: Block, side: Block) -> tuple[Term, Expr, Expr]:
        treatment, control = (sample.label for sample in self.samples)
        points = join(as_typed(scope, "points", "The threshold, in points", 100 * ABS(line)), self.unit)
        is_allowance = side * line < 0
        by = scope.text("by", "By how much", join(points, IF(is_allowance, " worse", " better")))
        claimed = IF(line.equals(0), "better", join(IF(is_allowance, "no more than ", "at least "), by))
        opposite = IF(line.equals(0), "worse", join(IF(is_allowance, "more than ", "less than "), by))
        return treatment, join(claimed, " than ", control), join(opposite, " than ", control)

    def contrast(self, each: Sequence[Expr]) -> Expr:
        return each[0] - each[1]

    @property
    def null_value(self) -> Expr:
        return term(0)

    def line_name(self) -> Term:
        return IF(self.line_is_null, "no difference", "the threshold")

    def read_slices(self, scope: Scope, axes: Axes, bayes: Bayes, *, tests_equality: bool) -> ReadOff:
        posterior, query = bayes.slices.posterior.cells, self.query
        means = means_of(scope, axes, bayes.axes["posterior"], bayes.slices.posterior)
        claimed = self._claimed(scope, axes, posterior, tests_equality=tests_equality)
        table = differences(scope, axes, posterior)
        low, high = interval_of(scope, table, query.level, 0 if tests_equality else None)
        ends = [
            scope.add(f"grid_interval_{name}", f"Difference: interval's {name} end", end.value, "amount")
            for name, end in (("low", low), ("high", high))
        ]
        held = pick(table.at_most, high.row) - pick(table.at_most, low.row) + pick(table.probabilities, low.row)
        content = scope.add("grid_interval_content", "Probability between those ends", held, "probability")
        reading = compare_cells(scope, axes, posterior, query, means, Interval(*ends))
        estimate = scope.add(
            "slices_estimate", "Treatment mean minus control mean", self.contrast(reading.means), "term"
        )
        figures: dict[str, Expr] = {
            "probability": claimed.total,
            "estimate": estimate,
            "low": low.place,
            "high": high.place,
        }
        if (margin := query.margin) is not None:
            own = scope.within("margin").section("The margin", "The cells beyond it, on each side.")
            width, gaps = IF(ISNUMBER(margin), margin, 0), self.contrast(axes.values)
            above = add_up(own.within("above"), axes, gaps, posterior, width, term(1), TIE).total
            below = add_up(own.within("below"), axes, gaps, posterior, -width, term(-1), TIE).total
            figures |= self._against_margin(below, above)
        return ReadOff(reading, means, content, claimed, table, (low, high), figures, subset_of(scope, axes, posterior))

    def _against_margin(self, below: Expr, above: Expr) -> Estimates:
        chances = {"within": MAX(1 - below - above, 0), "beyond": self.query.better(above, below)}
        return {name: IF(ISNUMBER(self.query.margin), chance, 0) for name, chance in chances.items()}

    def read_curves(self, scope: Scope, curves: Sequence[Beta], tie: Tie) -> Curves:
        return compare_curves(scope, self.query, curves, tie)

    def figures(self, reading: Reading, otherwise: Estimates) -> Estimates:
        query, sides = self.query, reading.threshold
        at_threshold = query.better(sides.at_least, sides.at_most) if sides else otherwise["probability"]
        return {
            **otherwise,
            "probability": IF(self.line_is_null, query.better(reading.p_higher, reading.p_lower), at_threshold),
            "estimate": self.contrast(reading.means),
            **(vars(reading.interval) if reading.interval else {}),
            **(self._against_margin(reading.margin.below, reading.margin.above) if reading.margin else {}),
        }

    def chance_above(self, scope: Scope, shapes: Sequence[Expr], line: Expr | None) -> Expr:
        a, b, c, d = shapes
        return chance_higher(scope, a, b, c, d, line)

    def null_models(self, scope: Scope, axes: Axes) -> Expr:
        return axes.values[0].equals(axes.values[1])

    def null_priors(self, shapes: Sequence[Pair]) -> list[Pair]:
        """The rate that equal groups share has the average of their shapes."""
        (a, b), (c, d) = shapes
        return [((a + c) / 2, (b + d) / 2)]

    def null(self, scope: Scope, priors: Sequence[Shapes], curves: Sequence[Beta], free: Sequence[Shapes]) -> Null:
        return equality(scope, self.samples, priors, curves, free[0])

    def log_evidence(self, pooled: Counts, free: Sequence[Shapes]) -> Expr:
        return log_beta(free[0].a + pooled.successes, free[0].b + pooled.failures) - free[0].log_beta

    def questions(
        self, scope: Scope, axes: Axes, figures: Estimates, grid: Reading, curves: Curves | None
    ) -> list[Expr]:
        query, lines = self.query, []
        treatment, control = (sample.label for sample in self.samples)
        if (margin := query.margin) is not None:
            points = as_typed(scope, "margin_points", "The margin, in points", IF(ISNUMBER(margin), 100 * margin, 0))
            within, beyond = (
                percent(scope, name, f"P({name} the margin)", figures[name]) for name in ("within", "beyond")
            )
            opening = join("The probability that the rates are within ", points, self.unit, " of each other is ")
            words = join(opening, within, ", and that ", treatment, " is better by more than that, ", beyond, ".")
            lines.append(IF(ISNUMBER(margin), scope.text("margin", "On the margin", words), ""))
        if (ratio := query.ratio_threshold) is not None and (sides := grid.ratio_threshold):
            chance, where = query.better(sides.at_least, sides.at_most), join("On the grid")
            if curves and (sides := curves.reading.ratio_threshold):
                chance = axes.if_fixed(chance, query.better(sides.at_least, sides.at_most))
                where = axes.if_fixed(where, "From the curves")
            said = percent(scope, "ratio_chance", "P(the ratio's threshold)", IF(ISNUMBER(ratio), chance, 0))
            times = scope.text(
                "ratio_times",
                "The ratio",
                join(query.better("at least ", "at most "), IF(ISNUMBER(ratio), ratio, 1), " times"),
            )
            words = join(where, ", the probability that the rate for ", treatment, " is ", times, " that for ", control)
            lines.append(IF(ISNUMBER(ratio), join(scope.text("ratio", "On the ratio", words), " is ", said, "."), ""))
        return lines
