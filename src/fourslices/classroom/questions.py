"""The questions that follow the slices."""

from dataclasses import dataclass

from fourslices.formula.expression import Array, Values
from fourslices.model.inputs import SUBSET
from fourslices.model.solve import Solution
from fourslices.report.figures import show


@dataclass(frozen=True)
class Question:
    key: str
    step: str
    words: str
    answer: float

    @property
    def figure(self) -> str:
        return show(self.answer, "axis" if self.step == "interval" else "share")


def questions(solution: Solution, posterior: Array | None = None) -> list[Question]:
    """With `posterior`, the answers are the ones that follow from that slice, right or wrong."""
    study, values = solution.study, solution.values
    subset = study.subset
    if subset == (0, 1, 0, 1):
        likeliest = float(values["control_grid"].flat[values["posterior_column_sums"].argmax()])
        subset = (0, 1, likeliest, likeliest)
    given = {**values.given, **dict(zip(SUBSET, subset, strict=True))}
    values = Values(values.blocks, given | ({} if posterior is None else {"slice_posterior": posterior}))
    ranges = [
        f"the proportion for {group.label} is "
        + (show(low, "axis") if low == high else f"from {show(low, 'axis')} to {show(high, 'axis')}")
        for group, (low, high) in zip(study.groups.values(), (subset[:2], subset[2:]), strict=True)
        if (low, high) != (0, 1)
    ]
    treatment, control = study.treatment.label, study.control.label
    tails = {"low": (1 - study.level) / 2, "high": (1 + study.level) / 2}
    asked = [
        ("subset_probability", "subset", f"What is the probability that {' and '.join(ranges)}?"),
        ("grid_p_equal", "diagonal", "What is the probability that the proportions are equal? Add up the diagonal."),
        (
            "grid_p_higher",
            "higher",
            f"What is the probability that {treatment} has a higher proportion than {control}?",
        ),
        *(
            (
                f"grid_interval_{end}",
                "interval",
                f"Where is the {end} end of the {100 * study.level:g}% interval for {treatment} minus "
                f"{control}? It is the smallest difference whose cumulative probability reaches {tail:.6g}.",
            )
            for end, tail in tails.items()
        ),
    ]
    return [
        Question(f"answer_{key.removeprefix('grid_')}", step, words, values.item(key)) for key, step, words in asked
    ]
