"""The model's own results as tables and words, for every output to share."""

from fourslices.model.assemble import Model
from fourslices.model.results.exhibit import Figures, Plot, Series, listed, row
from fourslices.output.figures import show
from fourslices.study.spec import Study

Bounds = dict[str, list[float]]
"""The least and the most of the treatment, the control, the difference or the one proportion."""

SLICE_TITLES = {
    "prior": "Slice 1: Prior",
    "likelihood": "Slice 2: Likelihood",
    "product": "Slice 3: Prior × likelihood",
    "posterior": "Slice 4: Posterior",
}
DIFFERENCE = (
    "The posterior's cells are added up in order of their difference. A cell between two rows is shared between them."
)
WITHIN_A_ROW = (
    "A row stands for half its width on each side of its value. An end lies as far through that span as it takes for "
    "the running total, P(at most this), to reach the probability. The two rows are shaded."
)
DIAGONAL = (
    "Each cell is a model: a pair of proportions. The marked diagonal is the null hypothesis, that they are equal."
)
ROLES = ("Treatment", "Control")
PROBABLE_SET = (
    "The set takes the most probable values until they reach the level. Equally probable ones go in together."
)


def how_made(name: str, model: Model, *, earlier: bool = False) -> str:
    """A sentence on how a slice is made. With `earlier`, it is of the earlier study's slice."""
    prior = "the earlier study's posterior" if model.earlier and not earlier else model.first_prior.how
    each = "the row's likelihood times the column's, each " if len(model.samples) == 2 else ""
    return {
        "prior": f"What is believed before the data: {prior}.",
        "likelihood": f"How well each model predicts the data: {each}p^successes × (1 − p)^failures.",
        "product": "Each model's prior times its likelihood. The total is what the posterior divides by.",
        "posterior": "What is believed after the data: each product over the total of the products.",
    }[name]


def subset_of(study: Study) -> Bounds:
    """The ends of each proportion that the study's subset narrows, by its group's role."""
    ranges = zip(study.groups, (study.subset[:2], study.subset[2:]), strict=False)
    return {role or "proportion": [*ends] for role, ends in ranges if ends != (0, 1)}


def within(study: Study, ranges: Bounds) -> str:
    """A clause that says that each of these proportions is in its range."""
    clauses = []
    for role, (low, high) in ranges.items():
        whose = f" for {study.groups[role].label}" if study.control else ""
        span = show(low, "axis") if low == high else f"from {show(low, 'axis')} to {show(high, 'axis')}"
        clauses.append(f"the proportion{whose} is {span}")
    return " and ".join(clauses)


def prior_and_posterior(model: Model) -> Plot:
    (values,), slices = model.axes.values, model.slices
    series = (
        Series(values, slices.prior.cells, "bars", "Prior"),
        Series(values, slices.posterior.cells, "bars", "Posterior"),
    )
    return Plot("Prior and posterior", "Proportion", "Probability", series)


def claimed_sum(model: Model) -> Figures:
    """The cells of the posterior that the answer adds up."""
    claimed = model.read_off.claimed
    return listed("The answer adds up the bold cells", *claimed.parts, claimed.total)


def interval_ends(model: Model) -> Figures:
    """How each end of the interval is read from the running total."""
    return Figures(
        "The interval with equal tails",
        ("Low end", "High end"),
        tuple(row(pair[0].label, *pair) for pair in zip(*model.read_off.ends, strict=True)),
    )
