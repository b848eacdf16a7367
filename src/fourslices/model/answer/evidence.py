"""The worked-out model, as the conclusion and the extras see it."""

from dataclasses import dataclass

from fourslices.formula.expression import Block, Expr, term
from fourslices.model.answer.switch import Answer
from fourslices.model.bayes.axes import Axes
from fourslices.model.bayes.update import Bayes
from fourslices.model.priors.beta import BetaPrior
from fourslices.model.priors.equality import WithEquality
from fourslices.model.priors.prior import Prior
from fourslices.model.rates.rates import Rates, ReadOff
from fourslices.model.results.fit import Fit
from fourslices.model.results.query import Query
from fourslices.model.results.reading import Curves, Tie


@dataclass(frozen=True, eq=False)
class Evidence:
    """All that a conclusion is drawn from."""

    rates: Rates
    prior: Prior
    axes: Axes
    bayes: Bayes
    read_off: ReadOff
    curves: Curves | None
    answer: Answer
    fit: Fit
    prior_words: Block
    conflict: Expr

    @property
    def query(self) -> Query:
        return self.rates.query

    @property
    def betas(self) -> BetaPrior | None:
        """The beta priors, if that is what the prior is made of."""
        prior = self.prior.otherwise if isinstance(self.prior, WithEquality) else self.prior
        return prior if isinstance(prior, BetaPrior) else None

    @property
    def tie(self) -> Tie:
        return self.curves.tie if self.curves else Tie()

    @property
    def gridless_probability(self) -> Expr:
        """The claim's probability as if the grid were automatic, to stand beside others from the curves."""
        own = self.answer.figures["probability"]
        return self.axes.if_fixed(self.answer.exact["probability"], own) if self.answer.exact else own

    @property
    def is_flat(self) -> Expr:
        """A test, that the prior is flat. An earlier study's posterior is not."""
        return term(0) if self.rates.samples[0].earlier else self.prior.is_flat

    @property
    def p_equal(self) -> Expr:
        """The probability of the null hypothesis, which an automatic grid has only under a testing prior."""
        return self.axes.if_fixed(self.read_off.reading.p_equal or 0, self.tie.probability or 0)
