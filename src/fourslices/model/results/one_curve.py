"""One proportion from its beta curve, with no grid."""

from fourslices.formula.expression import Block, Expr
from fourslices.formula.functions import ABS, BETADIST, BETAINV, MAX, MIN
from fourslices.formula.scope import Scope
from fourslices.model.bayes.beta import Beta
from fourslices.model.results.exhibit import row
from fourslices.model.results.query import Query
from fourslices.model.results.reading import Curves, Interval, Reading, Tie
from fourslices.model.results.strips import beta_plot


def read_curve(scope: Scope, query: Query, curve: Beta, tie: Tie) -> Curves:
    """All that one beta curve says of the question."""
    value, a, b = query.line, curve.a, curve.b
    scope = scope.section("Results from the curve", "Under a testing prior, they allow for the value itself.")
    own = scope.within("continuous")
    under = scope.add("curve_p_below", "The curve's probability below the value", BETADIST(value, a, b))
    above = own.add("p_above", "P(above)", tie.mixed(1 - under), "probability")
    below = own.add("p_below", "P(below)", tie.mixed(under), "probability")
    mean = own.add("mean", "Mean", tie.mean(curve.mean), "amount")

    def end(name: str, wanted: Expr) -> Block:
        tail = own.add(f"{name}_tail", f"Probability below the {name} end", wanted)
        found = tie.quantile(tail, below, BETAINV(tie.tail(own.within(name), tail, below), a, b), value)
        return own.add(f"interval_{name}", f"Interval: {name} end", found, "amount")

    def height(values: Block, step: Expr) -> Expr:
        strip = BETADIST(MIN(values + step / 2, 1), a, b) - BETADIST(MAX(values - step / 2, 0), a, b)
        return tie.mixed(strip, ABS(values - value) < step / 2)

    interval = Interval(end("low", (1 - query.level) / 2), end("high", (1 + query.level) / 2))
    return Curves(
        Reading(above, tie.probability, below, (mean,), interval),
        height=height,
        rows=tuple(row(each.label, each) for each in (interval.low, interval.high, a, b, curve.sd)),
        items=(beta_plot(scope, query.samples, (curve,)),),
    )
