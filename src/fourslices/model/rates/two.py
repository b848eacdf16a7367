"""Two rates: the treatment's against the control's."""

from collections.abc import Collection, Sequence
from functools import partial

from fourslices.formula.expression import Block, Expr, Term, term
from fourslices.formula.functions import ABS, IF, ISNUMBER, MAX, join, pick
from fourslices.formula.scope import Scope
from fourslices.model.bayes.axes import TIE, Axes
from fourslices.model.bayes.sample import Sample
from fourslices.model.bayes.update import Bayes
from fourslices.model.results.claimed import Beyond, add_up_claim
from fourslices.model.results.curves import compare_curves
from fourslices.model.results.distribution import differences, interval_of
from fourslices.model.results.grid import ReadOff, Subset, add_sums, means_of
from fourslices.model.results.integral import chance_higher
from fourslices.model.results.query import Query
from fourslices.model.results.reading import Estimates, Interval, PosteriorReading
from fourslices.model.results.words import as_typed, percent
from fourslices.study import inputs


class TwoRates(Query):
    """Two rates, and the claim that their difference is on the better side of a threshold."""

    estimated, sign, unit, null_words = "difference", "", " percentage points", "the two rates are equal"
    estimated_in_full = "difference in rates, treatment minus control"
    kind, above = "points", "p_higher"
    axis_label = "Treatment minus control, in percentage points"
    null_value = term(0)
    read_curves = compare_curves  # As a method, it has these rates for its `query`.

    def __init__(self, scope: Scope, samples: tuple[Sample, ...], questions: Collection[str]) -> None:
        super().__init__(scope, samples, inputs.THRESHOLD)
        self.ratio_threshold, self.margin = (
            scope.input(each) if each.name in questions else None for each in (inputs.RATIO_THRESHOLD, inputs.MARGIN)
        )
        self.estimated_by_name = join("difference, ", samples[0].label, " minus ", samples[1].label, ",")
        self.line_name = IF(self.line_is_null, "no difference", "the threshold")

    def claim_words(self, scope: Scope) -> tuple[Term, Expr, Expr]:
        line = self.line
        treatment, control = (sample.label for sample in self.samples)
        points = join(as_typed(scope, "points", "The threshold, in points", 100 * ABS(line)), self.unit)
        is_allowance = self.side * line < 0
        by = scope.text("by", "By how much", points, IF(is_allowance, " worse", " better"))
        claimed = IF(line.equals(0), "better", join(IF(is_allowance, "no more than ", "at least "), by))
        opposite = IF(line.equals(0), "worse", join(IF(is_allowance, "more than ", "less than "), by))
        return treatment, join(claimed, " than ", control), join(opposite, " than ", control)

    def contrast(self, each: Sequence[Expr]) -> Expr:
        return each[0] - each[1]

    def read_slices(self, scope: Scope, axes: Axes, bayes: Bayes, *, tests_equality: bool) -> ReadOff:
        posterior, gaps = bayes.slices.posterior.cells, self.contrast(axes.values)
        means = means_of(scope, axes, bayes)
        claimed = add_up_claim(scope, self, axes, gaps, posterior, has_mass=tests_equality)
        table = differences(scope, axes, posterior)
        low, high = interval_of(scope, table, self.level, 0 if tests_equality else None)
        ends = [
            scope.add(f"grid_interval_{name}", f"Difference: interval's {name} end", end.value, "amount")
            for name, end in (("low", low), ("high", high))
        ]
        held = pick(table.at_most, high.row) - pick(table.at_most, low.row) + pick(table.probabilities, low.row)
        content = scope.add("grid_interval_content", "Probability between those ends", held, "probability")
        reading = PosteriorReading(
            self._sums(scope, axes, posterior), tuple(each.value for each in means), Interval(*ends)
        )
        estimate = scope.add(
            "slices_estimate", "Treatment mean minus control mean", self.contrast(reading.means), "term"
        )
        figures: dict[str, Expr] = {
            "probability": claimed.total,
            "estimate": estimate,
            "low": low.place,
            "high": high.place,
        }
        if margin := self.margin:
            own = scope.subsection("margin", "The margin", "The cells beyond it, on each side.")
            width = IF(ISNUMBER(margin), margin, 0)
            above = Beyond(own.within("above"), axes, gaps, posterior, width, term(1), TIE).total
            below = Beyond(own.within("below"), axes, gaps, posterior, -width, term(-1), TIE).total
            figures |= self._against_margin(below, above)
        return ReadOff(reading, means, content, claimed, table, (low, high), figures, Subset(scope, axes, posterior))

    def _sums(self, scope: Scope, axes: Axes, posterior: Block) -> dict[str, Block]:
        """The grid's probabilities, with every cell counted whole."""
        (t, c), x, add = axes.values, self.line, partial(add_sums, scope, posterior)
        sums = add(p_higher=t > c, p_equal=t.equals(c), p_lower=t < c)
        sums |= add(p_at_least=t - c >= x - TIE, p_at_most=t - c <= x + TIE)
        if r := self.ratio_threshold:
            sums |= add(r, p_ratio_at_least=t >= r * c - TIE, p_ratio_at_most=t <= r * c + TIE)
        if m := self.margin:
            within = (t - c >= -m - TIE) * (t - c <= m + TIE)
            sums |= add(m, p_below_margin=t - c < -m - TIE, p_within=within, p_above_margin=t - c > m + TIE)
        return sums

    def _against_margin(self, below: Expr, above: Expr) -> Estimates:
        chances = {"within": MAX(1 - below - above, 0), "beyond": self.better(above, below)}
        return {name: IF(ISNUMBER(self.margin), chance, 0) for name, chance in chances.items()}

    def figures(self, reading: PosteriorReading, otherwise: Estimates) -> Estimates:
        p = reading.chances
        at_threshold = self.better(p["p_at_least"], p["p_at_most"]) if "p_at_least" in p else otherwise["probability"]
        return {
            **otherwise,
            "probability": IF(self.line_is_null, self.better(p["p_higher"], p["p_lower"]), at_threshold),
            "estimate": self.contrast(reading.means),
            **(reading.interval._asdict() if reading.interval else {}),
            **(self._against_margin(p["p_below_margin"], p["p_above_margin"]) if "p_within" in p else {}),
        }

    def chance_above(self, scope: Scope, shapes: Sequence[Expr], line: Expr | None) -> Expr:
        a, b, c, d = shapes
        return chance_higher(scope, a, b, c, d, line)

    def null_models(self, scope: Scope, axes: Axes) -> Expr:
        return axes.values[0].equals(axes.values[1])

    def questions(
        self, scope: Scope, axes: Axes, figures: Estimates, grid: PosteriorReading, curves: PosteriorReading | None
    ) -> list[Expr]:
        lines = []
        treatment, control = (sample.label for sample in self.samples)
        if margin := self.margin:
            points = as_typed(scope, "margin_points", "The margin, in points", IF(ISNUMBER(margin), 100 * margin, 0))
            within, beyond = (
                percent(scope, name, f"P({name} the margin)", figures[name]) for name in ("within", "beyond")
            )
            opening = join("The probability that the rates are within ", points, self.unit, " of each other is ")
            words = join(opening, within, ", and that ", treatment, " is better by more than that, ", beyond, ".")
            lines.append(IF(ISNUMBER(margin), scope.text("margin", "On the margin", words), ""))
        if ratio := self.ratio_threshold:
            chance, where = self._past_ratio(grid), join("On the grid")
            if curves and curves.ratio:
                chance = axes.if_fixed(chance, self._past_ratio(curves))
                where = axes.if_fixed(where, "From the curves")
            said = percent(scope, "ratio_chance", "P(the ratio's threshold)", IF(ISNUMBER(ratio), chance, 0))
            times = scope.text(
                "ratio_times",
                "The ratio",
                self.better("at least ", "at most "),
                IF(ISNUMBER(ratio), ratio, 1),
                " times",
            )
            words = join(where, ", the probability that the rate for ", treatment, " is ", times, " that for ", control)
            lines.append(IF(ISNUMBER(ratio), join(scope.text("ratio", "On the ratio", words), " is ", said, "."), ""))
        return lines

    def _past_ratio(self, reading: PosteriorReading) -> Expr:
        return self.better(reading.chances["p_ratio_at_least"], reading.chances["p_ratio_at_most"])
