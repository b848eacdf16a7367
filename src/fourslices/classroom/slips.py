"""The slips that students usually make, each with the figures that it gives and what to tell them."""

from collections.abc import Iterator
from dataclasses import replace

from fourslices.classroom.key import LEAST, Counts, Key, Measure
from fourslices.formula.expression import Array, BlockValues

_OTHER_GROUP = {"treatment": "control", "control": "treatment"}


def miscounts(counts: Counts) -> Iterator[tuple[Counts, str]]:
    """The wrong counts that a likelihood may be right for."""
    names, numbers = list(counts), list(counts.values())
    # The groups that may have slipped, by the place of their successes. Their trials come next.
    whose: dict[tuple[int, ...], str] = {(0,): ""}
    if len(names) == 4:
        whose = {(0,): " for the treatment", (2,): " for the control", (0, 2): ""}
        yield dict(zip(names, numbers[2:] + numbers[:2], strict=True)), "The two groups' counts are exchanged."
    for groups, phrase in whose.items():
        advice = f"{phrase}. Raise p to the group's successes, and 1 − p to its failures."
        yield (
            {names[at]: numbers[at + 1] - numbers[at] for at in groups},
            f"The successes and the failures are exchanged{advice}",
        )
        yield (
            {names[at + 1]: numbers[at + 1] + numbers[at] for at in groups},
            f"The trials are used as the failures{advice}",
        )
        yield {names[at + 1]: numbers[at] for at in groups}, f"The failures are left out{advice}"


def slice_slips(name: str, own: BlockValues) -> Iterator[tuple[Array, str]]:
    """The wrong products or posteriors that can be made from these earlier slices."""
    prior, likelihood, product, _ = own.values()
    if name == "product":
        advice = "Multiply each model's prior by its likelihood."
        yield likelihood, f"Each cell is the likelihood alone. {advice}"
        yield prior + likelihood, f"The prior and the likelihood are added. {advice}"
    elif name == "posterior":
        advice = "Divide each product by the total of the products."
        yield likelihood / product.sum(), f"The likelihood is divided, not the product. {advice}"
        yield product / likelihood.sum(), f"The divisor is the total of the likelihoods. {advice}"
        yield likelihood / likelihood.sum(), f"The prior is left out. {advice}"
        yield product, f"Each cell is the product alone. {advice}"


def reading_slips(measure: Measure, key: Key, posterior: Array) -> Iterator[tuple[float, str]]:
    """The wrong answers that can be read from this posterior."""
    reversed_words = "The difference is reversed: take the control from the treatment."
    if measure.kind == "quantile":
        yield -replace(measure, level=1 - measure.level).of(key, posterior), reversed_words
    if not (bounds := measure.bounds):
        return
    edge = "diagonal" if "difference" in bounds else "value that the question names"
    wider = {name: [low - LEAST, high + LEAST] for name, (low, high) in bounds.items()}
    yield replace(measure, bounds=wider).of(key, posterior), f"The {edge} is included, and should not be."
    exchanged = {_OTHER_GROUP.get(name, name): ends for name, ends in bounds.items()}
    words = "That is for the wrong group."
    if ends := bounds.get("difference"):
        exchanged, words = {"difference": [-ends[1], -ends[0]]}, reversed_words
        if ends[0] == ends[1]:
            yield measure.of(key, posterior[::-1]), "That is the wrong diagonal: it runs the other way."
    yield replace(measure, bounds=exchanged).of(key, posterior), words
    yield posterior.sum() - measure.of(key, posterior), "That is the probability of the opposite."
