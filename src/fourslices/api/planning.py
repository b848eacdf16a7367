"""Size a study before it starts."""

import math
from dataclasses import dataclass
from pathlib import Path

from fourslices.errors import InputError
from fourslices.files.writing import Where
from fourslices.formula.expression import Values
from fourslices.model.sizing import INPUTS, sizing
from fourslices.study.limits import Options, checked


@dataclass(frozen=True)
class Plan:
    """What was assumed, and what follows from it. Sizes are trials in each group."""

    treatment_rate: float
    control_rate: float
    lower_is_better: bool
    threshold: float
    bar: float
    power: float
    planned: int | None
    size: int
    """The size at which the chance of ending over the bar reaches the power."""
    chance: float | None
    """That chance at the planned size."""
    false_alarm: float
    """That chance if the difference is just the threshold, at the planned size or else at `size`."""
    sizes: list[int]
    chances: list[float]
    answer: str

    def __str__(self) -> str:
        rows = (f"{size:>20,}{chance:>19.0%}" for size, chance in zip(self.sizes, self.chances, strict=True))
        return "\n".join([self.answer.replace(". ", ".\n"), "\nTrials in each group  Chance of success", *rows])

    def to_excel(self, path: Where, *, force: bool = False) -> Path:
        """Write the live workbook, and return where it went."""
        from fourslices.output.theme import default_theme
        from fourslices.output.workbook.plan_sheet import plan_book
        from fourslices.output.workbook.writer.package import write_book

        return write_book(plan_book(), path, default_theme(), _values(vars(self)), force=force)


def plan(
    *,
    treatment_rate: float | str,
    control_rate: float | str,
    power: float | str = 0.8,
    planned: int | str | None = None,
    bar: float | str = 0.95,
    threshold: float | str = 0,
    lower_is_better: bool = False,
) -> Plan:
    """Find how many trials each group needs. Numbers may be typed as text, such as "2.4%".

    Args:
        treatment_rate: The treatment's true rate, as you expect it to be.
        control_rate: The control's.
        power: The chance of success to aim for.
        planned: Trials in each group, for the chance of success at that size.
        bar: Success is ending with more than this probability that the treatment is better.
        threshold: Better means that treatment minus control is on the better side of this.
        lower_is_better: What is counted is bad, such as deaths.
    """
    given = {name: checked(INPUTS[name], value) for name, value in locals().items()}
    values = _values(given)
    if problems := values.item("checks_messages"):
        raise InputError(problems.strip())
    return Plan(
        **given,
        size=int(values.item("size")),
        chance=values.item("chance") if given["planned"] else None,
        false_alarm=values.item("false_alarm"),
        sizes=values["sizes"].astype(int).ravel().tolist(),
        chances=values["chances"].ravel().tolist(),
        answer=values.item("answer"),
    )


def _values(given: Options) -> Values:
    """Lay the inputs out as their cells hold them."""
    cells = {"lower_is_better": "yes" if given["lower_is_better"] else "no", "planned": given["planned"] or math.nan}
    return Values(sizing()[0].blocks, {name: given[name] for name in INPUTS} | cells)
