"""Read an answer as people write it, and judge it."""

import re
import unicodedata
from collections.abc import Sequence
from decimal import Decimal
from functools import lru_cache
from typing import NamedTuple

from fourslices.study import spelling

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


class Target(NamedTuple):
    """A number that earns the mark, and how far from it an answer may be."""

    value: float
    slack: float
    rounding: float = _TWO_DECIMALS
    """The most that rounding an answer may explain."""

    def is_met_by(self, number: float) -> bool:
        return abs(number - self.value) <= max(self.slack, min(rounding_of(number), self.rounding))


@lru_cache(maxsize=1024)
def rounding_of(number: float) -> float:
    """How far rounding may have moved a figure: just over half a unit in its last digit."""
    exponent = Decimal(f"{number:.13g}").as_tuple().exponent
    return 0.505 * 10.0**exponent if isinstance(exponent, int) else 0.0


def near(value: float) -> Target:
    """What earns the mark for any other result: two or three of its digits."""
    size = abs(value)
    rounding = 0.05 * size if size > 1 else min(0.05 * size, _TWO_DECIMALS)
    return Target(value, min(CLOSE_ENOUGH, 0.02 * size) + 1e-3 * size, rounding)


def judge(value: float | str, wanted: Sequence[Target]) -> bool | None:
    """Whether an answer is right, or None if its meaning is not clear.

    It may be written as "about 0.40", "P(equal) = 0.097", "0.871 (87.1%)", "−0,1", "1/3" or "3.2 × 10^-3".
    """
    if len(text := str(value)) > _LONGEST:
        return None
    text = " ".join(unicodedata.normalize("NFKC", text).casefold().split())
    text = _EVENT.sub("p", re.sub("[−\u2010-\u2015]", "-", text).replace("\u2044", "/")).replace("zero", "0")
    # Working may come first, and the result after it.
    result = re.split("[=≈]", _METHOD.sub("", text))[-1]
    verdicts = {_judge_number(found, wanted) for found in _NUMBER.finditer(result)}
    # Any other word or sign might change what the numbers mean.
    is_plain = not _FILLER.sub("", _NUMBER.sub(" ", result))
    return verdicts.pop() if len(verdicts) == 1 and is_plain else None


def _judge_number(found: re.Match[str], wanted: Sequence[Target]) -> bool | None:
    """Judge one number of an answer, with its sign, power, divisor and percent sign."""
    divisor = next(iter(spelling.readings(found["divisor"] or "1").values()), 0)
    power = int(found["power"] or 0) - (2 if found["percent"] else 0)
    readings = spelling.readings(found["digits"]).values()
    if not divisor or not readings or power > 300:
        return None
    # A comma may be the decimal mark or not.
    numbers = [each * (-1 if found["sign"] else 1) * 10.0**power / divisor for each in readings]
    if any(target.is_met_by(each) for each in numbers for target in wanted):
        return True
    # 33.1 can only be a percentage, but 0.6 may not be. A hundredth of any small number is near a target of 0.
    share = numbers[0] / 100
    if not found["percent"] and any(
        each.is_met_by(share) and abs(share - each.value) < abs(each.value) / 2 for each in wanted
    ):
        return abs(numbers[0]) > 1 or None
    return False
