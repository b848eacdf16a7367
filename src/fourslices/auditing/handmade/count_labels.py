"""What a cell counts, and for which group, by its labels."""

import re
from collections.abc import Sequence

from fourslices.auditing.calculation import Calculation
from fourslices.auditing.handmade.labels import (
    DOWN,
    LEFT,
    UP,
    beside,
    defined_name,
    heading,
    moved,
    says,
    text_at,
    walk,
    words_in,
)
from fourslices.files.spreadsheet import Address

KINDS = (
    ("failures", r"(non|not|un).?success|fail|misserfolg|fehlschl|[ée]chec|fracas|失敗|f\b|n ?- ?[sxykr]\b"),
    ("successes", r"succ[eè]s|erfolg|[ée]xito|成功|[sxykr]\b"),
    ("trials", r"trials\b|versuch|essais|ensayos|試行|n\b|(sample |group )?size"),
    (
        "failures",
        r"not\b|non|no\b(?!\.| of)|without|didn|tails|miss|loss|lost|un(cured|improved|converted)|nicht|bounce"
        r"|wrong|incorrect|against|ignored",
    ),
    (
        "successes",
        r"heads|hits|wins|won\b|made\b|makes\b|conver|click|cure|recover|respon|improv|event|yes\b|surviv"
        r"|death|died|pass"
        r"|positive|purchas|order|sales|sign.?up|open|correct|defect|infect|cases|germinat|heal|diseased|remission"
        r"|relapse|geheilt",
    ),
    (
        "trials",
        r"total|toss|flip|throw|spin|visit|patient|subject|attempt|tries|user|participant|people|student|sent\b|shots"
        r"|observations|sample|enrolled|randomi|session|impression|views|tested|games|gesamt"
        r"|anzahl|planted|sown|inspected|examined|screened|asked|surveyed|polled|out of",
    ),
)
"""The first that fits a label says what the cell counts."""


FILLER = {
    "of",
    "number",
    "no",
    "the",
    "in",
    "count",
    "counts",
    "group",
    "arm",
    "data",
    "observed",
    "value",
    "who",
    "a",
}


MOST_CELLS = 40


def labels_of(calc: Calculation, at: Address) -> list[str]:
    return [text for text in (beside(calc, at, LEFT, 2), beside(calc, at, UP), defined_name(calc, at)) if text]


def kind_of(calc: Calculation, at: Address, groups: Sequence[list[str]] = ()) -> str | None:
    """A heading that names several kinds names none, and nor does one of the `groups`, such as "Not treated"."""
    for steps, kind in ((1, "successes"), (2, "failures")):
        if says(r"success\w*(,| and| /) failure", text_at(calc, moved(at, LEFT, steps))):
            return kind
    labels = [
        each
        for each in labels_of(calc, at)
        if len(each) < 60 and not (says("success", each) and says("and|,", each)) and words_in(each) not in groups
    ]
    if any(
        says(r"prior|alpha|beta\b|grid|points|models|draws|simul|future|next|rate\b|planned", each)
        for each in labels[:1]
    ):
        return None
    labels = [each for each in labels if _only_counts(each)] or labels
    return next((kind for kind, words in KINDS if any(says(words, each) for each in labels)), None)


def is_only_negated(calc: Calculation, at: Address) -> bool:
    """A label such as "No call" may name the failures, or a group."""
    labels = labels_of(calc, at)
    return any(says(r"not?\b|non|without", each) for each in labels) and not any(map(_only_counts, labels))


def _only_counts(label: str) -> bool:
    """True of "Not cured", but not of "No treatment"."""
    words = [word for word in words_in(label) if word not in FILLER]
    return bool(words) and all(any(re.match(pattern, word) for _, pattern in KINDS) for word in words)


def group_words(calc: Calculation, at: Address) -> list[str]:
    """The words of its labels that could name a group: those that do not say what it counts."""
    found: list[str] = []
    kind = kind_of(calc, at)
    counting = [
        words
        for place, (each, words) in enumerate(KINDS)
        if place < 3 or kind == each or (kind, each) == ("failures", "successes")
    ]
    labels = labels_of(calc, at)[:2]
    if labels and _only_counts(labels[0]):
        # A row may begin with its group, and then label each count.
        *_, first = at, *walk(calc, at, LEFT, 0)
        labels += [text_at(calc, first)] if not any(says(words, text_at(calc, first)) for _, words in KINDS) else []
    for label in (*labels, heading(calc, at)):
        words = [word for word in words_in(label) if word not in FILLER]
        if len(words) < 7:
            found += [word for word in words if not re.match("|".join(counting), word)]
    return list(dict.fromkeys(found))


def could_be_a_count(calc: Calculation, at: Address) -> bool:
    """A whole number, or whatever has been put in a count's place."""
    return calc.number(at).is_integer() or (
        bool(text_at(calc, moved(at, LEFT)) or text_at(calc, moved(at, LEFT, 2)))
        and says(KINDS[0][1] + "|" + KINDS[1][1] + "|trials", beside(calc, at, LEFT))
    )


def labelled_counts(calc: Calculation, taken: set[Address]) -> set[Address]:
    """The typed whole numbers whose labels make them counts."""
    free = [
        at for at in calc.typed if at not in taken and isinstance(value := calc.value(at), float) and value.is_integer()
    ]
    return {at for at in free[: 25 * MOST_CELLS] if kind_of(calc, at) and not _numbers_a_list(calc, at)}


def _numbers_a_list(calc: Calculation, at: Address) -> bool:
    """Whether it is one of four in a column that go up by 1."""
    is_in_step = [calc.number(moved(at, DOWN, steps)) == calc.number(at) + steps for steps in range(-3, 4)]
    return any(all(is_in_step[start : start + 4]) for start in range(4))
