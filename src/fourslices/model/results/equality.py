"""The Bayes factor for equality: the data's probability with one common proportion, over that with two."""

from collections.abc import Sequence

from fourslices.formula.expression import Block
from fourslices.formula.functions import CHOOSE, GAMMALN, IF, LN, PI, total
from fourslices.formula.scope import Scope
from fourslices.model.bayes.beta import Beta, Shapes
from fourslices.model.bayes.sample import Sample
from fourslices.model.results.reading import Null


def equality(
    scope: Scope, samples: Sequence[Sample], priors: Sequence[Shapes], posteriors: Sequence[Beta], common: Shapes
) -> Null:
    """The Bayes factor, and the curve of the common proportion, whose prior is `common`."""
    scope = scope.section(
        "Bayes factor for equality",
        "The data's probability with one common proportion, over that with two. Its huge terms are cancelled first.",
    )
    first, second = (sample.pooled for sample in samples)
    own = scope.within("common")
    a = own.add("beta_a", "Common proportion: posterior shape a", common.a + (first.successes + second.successes))
    b = own.add("beta_b", "Common proportion: posterior shape b", common.b + (first.failures + second.failures))
    p, q = own.add("mean", "Its mean", a / (a + b)), own.add("complement", "1 minus its mean", b / (a + b))
    part = scope.constant("stirling_number", "Column: a, b, a + b", [1, 2, 3])
    sign = scope.constant("stirling_sign", "Sign in the log beta function", [1, 1, -1])

    def log_evidence(owner: str, a: Block, b: Block, prior: Shapes) -> Block:
        own = scope.within(owner)
        x = own.add("shapes", f"Posterior shapes: {owner}", CHOOSE(part, a, b, a + b))
        rest = IF(x < 1000, GAMMALN(x) - x * LN(x) + x, LN(2 * PI() / x) / 2 + 1 / (12 * x))
        rests = own.add("stirling", "Log gamma, less its leading terms", rest)
        leading = a * LN(a / (a + b) / p) + b * LN(b / (a + b) / q)
        ratio = own.add("log_ratio", "Leading terms, less their value at the common mean", leading)
        return own.add("log_evidence", "Log probability of the data", ratio + total(rests * sign) - prior.log_beta)

    together = log_evidence("common", a, b, common)
    treatment, control = (
        log_evidence(sample.role, posterior.a, posterior.b, prior)
        for sample, posterior, prior in zip(samples, posteriors, priors, strict=True)
    )
    extra = common.a * LN(p) + common.b * LN(q)
    log = scope.add("log_bayes_factor", "Log Bayes factor", together - (treatment + control) - extra)
    return Null(log, p, (a, b))
