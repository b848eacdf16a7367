"""Formulas that give words: a check that passes, a sentence that quotes results, or a conclusion."""

import re
from dataclasses import dataclass

import numpy as np

from fourslices.auditing.handmade.labels import LEFT, beside, says
from fourslices.auditing.handmade.probes import Probes
from fourslices.auditing.handmade.totals import TOTAL
from fourslices.auditing.handmade.views import View
from fourslices.auditing.operands import number_in
from fourslices.files.spreadsheet import Address
from fourslices.formula.expression import Array

_FIGURE = re.compile(r"(?<![\w.])-?\d*\.?\d+(?: ?%)?")
_UNDECIDED = r"inconclusive|unclear|uncertain|undecided|insufficient|too close|no(t| clear| strong)|keep test|more data"


@dataclass(frozen=True)
class _Figure:
    span: tuple[int, int]
    value: float
    rounding: float


def says_only_true_things(probes: Probes, at: Address) -> bool:
    view, label = probes.views_of(at)[0], beside(probes.inquiry.calc, at, LEFT, 3)
    said = probes.calc(view).operand(at).words().ravel()
    if len(set(said)) == 1:
        is_check = says(rf"{TOTAL}|ok\b|yes|pass|true|good|fine|valid", f"{said[0]} {label}")
        return is_check and not says("not|error|fail|wrong", said[0])
    return _quotes_rightly(view, said, label) or _concludes_rightly(view, said)


def _figures(text: str) -> list[_Figure]:
    found = []
    for match in _FIGURE.finditer(text):
        decimals = len(match[0].rstrip(" %").partition(".")[2]) + 2 * match[0].endswith("%")
        found.append(_Figure(match.span(), number_in(match[0]), 0.505 * 10.0**-decimals))
    return found


def _quotes_rightly(view: View, said: Array, label: str) -> bool:
    """Whether the figures that change from one scenario to the next are what the rest of its words call them."""
    figures = list(map(_figures, said))
    if len({len(each) for each in figures}) > 1:
        return False
    moving = [versions for versions in zip(*figures, strict=True) if len({each.value for each in versions}) > 1]
    words = said[0]
    for start, end in reversed([versions[0].span for versions in moving]):
        words = f"{words[:start]} {words[end:]}"
    words = re.sub(r"[=:]\s*$", "", words.rstrip(". "))
    wordings = (
        [words] if len(moving) == 1 else [re.sub(r"\b(from|to|and)\b", "", words) + end for end in (" lower", " upper")]
    )
    for versions, wording in zip(moving, wordings, strict=False):
        values, rounding = np.array([(each.value, each.rounding) for each in versions]).T
        quantities = view.reader.meanings(wording) or view.reader.meanings(f"{label} {wording}")
        if not any((abs(values - view.of(each)) <= rounding).all() for each in quantities):
            return False
    return len(moving) in (1, 2)


def _concludes_rightly(view: View, said: Array) -> bool:
    """Whether, in every scenario, it either claims nothing or claims what is more likely than not."""
    claims = {
        words: view.reader.meanings(f"Probability that {words}") for words in set(said) if not says(_UNDECIDED, words)
    }
    return bool(claims) and all(
        any((view.of(each)[said == words] >= 0.5).all() for each in claims[words]) for words in claims
    )
