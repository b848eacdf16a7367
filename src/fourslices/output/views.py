"""The model's own results as tables and words, for every output to share."""

from fourslices.model.assemble import Model
from fourslices.model.results.exhibit import Columns, Plot, Series

SLICE_TITLES = {
    "prior": "Slice 1: Prior",
    "likelihood": "Slice 2: Likelihood",
    "product": "Slice 3: Prior × likelihood",
    "posterior": "Slice 4: Posterior",
}
DIAGONAL = (
    "Each cell is a model: a pair of proportions. The boxed diagonal, where they are equal, is the null hypothesis."
)
PROBABLE_SET = (
    "The set takes the most probable values until they reach the level. Equally probable ones go in together."
)


def how_made(name: str, model: Model, *, earlier: bool = False) -> str:
    """With `earlier`, it is of the earlier study's slice."""
    prior = "the earlier study's posterior" if model.earlier and not earlier else model.prior.how
    each = "the row's likelihood times the column's, each " if len(model.samples) == 2 else ""
    return {
        "prior": f"What is believed before the data: {prior}.",
        "likelihood": f"How well each model predicts the data: {each}p^successes × (1 − p)^failures.",
        "product": "Each model's prior times its likelihood. The total is what the posterior divides by.",
        "posterior": "What is believed after the data: each product over the total of the products.",
    }[name]


def bayes_table(model: Model) -> Columns:
    """One proportion's slices, with a row for each model."""
    (mean,), probable, slices = model.read_off.means, model.read_off.probable, model.slices
    assert probable is not None
    blocks = (*model.axes.values, *(each.cells for each in slices), mean.terms, probable.values)
    return Columns("", blocks, (None, *(each.total for each in slices), mean.value, None))


def prior_and_posterior(model: Model) -> Plot:
    (values,), slices = model.axes.values, model.slices
    series = (
        Series(values, slices.prior.cells, "bars", "Prior"),
        Series(values, slices.posterior.cells, "bars", "Posterior"),
    )
    return Plot("Prior and posterior", "Proportion", "Probability", series)


def difference_table(model: Model) -> Columns:
    found = model.read_off.difference
    assert found is not None
    return Columns("", (found.values, found.probabilities, found.at_least))


def leading_plot(model: Model, *, grid_leads: bool) -> Plot:
    """The one chart that goes with the answer."""
    curves, read_off = model.evidence.curves, model.read_off
    if curves and curves.plot and not grid_leads:
        return curves.plot
    if read_off.difference:
        return read_off.difference.plot
    assert read_off.probable is not None
    (values,), title = model.axes.values, "The posterior (most probable values in dark)"
    series = (
        Series(values, model.slices.posterior.cells, "bars"),
        Series(values, read_off.probable.probabilities, "shade"),
    )
    return Plot(title, "Proportion", "Probability", series)
