"""The worked-out model, as the conclusion and the extras see it."""

from fourslices.formula.expression import term
from fourslices.formula.functions import join
from fourslices.formula.scope import Scope
from fourslices.model.answer.switch import Answer
from fourslices.model.bayes.axes import following_axes, listed_axes
from fourslices.model.bayes.update import Bayes, Writer
from fourslices.model.design import Design
from fourslices.model.priors.beta import BetaPrior
from fourslices.model.priors.equality import WithEquality
from fourslices.model.priors.prior import Prior
from fourslices.model.results.fit import Fit, check_sums
from fourslices.model.results.reading import PointMass

_UPDATED = "an earlier study's posterior, from its counts and a first prior that is "


class Evidence:
    """All that a conclusion is drawn from: the slices, what is read from them, and the curves that check it."""

    def __init__(self, scope: Scope, design: Design, prior: Prior, write: Writer) -> None:
        rates, samples, is_tested = prior.rates, prior.samples, design.prior.tests_equality
        gridless = list(scope.register.blocks)
        if design.lists:
            axes = listed_axes(scope, samples, design.lists)
        else:
            axes = following_axes(scope, samples, prior.posteriors, design.points, diagonal=is_tested)
        self.prior, self.rates, self.samples, self.axes = prior, rates, samples, axes
        smooth = prior.otherwise if isinstance(prior, WithEquality) else prior
        self.betas = smooth if isinstance(smooth, BetaPrior) else None
        """The beta priors, if that is what the prior is made of."""

        self.first_prior = prior.on_grid(axes)
        self.earlier: Bayes | None = None
        """An earlier study's update of the first prior. Its posterior is the prior here."""
        cells, words, self.is_flat = self.first_prior.cells, prior.words(), prior.is_flat
        if counts := [sample.earlier for sample in samples if sample.earlier]:
            self.earlier = Bayes(scope.within("earlier"), axes, cells, counts, write)
            cells, words, self.is_flat = self.earlier.slices.posterior.cells, join(_UPDATED, words), term(0)
        self.bayes = Bayes(scope, axes, cells, [sample.counts for sample in samples], write)
        self.slices = self.bayes.slices
        check_sums(scope, self.slices)
        self.fit = Fit(scope, axes, prior.posteriors)

        before = len(scope.register.blocks)
        self.curves = prior.curves()
        self.gridless = gridless + list(scope.register.blocks)[before:]
        """The blocks that are the same on any grid: the prior's own, and the curves'."""
        self.tie = self.curves.tie if self.curves else PointMass()

        scope = scope.section("Read from the posterior", "What no other sheet has room for.")
        self.read_off = rates.read_slices(scope, axes, self.bayes, tests_equality=is_tested)
        self.answer = Answer(scope, rates, axes, self.read_off, self.curves)
        self.prior_words = scope.text("prior_in_words", "The prior", words)
        self.claim_label = scope.text("claim_label", "Label", "Probability that ", rates.claim)
        self.conflict = prior.conflict(self.slices)
        self.p_equal = axes.if_fixed(self.read_off.reading.chances["p_equal"], self.tie.probability or 0)
        """The probability of the null hypothesis, which an automatic grid has only under a testing prior."""
        own, exact = self.answer.figures["probability"], self.answer.exact
        self.gridless_probability = axes.if_fixed(exact["probability"], own) if exact else own
        """The claim's probability as if the grid were automatic, to stand beside others from the curves."""
