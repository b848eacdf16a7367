"""Which results are shown together, and in what words."""

from collections.abc import Container
from dataclasses import dataclass

from fourslices.model.design import Design
from fourslices.study.spec import Study


@dataclass(frozen=True)
class Table:
    """Each row is a label and, for each column, the key of a result or None."""

    title: str
    columns: tuple[str, ...]
    rows: tuple[tuple[str, tuple[str | None, ...]], ...]

    def within(self, keys: Container[str]) -> "Table":
        """Without the rows and columns for which this study has no result."""
        rows = [(label, [key if key and key in keys else None for key in row]) for label, row in self.rows]
        kept = [at for at in range(len(self.columns)) if any(row[at] for _, row in rows)]
        return Table(
            self.title,
            tuple(self.columns[at] for at in kept),
            tuple((label, tuple(row[at] for at in kept)) for label, row in rows if any(row)),
        )


def _both(label: str, key: str) -> tuple[str, tuple[str, str]]:
    return label, (f"continuous_{key}", f"grid_{key}")


def _each(label: str, key: str) -> tuple[str, tuple[str, str]]:
    return label, (f"treatment_{key}", f"control_{key}")


RESULTS = Table(
    "Treatment against control",
    ("Beta curves", "Grid"),
    (
        _both("P(higher)", "p_higher"),
        _both("P(equal)", "p_equal"),
        _both("P(lower)", "p_lower"),
        _both("Treatment mean", "treatment_mean"),
        _both("Control mean", "control_mean"),
        _both("Difference: interval's low end", "interval_low"),
        _both("Difference: interval's high end", "interval_high"),
        ("Probability that the interval really holds", (None, "grid_interval_content")),
        _both("P(difference at least the threshold)", "p_at_least"),
        _both("P(difference within the margin of zero)", "p_within"),
        ("Ratio: interval's low end", ("ratio_interval_low", None)),
        ("Ratio: interval's high end", ("ratio_interval_high", None)),
        ("Expected loss of choosing treatment", ("loss_treatment", None)),
        ("Expected loss of choosing control", ("loss_control", None)),
        ("Bayes factor for equality", ("bayes_factor_equal", None)),
    ),
)
EACH_GROUP = Table(
    "Each group's own beta posterior",
    ("Treatment", "Control"),
    (
        _each("Shape a", "beta_a"),
        _each("Shape b", "beta_b"),
        _each("Mean", "beta_mean"),
        _each("Standard deviation", "beta_sd"),
        _each("Interval's low end", "interval_low"),
        _each("Interval's high end", "interval_high"),
        _each("A value to exceed", "above"),
        _each("P(proportion exceeds it)", "p_above"),
    ),
)
SIMULATION = Table(
    "Estimates from the draws",
    ("Estimate", "Monte Carlo error", "Exact"),
    tuple(
        (label, (f"simulated_{key}", f"simulated_{key}_error", f"simulated_{key}_exact"))
        for label, key in (
            ("P(higher)", "p_higher"),
            ("P(difference at least the threshold)", "p_at_least"),
            ("Treatment mean", "treatment_mean"),
            ("Control mean", "control_mean"),
        )
    ),
)
DIFFERENCE = ("difference_values", "difference_probabilities", "difference_at_least")
NOTES = ("ratio_note", "prior_note", "grid_note")

SLICE_TITLES = {
    "prior": "Slice 1: Prior",
    "likelihood": "Slice 2: Likelihood",
    "product": "Slice 3: Prior × likelihood",
    "posterior": "Slice 4: Posterior",
}
DIAGONAL = "Each cell is one model: a pair of proportions. Bold, boxed cells are the diagonal, where the two are equal."


def how_made(name: str, design: Design) -> str:
    return {
        "prior": {
            "beta": "What is believed before the data: the row's prior weight times the column's.",
            "testing": "What is believed before the data: "
            "the diagonal shares the probability of equality, and the other cells share the rest.",
            "table": "What is believed before the data: each weight in the prior table, over the sum of the weights.",
        }[design.prior.__module__.rpartition(".")[2]],
        "likelihood": "How well each model predicts the data: "
        "the row's likelihood times the column's, each p^successes × (1 − p)^failures.",
        "product": "Each model's prior times its likelihood. The total is what the posterior divides by.",
        "posterior": "What is believed after the data: each product over the total of the products.",
    }[name]


def settings(study: Study) -> str:
    """The inputs that the tables' labels refer to."""
    margin = "" if study.margin is None else f", the margin {study.margin:g}"
    return f"The intervals' level is {100 * study.level:g}%{margin} and the threshold {study.threshold:g}."
