"""One proportion from its beta curve, with no grid."""

from fourslices.formula.expression import Block, Expr
from fourslices.formula.functions import BETADIST, BETAINV, IF, MAX, MEDIAN, join
from fourslices.formula.scope import Scope
from fourslices.model.bayes.beta import Beta
from fourslices.model.results.exhibit import Series, row
from fourslices.model.results.reading import Curves, Interval, Reading, Settings
from fourslices.model.results.strips import round_scale, shaded


def read_curve(scope: Scope, curve: Beta, settings: Settings, equal: Block | None = None) -> Curves:
    """`equal` is a testing prior's posterior probability that the proportion is exactly the value."""
    value, a, b = settings.above, curve.a, curve.b
    assert value is not None
    scope = scope.section("Results from the curve", "Under a testing prior, they allow for the value itself.")
    add = scope.within("continuous").add
    under = scope.add("curve_p_below", "The curve's probability below the value", BETADIST(value, a, b))

    def weighted(if_different: Expr) -> Expr:
        return if_different if equal is None else (1 - equal) * if_different

    above = add("p_above", "P(above)", weighted(1 - under), "probability")
    below = add("p_below", "P(below)", weighted(under), "probability")
    mean = add("mean", "Mean", curve.mean if equal is None else weighted(curve.mean) + equal * value, "amount")

    def quantile(tail: Expr) -> Expr:
        if equal is None:
            return BETAINV(tail, a, b)
        share = MEDIAN(1e-12, IF(tail <= below, tail, tail - equal) / MAX(1 - equal, 1e-12), 1 - 1e-12)
        return IF((tail > below) * (tail <= below + equal), value, BETAINV(share, a, b))

    interval = Interval(
        add("interval_low", "Interval: low end", quantile((1 - settings.level) / 2), "amount"),
        add("interval_high", "Interval: high end", quantile((1 + settings.level) / 2), "amount"),
    )
    chart = scope.within("chart").section("The first sheet's chart", "The curve's mean height over narrow strips.")
    along = round_scale(chart, curve.low, curve.high, unit=100)
    series = Series(along.values, chart.add("heights", "Height", along.heights(a, b)), "area")
    name = chart.text("axis", "The rate, in percent", join("Rate of ", settings.outcome, ", in percent"))
    title = "The true rate (interval in dark)" if equal is None else "The true rate, if it is not the value itself"
    return Curves(
        Reading(above, equal, below, (mean,), interval),
        plot=shaded(chart, title, name, series, along.unscaled, interval, along.ticks),
        rows=tuple(row(each.label, each) for each in (a, b, curve.sd)),
    )
