"""The priors: one object in one file for each."""

from fourslices.model.priors import beta, effect, point, table, testing
from fourslices.model.priors.prior import Prior
from fourslices.study.prior import PriorKind


def prior_class(kind: PriorKind, axes: int) -> type[Prior]:
    """The class that works out this kind of prior, for one proportion or two."""
    classes: dict[str, tuple[type[Prior], ...]] = {
        "beta": (beta.BetaPrior, testing.TestingPrior if axes == 2 else point.PointPrior),
        "table": (table.TablePrior,),
        "effect": (effect.EffectPrior, effect.TestingEffectPrior),
        "howard": (effect.HowardPrior, effect.TestingHowardPrior),
    }
    return classes[kind.family][kind.tests_equality]
