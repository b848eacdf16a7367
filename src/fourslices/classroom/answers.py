"""Read an answer as people write it, and judge it."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from typing import Literal

from fourslices.classroom.key import Measure, Models
from fourslices.formula.expression import Array
from fourslices.study import spelling

Verdict = Literal["right", "wrong", "unsure"]
CLOSE_ENOUGH = 0.002
"""An answer added up from cells of three decimals may be this far out."""
_TWO_DECIMALS = 0.00505
_LONGEST = 300
_DIGITS = r"(?:\d+(?:[.,]\d+)*|[.,]\d+)"
_NUMBER = re.compile(
    rf"(?<![\w.,])(?P<sign>- ?|minus |negative )?(?P<digits>{_DIGITS})"
    rf"(?:(?:e| ?[×x*·] ?10\^?\(?)(?P<power>[+-]?\d{{1,3}})\)?| ?(?:/| in | out of ) ?(?P<divisor>{_DIGITS}))?"
    r"(?P<percent> ?(?:%|percentage points?|per ?cent|pp\b|points))?"
)
_EVENT = re.compile(r"\b(?:p|pr|prob) ?[(\[][^)\]]*[)\]]")
_METHOD = re.compile(r"\((?:the )?(?:sum|total) of \w+ cells\)")
_FILLER = re.compile(
    r"\b(about|approx|approximately|around|roughly|nearly|ca|circa|so|or|i\.e|the|my|it|is|a|of|answer|probability|"
    r"chance|mean|difference|low|high|end|lower|upper|prob|pr|p|d|\d ?[ds]\.?[pf])\b|[\s~≈=:;.,()]"
)


@dataclass(frozen=True)
class Written:
    """One number in an answer."""

    readings: tuple[float, ...]
    """Several where a comma may be the decimal mark or not."""
    is_percent: bool = False


@dataclass(frozen=True)
class Answer:
    numbers: tuple[Written, ...]
    is_plain: bool
    """No word or sign is left that might change what the numbers mean."""

    @property
    def is_bare_percent(self) -> bool:
        return len(self.numbers) == 1 and not self.numbers[0].is_percent and 1 < abs(self.numbers[0].readings[0]) <= 100


def read_answer(value: float | str) -> Answer:
    """As in "about 0.40", "P(equal) = 0.097", "0.871 (87.1%)", "−0,1", "1/3" or "3.2 × 10^-3"."""
    if not isinstance(value, str):
        return Answer((Written((value,)),), is_plain=True)
    text = " ".join(unicodedata.normalize("NFKC", value[:_LONGEST]).casefold().split())
    text = _EVENT.sub("p", re.sub("[−\u2010-\u2015]", "-", text).replace("\u2044", "/")).replace("zero", "0")
    # Working may come first, and the result after it.
    result = re.split("[=≈]", _METHOD.sub("", text))[-1]
    numbers = tuple(filter(None, map(_written, _NUMBER.finditer(result))))
    return Answer(numbers, len(value) <= _LONGEST and not _FILLER.sub("", _NUMBER.sub(" ", result)))


def _written(found: re.Match[str]) -> Written | None:
    divisor = next(iter(spelling.readings(found["divisor"] or "1").values()), 0)
    power = int(found["power"] or 0) - (2 if found["percent"] else 0)
    readings = spelling.readings(found["digits"]).values()
    if not divisor or not readings or abs(power) > 300:
        return None
    factor = (-1 if found["sign"] else 1) * 10.0**power / divisor
    return Written(tuple(float(f"{each * factor:.15g}") for each in readings), bool(found["percent"]))


@dataclass(frozen=True)
class Target:
    """A number that earns the mark, and how far from it an answer may be."""

    value: float
    slack: float
    rounding: float = _TWO_DECIMALS
    """The most that rounding an answer may explain."""

    def is_met_by(self, number: float) -> bool:
        exponent = Decimal(f"{number:.15g}").normalize().as_tuple().exponent
        own = 0.505 * 10.0 ** min(exponent, 0) if isinstance(exponent, int) else 0
        return abs(number - self.value) <= max(self.slack, min(own, self.rounding))


def targets(measure: Measure, models: Models, posterior: Array) -> list[Target]:
    """What earns the mark for a question that is added up from this posterior's cells."""
    if measure.kind == "probability":
        return [Target(measure.of(models, posterior), CLOSE_ENOUGH)]
    values, _ = models.distribution(models.subject, posterior)
    # A running total that only just reaches its level may fall either side of it when the cells are rounded.
    levels = (measure.level - CLOSE_ENOUGH, measure.level, measure.level + CLOSE_ENOUGH)
    ends = {replace(measure, level=level).of(models, posterior) for level in levels if 0 < level < 1}
    return [Target(end, float(abs(values[values != end] - end).min()) / 4, 0) for end in ends]


def near(value: float) -> Target:
    """What earns the mark for any other result: two or three of its digits."""
    size = abs(value)
    rounding = 0.05 * size if size > 1 else min(0.05 * size, _TWO_DECIMALS)
    return Target(value, min(CLOSE_ENOUGH, 0.02 * size) + 1e-3 * size, rounding)


def judge(answer: Answer, wanted: Sequence[Target], *, writes_percents: bool = False) -> Verdict:
    """33.1 can only be a percentage, but 0.6 is one only from a student who `writes_percents` elsewhere."""

    def verdict_on(number: Written) -> Verdict:
        if any(target.is_met_by(each) for each in number.readings for target in wanted):
            return "right"
        # A hundredth of any small number is near 0, so it must also be near the target for its size.
        hundredths = [each / 100 for each in number.readings if not number.is_percent]
        if any(t.is_met_by(each) and abs(each - t.value) < abs(t.value) / 2 for each in hundredths for t in wanted):
            return "right" if writes_percents or abs(number.readings[0]) > 1 else "unsure"
        return "wrong"

    verdicts = set(map(verdict_on, answer.numbers))
    return verdicts.pop() if len(verdicts) == 1 and answer.is_plain else "unsure"
