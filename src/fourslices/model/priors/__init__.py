"""The priors: one object in one file for each."""

from fourslices.errors import InputError, listed
from fourslices.model.priors import beta, effect, point, table, testing
from fourslices.model.priors.prior import Prior
from fourslices.study.spec import Study

PRIORS: list[type[Prior]] = [
    table.TablePrior,
    effect.EffectPrior,
    effect.HowardPrior,
    effect.TestingEffectPrior,
    effect.TestingHowardPrior,
    testing.TestingPrior,
    point.PointPrior,
    beta.BetaPrior,
]
"""A study has the first that it chooses."""


def prior_of(study: Study) -> type[Prior]:
    for prior in PRIORS:
        if prior.chosen_by(study):
            return prior
    raise InputError(
        f"no prior has the inputs {listed(dict(study.prior_inputs))}. "
        "Give two beta shapes, such as 1,1; or mean=0.3,weight=20; or 50%=0.3,90%=0.5."
    )
