"""The slips that students usually make, each with what the slice then holds and what to tell them."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from fourslices.classroom.record import Key
from fourslices.formula.expression import Array


@dataclass(frozen=True)
class Slip:
    values: Array
    words: str


def usual_slips(name: str, found: Mapping[str, Array], key: Key) -> Iterator[Slip]:
    """`found` holds the student's own slices."""
    prior, likelihood, product = found["prior"], found["likelihood"], found["product"]
    if name == "likelihood":
        yield from _miscounts(key)
    elif name == "product":
        advice = "Multiply each model's prior by its likelihood."
        yield Slip(likelihood, f"Each cell is the likelihood alone. {advice}")
        yield Slip(prior + likelihood, f"The prior and the likelihood are added. {advice}")
    elif name == "posterior":
        advice = "Divide each product by the total of the products."
        yield Slip(likelihood / product.sum(), f"The likelihood is divided, not the product. {advice}")
        yield Slip(product / likelihood.sum(), f"The divisor is the total of the likelihoods. {advice}")
        yield Slip(product, f"Each cell is the product alone. {advice}")


def _miscounts(key: Key) -> Iterator[Slip]:
    def slip(counts: list[tuple[int, int]], words: str) -> Slip:
        advice = "Raise p to the group's successes, and 1 − p to its failures."
        return Slip(key.models.slices(tuple(counts))["likelihood"], f"{words} {advice}")

    whose: dict[tuple[int, ...], str] = {(0,): ""}
    if len(key.counts) == 2:
        whose = {(0,): " for the group down the rows", (1,): " for the group across the columns", (0, 1): ""}
        yield slip(list(key.counts[::-1]), "The two groups' counts are exchanged.")
    for groups, phrase in whose.items():
        exchanged, all_trials, no_failures = (list(key.counts) for _ in range(3))
        for at in groups:
            successes, trials = key.counts[at]
            exchanged[at] = trials - successes, trials
            all_trials[at] = successes, successes + trials
            no_failures[at] = successes, successes
        yield slip(exchanged, f"The successes and the failures are exchanged{phrase}.")
        yield slip(all_trials, f"The trials are used as the failures{phrase}.")
        yield slip(no_failures, f"The failures are left out{phrase}.")
