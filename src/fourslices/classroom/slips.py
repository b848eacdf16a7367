"""The slips that students usually make, each with the figures that it gives and what to tell them."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace

from fourslices.classroom.key import LEAST, Counts, Measure, Models, Quantity
from fourslices.classroom.record import Key
from fourslices.formula.expression import Array

_OTHER_GROUP: dict[Quantity, Quantity] = {"treatment": "control", "control": "treatment"}


@dataclass(frozen=True)
class Slip:
    """A wrong slice. For a likelihood, `counts` are those that it would be right for."""

    values: Array
    words: str
    counts: Counts = field(default_factory=dict)


def slice_slips(name: str, own: Mapping[str, Array], key: Key, typed: Counts) -> Iterator[Slip]:
    """`own` holds the student's earlier slices, and `typed` the counts in their workbook."""
    if name == "likelihood":
        for counts, words in _miscounts(key, typed):
            advice = "Raise p to the group's successes, and 1 − p to its failures."
            yield Slip(key.supposing(counts)["slice_likelihood"], f"{words} {advice}", counts)
    elif name == "product":
        advice = "Multiply each model's prior by its likelihood."
        yield Slip(own["likelihood"], f"Each cell is the likelihood alone. {advice}")
        yield Slip(own["prior"] + own["likelihood"], f"The prior and the likelihood are added. {advice}")
    elif name == "posterior":
        advice, likelihood, product = (
            "Divide each product by the total of the products.",
            own["likelihood"],
            own["product"],
        )
        yield Slip(likelihood / product.sum(), f"The likelihood is divided, not the product. {advice}")
        yield Slip(product / likelihood.sum(), f"The divisor is the total of the likelihoods. {advice}")
        yield Slip(likelihood / likelihood.sum(), f"The prior is left out. {advice}")
        yield Slip(product, f"Each cell is the product alone. {advice}")


def _miscounts(key: Key, typed: Counts) -> Iterator[tuple[Counts, str]]:
    names, counts = list(key.counts), list(key.counts.values())
    if typed and typed != key.counts:
        yield typed, "The counts are not those that you were given."
    whose: dict[tuple[int, ...], str] = {(0,): ""}
    if len(counts) == 4:
        whose = {(0,): " for the treatment", (2,): " for the control", (0, 2): ""}
        yield dict(zip(names, counts[2:] + counts[:2], strict=True)), "The two groups' counts are exchanged."
    for groups, phrase in whose.items():
        yield (
            {names[at]: counts[at + 1] - counts[at] for at in groups},
            f"The successes and the failures are exchanged{phrase}.",
        )
        yield (
            {names[at + 1]: counts[at + 1] + counts[at] for at in groups},
            f"The trials are used as the failures{phrase}.",
        )
        yield {names[at + 1]: counts[at] for at in groups}, f"The failures are left out{phrase}."


def reading_slips(measure: Measure, models: Models, posterior: Array) -> Iterator[tuple[float, str]]:
    """The wrong answers that can be read from this posterior."""
    reversed_words = "The difference is reversed: take the control from the treatment."
    if measure.kind == "quantile":
        yield -replace(measure, level=1 - measure.level).of(models, posterior), reversed_words
    if measure.kind != "probability":
        return
    bounds = measure.bounds
    edge = "diagonal" if "difference" in bounds else "value at the end of the range"
    wider = {name: [low - LEAST, high + LEAST] for name, (low, high) in bounds.items()}
    narrower = {name: [low + LEAST, high] for name, (low, high) in bounds.items() if low < high}
    others = [
        (wider, f"The {edge} is included, and should not be."),
        (bounds | narrower, f"The {edge} is left out, and should not be."),
        ({_OTHER_GROUP.get(name, name): ends for name, ends in bounds.items()}, "That is for the wrong group."),
    ]
    if ends := bounds.get("difference"):
        others.append(({"difference": [-ends[1], -ends[0]]}, reversed_words))
        if ends[0] == ends[1]:
            yield measure.of(models, posterior[::-1]), "That is the wrong diagonal: it runs the other way."
    for other, words in others:
        yield replace(measure, bounds=other).of(models, posterior), words
    yield posterior.sum() - measure.of(models, posterior), "That is the probability of the opposite."
