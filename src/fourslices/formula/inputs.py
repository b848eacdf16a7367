"""An input, declared once. Python's validation, the cell's validation and the workbook's check all come from this."""

import math
from dataclasses import dataclass
from numbers import Real


@dataclass(frozen=True)
class Input:
    """`name` is the cell's name within its scope, and `kind` decides its number format."""

    name: str
    label: str
    prompt: str
    kind: str = "number"
    default: float | str | None = None
    low: float = 0
    high: float = 1
    open_low: bool = False
    open_high: bool = False
    whole: bool = False
    optional: bool = False
    """It may be left empty."""
    choices: tuple[str, ...] = ()
    choices_from: str = ""
    """The name of a column on the same sheet, whose cells after the first are the choices."""
    subject: str = ""
    """What a message calls it, with {} for its owner. Inputs with one subject share a check."""
    advice: str = ""
    fixed: bool = False
    """It is set when the workbook is built, and is not for retyping."""

    @property
    def expectation(self) -> str:
        """What it must be, in words."""
        if self.choices:
            return " or ".join(self.choices)
        number = "a whole number" if self.whole else "a number"
        low, high = (self._spelled(end) for end in (self.low, self.high))
        if self.open_low and self.open_high:
            return f"{number} strictly between {low} and {high}"
        if self.open_low:
            return f"{number} above {low} and at most {high}"
        return f"{number} from {low} to {high}"

    def fault(self, value: object) -> str | None:
        """What to do instead, if this number or choice cannot take the value."""
        if value is None and self.optional:
            return None
        if self.choices:
            return None if str(value).lower() in self.choices else f"give {self.expectation}."
        if isinstance(value, bool) or not isinstance(value, int | float | Real):
            return "give a number."
        number = float(value) if -1e300 < value < 1e300 else math.nan  # type: ignore[operator]
        above = number > self.low if self.open_low else number >= self.low
        below = number < self.high if self.open_high else number <= self.high
        if above and below and (number.is_integer() or not self.whole):
            return None
        return f"give {self.expectation}. {self.advice}".strip()

    def _spelled(self, end: float) -> str:
        if self.kind == "level":
            return f"{100 * end:g}%"
        return f"{end:,.0f}" if abs(end) < 1e15 and end == int(end) else f"{end:G}"
