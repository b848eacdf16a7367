"""One rate, against a value."""

from collections.abc import Sequence

from fourslices.formula.expression import Expr, Term
from fourslices.formula.functions import AND, BETADIST, BETAINV, every, join, row_sums
from fourslices.formula.scope import Scope
from fourslices.model.bayes.axes import TIE, Axes
from fourslices.model.bayes.beta import Beta
from fourslices.model.bayes.sample import Sample
from fourslices.model.bayes.update import Bayes
from fourslices.model.results.claimed import add_up_claim
from fourslices.model.results.distribution import Distribution, interval_of
from fourslices.model.results.exhibit import row
from fourslices.model.results.grid import ProbableSet, ReadOff, add_sums, means_of
from fourslices.model.results.query import Query
from fourslices.model.results.reading import Estimates, Interval, PointMass, PosteriorReading
from fourslices.model.results.strips import beta_plot
from fourslices.model.results.words import as_typed
from fourslices.study import inputs

_SET = "On this grid, that interval spans the most probable values."


class OneRate(Query):
    """One rate, and the claim that it is on the better side of a value."""

    estimated, sign, unit, null_words = "true rate", "%", "", "the rate is exactly that value"
    estimated_in_full = estimated_by_name = estimated
    kind, above = "rate", "p_above"
    axis_label, line_name = "The rate, in percent", "the value to compare with"

    def __init__(self, scope: Scope, samples: tuple[Sample, ...]) -> None:
        super().__init__(scope, samples, inputs.ABOVE)
        self.null_value = self.line

    def claim_words(self, scope: Scope) -> tuple[Term, Expr, Expr]:
        value = as_typed(scope, "percent", "The value, in percent", 100 * self.line)
        better, worse = self.better("above ", "below "), self.better("below ", "above ")
        return "the true rate", join(better, value, "%"), join(worse, value, "%")

    def contrast(self, each: Sequence[Expr]) -> Expr:
        return each[0]

    def read_slices(self, scope: Scope, axes: Axes, bayes: Bayes, *, tests_equality: bool) -> ReadOff:
        (p,), posterior, value = axes.values, bayes.slices.posterior.cells, self.line
        (mean,) = means_of(scope, axes, bayes)
        probable = ProbableSet(scope, p, posterior, self.level)
        is_equal = (p >= value - TIE) * (p <= value + TIE)
        chances = add_sums(scope, posterior, p_above=p > value + TIE, p_equal=is_equal, p_below=p < value - TIE)
        reading = PosteriorReading(chances, (mean.value,), probable.ends)
        at_most = scope.add("running_total", "Running total", row_sums((every(p) <= p) * every(posterior)), "share")
        table = Distribution(p, posterior, at_most, axes.if_fixed(0, axes.larger_step))
        low, high = interval_of(scope, table, self.level, value if tests_equality else None)
        claimed = add_up_claim(scope, self, axes, p, posterior, has_mass=tests_equality)
        figures = {
            "probability": claimed.total,
            "estimate": mean.value,
            "low": axes.if_fixed(probable.ends.low, low.place),
            "high": axes.if_fixed(probable.ends.high, high.place),
        }
        return ReadOff(reading, (mean,), probable.content, claimed, table, (low, high), figures, probable=probable)

    def read_curves(self, scope: Scope, curves: Sequence[Beta], tie: PointMass) -> PosteriorReading:
        (curve,), value = curves, self.line
        a, b = curve.a, curve.b
        scope = scope.section("Results from the curve", "Under a testing prior, they allow for the value itself.")
        under = scope.add("curve_p_below", "The curve's probability below the value", BETADIST(value, a, b))
        reading = tie.reading(scope, self.samples, [curve.mean], p_above=1 - under, p_below=under)
        below, ends = reading.chances["p_below"], []
        for name, side in (("low", 1 - self.level), ("high", 1 + self.level)):
            own = scope.within("continuous_interval", name)
            tail = own.add("tail", f"Probability below the {name} end", side / 2)
            found = tie.quantile(tail, below, BETAINV(tie.tail(own, tail, below), a, b), value)
            ends.append(own.add("", f"Interval: {name} end", found, "amount"))
        return reading._replace(
            interval=Interval(*ends),
            rows=tuple(map(row, (*ends, a, b, curve.sd))),
            items=(beta_plot(scope, self.samples, curves),),
        )

    def figures(self, reading: PosteriorReading, otherwise: Estimates) -> Estimates:
        assert reading.interval is not None
        probability = self.better(reading.chances["p_above"], reading.chances["p_below"])
        return {"probability": probability, "estimate": reading.means[0], **reading.interval._asdict()}

    def chance_above(self, scope: Scope, shapes: Sequence[Expr], line: Expr | None) -> Expr:
        """One rate's line is its null value, so it is the same with or without `line`."""
        return scope.add("p_above", "P(above the value)", 1 - BETADIST(self.line, *shapes))

    def null_models(self, scope: Scope, axes: Axes) -> Expr:
        """An automatic grid's nearest point stands for the value, if the grid reaches it."""
        gap, reach = axes.values[0] - self.line, axes.if_fixed(TIE, axes.larger_step / 2)
        return scope.flag("is_the_value", "It is the value", AND(gap <= reach, -gap < reach))

    def questions(self, scope: Scope, axes: Axes, *_: object) -> list[Expr]:
        return [axes.if_fixed(_SET, "")]
