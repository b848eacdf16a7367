"""Find the cells that hold the counts: by their labels, and by what the likelihood does when they change."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import permutations, product

import numpy as np

from fourslices.auditing.calculation import Calculation
from fourslices.auditing.handmade.figures import exponents
from fourslices.auditing.handmade.groups import axis_labels
from fourslices.auditing.handmade.inquiry import Inquiry, reference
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
from fourslices.auditing.handmade.panels import Panel, around
from fourslices.formula.expression import Array
from fourslices.xlsx.read import Address

_KINDS = (
    ("failures", r"(non|not|un).?success|fail|misserfolg|fehlschl|[ée]chec|fracas|失敗|f\b|n ?- ?[sxykr]\b"),
    ("successes", r"succ[eè]s|erfolg|[ée]xito|成功|[sxykr]\b"),
    ("trials", r"trials\b|versuch|essais|ensayos|試行|n\b|(sample |group )?size"),
    (
        "failures",
        r"not\b|non|no\b(?!\.| of)|without|didn|tails|miss|loss|lost|un(cured|improved|converted)|nicht|bounce",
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
_FILLER = {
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
_MOST_CELLS = 40
_FARTHEST = 6


@dataclass(eq=False)
class Counts:
    """One group's counts. Without `cells`, they are `fixed`."""

    cells: dict[str, Address] = field(default_factory=dict)
    """By what each counts: successes, failures or trials. The first two decide the third."""
    fixed: tuple[float, float] = (0, 0)
    name: list[str] = field(default_factory=list)
    is_clear: bool = True
    """False if what is taken for the failures could as well be the trials."""

    def read(self, calc: Calculation) -> Array:
        """Successes and failures, with a column for each scenario."""
        if not self.cells:
            return np.reshape(self.fixed, (2, 1)).astype(float)
        known = dict(zip(self.cells, calc.numbers(list(self.cells.values())[:2]), strict=False))
        if "trials" not in known:
            return np.array([known["successes"], known["failures"]])
        if "successes" in known:
            return np.array([known["successes"], known["trials"] - known["successes"]])
        return np.array([known["trials"] - known["failures"], known["failures"]])

    def holding(self, successes: Array, failures: Array) -> dict[Address, Array]:
        numbers = {"successes": successes, "failures": failures, "trials": successes + failures}
        return {at: numbers[kind] for kind, at in self.cells.items()}

    def formula(self, kind: str, home: str, *, worked_out: bool = False) -> str:
        if not self.cells:
            return (
                f"{dict(zip(('successes', 'failures', 'trials'), (*self.fixed, sum(self.fixed)), strict=True))[kind]:g}"
            )
        cells = {each: reference(at, home, "$", "$") for each, at in self.cells.items()}
        if kind in cells and not worked_out:
            return cells[kind]
        if kind == "trials":
            return f"({cells['successes']}+{cells['failures']})"
        return f"({cells['trials']}-{cells['failures' if kind == 'successes' else 'successes']})"


def _labels(calc: Calculation, at: Address) -> list[str]:
    return [text for text in (beside(calc, at, LEFT, 2), beside(calc, at, UP), defined_name(calc, at)) if text]


def _kind(calc: Calculation, at: Address, groups: Sequence[list[str]] = ()) -> str | None:
    """A heading that names several kinds names none, and nor does one of the `groups`, such as "Not treated"."""
    for steps, kind in ((1, "successes"), (2, "failures")):
        if says(r"success\w*(,| and| /) failure", text_at(calc, moved(at, LEFT, steps))):
            return kind
    labels = [
        each
        for each in _labels(calc, at)
        if len(each) < 60 and not (says("success", each) and says("and|,", each)) and words_in(each) not in groups
    ]
    if any(
        says(r"prior|alpha|beta\b|grid|points|models|draws|simul|future|next|rate\b|planned", each)
        for each in labels[:1]
    ):
        return None
    labels = [each for each in labels if _only_counts(each)] or labels
    return next((kind for kind, words in _KINDS if any(says(words, each) for each in labels)), None)


def _only_counts(label: str) -> bool:
    """True of "Not cured", but not of "No treatment"."""
    words = [word for word in words_in(label) if word not in _FILLER]
    return bool(words) and all(any(re.match(pattern, word) for _, pattern in _KINDS) for word in words)


def _name(calc: Calculation, at: Address) -> list[str]:
    """The words of its labels that could name a group: those that do not say what it counts."""
    found: list[str] = []
    kind = _kind(calc, at)
    counting = [
        words
        for place, (each, words) in enumerate(_KINDS)
        if place < 3 or kind == each or (kind, each) == ("failures", "successes")
    ]
    labels = _labels(calc, at)[:2]
    if labels and _only_counts(labels[0]):
        # A row may begin with its group, and then label each count.
        *_, first = at, *walk(calc, at, LEFT, 0)
        labels += [text_at(calc, first)] if not any(says(words, text_at(calc, first)) for _, words in _KINDS) else []
    for label in (*labels, heading(calc, at)):
        words = [word for word in words_in(label) if word not in _FILLER]
        if len(words) < 7:
            found += [word for word in words if not re.match("|".join(counting), word)]
    return list(dict.fromkeys(found))


def could_be_a_count(calc: Calculation, at: Address) -> bool:
    """A whole number, or whatever has been put in a count's place."""
    return calc.number(at).is_integer() or (
        bool(text_at(calc, moved(at, LEFT)) or text_at(calc, moved(at, LEFT, 2)))
        and says(_KINDS[0][1] + "|" + _KINDS[1][1] + "|trials", beside(calc, at, LEFT))
    )


def labelled_counts(calc: Calculation, taken: set[Address]) -> set[Address]:
    """The typed whole numbers whose labels make them counts."""
    free = [
        at for at in calc.typed if at not in taken and isinstance(value := calc.value(at), float) and value.is_integer()
    ]
    return {at for at in free[: 25 * _MOST_CELLS] if _kind(calc, at) and not _numbers_a_list(calc, at)}


def _numbers_a_list(calc: Calculation, at: Address) -> bool:
    """Whether it is one of four in a column that go up by 1."""
    is_in_step = [calc.number(moved(at, DOWN, steps)) == calc.number(at) + steps for steps in range(-3, 4)]
    return any(all(is_in_step[start : start + 4]) for start in range(4))


class CountSearch:
    """`read` are the whole numbers that the panel depends on, and `spare` the labelled ones that no panel does."""

    def __init__(self, calc: Calculation, panel: Panel | None, read: set[Address], spare: set[Address]) -> None:
        self.calc, self.panel = calc, panel
        known = [*sorted(read)[:_MOST_CELLS], *sorted(spare - read)[:_MOST_CELLS]]
        derived = sorted(
            at for at in calc.readers(known) if calc.read_by([at]) <= set(known) and calc.number(at).is_integer()
        )
        self.cells = [
            at for at in dict.fromkeys(known + derived[:_MOST_CELLS]) if not calc.number(at) < 0 or at in calc.formulas
        ]
        groups = axis_labels(calc, panel) if panel and len(panel.axes) == 2 else []
        self.kinds = {at: _kind(calc, at, groups) for at in self.cells}
        self.names = {
            at: next((each for each in groups if each in map(words_in, _labels(calc, at))), _name(calc, at))
            for at in self.cells
        }
        self.has_group = {at for at in self.cells if self.names[at] and self.names[at] in groups}
        self.effects = self._effects([at for at in self.cells if at in read])
        """For each cell that has any, what adding 1 to it does to the exponents of each axis."""
        for at in self.cells:
            self._infer(at)

    def _effects(self, cells: list[Address]) -> dict[Address, Array]:
        if self.panel is None or not cells:
            return {}
        steps = np.hstack([np.zeros((len(cells), 1)), np.eye(len(cells)), -np.eye(len(cells))])
        # A count that is worked out from others must be free to follow them, so it is tried apart.
        inputs = [at for at in cells if at not in self.calc.formulas]
        found = {}
        for batch in (
            inputs,
            *([at] for at in cells if at not in inputs and not self.calc.read_by([at]) <= set(inputs)),
        ):
            tried = self.panel.read(
                self.calc.supposing({at: self.calc.number(at) + steps[cells.index(at)] for at in batch})
            )
            for at, step in product(batch if tried.shape[1] > 1 else (), (-1, 1)):
                powers = exponents(
                    self.panel.models, tried[:, steps[cells.index(at)].tolist().index(step)] / tried[:, 0]
                )
                if powers is not None and powers.round(3).any():
                    found[at] = (powers * step).round(3)
        return found | {
            at: found[min(read)] for at in cells if at not in found and (read := self.calc.read_by([at]) & found.keys())
        }

    def _infer(self, at: Address) -> None:
        """Whatever the labels' language, a count less another is the failures."""
        parts = sorted(self.calc.read_by([at]) & set(self.cells), key=self.calc.number)
        if len(parts) == 2 and self.calc.number(at) == self.calc.number(parts[1]) - self.calc.number(parts[0]):
            for cell, kind in zip((*parts, at), ("successes", "trials", "failures"), strict=True):
                self.kinds[cell] = self.kinds[cell] or kind

    def best(self, how_many: int, likely: list[list[float]], claimed: set[Address]) -> list[Counts]:
        """`likely` holds pairs of successes and failures that there is other evidence for, the strongest first."""

        def rank(counts: Counts) -> tuple[float, ...]:
            first, second = cells = list(counts.cells.values())
            names = [set(self.names[at]) for at in cells]
            now = counts.read(self.calc)[:, 0].tolist()
            return (
                claimed.isdisjoint(cells),
                sum(self.kinds[at] == kind for kind, at in counts.cells.items()),
                self.panel is None or first[0] == self.panel.area.sheet,
                names[0] == names[1]
                if self.has_group.issuperset(cells)
                else not (names[0] - names[1] and names[1] - names[0]),
                now in likely and (first not in self.effects or bool((self.effects[first][:, 0] > 0).any())),
                -likely.index(now) if now in likely else -len(likely),
                sum(at in self.effects for at in cells),
                -abs(first[1] - second[1]) - abs(first[2] - second[2]),
            )

        def is_plausible(counts: Counts) -> bool:
            acting, labelled = len(self.effects.keys() & counts.cells.values()), rank(counts)[1]
            return acting + labelled >= 2 or counts.read(self.calc)[:, 0].tolist() in likely

        pairs = list(filter(is_plausible, self._pairs()))
        found: list[Counts] = []
        for counts in sorted(pairs, key=rank, reverse=True):
            used = {at for each in found for at in each.cells.values()}
            if len(found) < how_many and used.isdisjoint(counts.cells.values()):
                found.append(self._completed(counts, used))
        return sorted(found, key=lambda counts: min(counts.cells.values()))

    def _pairs(self) -> Iterator[Counts]:
        for first, second in permutations(self.cells, 2):
            if _in_line(first, second) or self._share_an_axis(first, second):
                yield Counts({"successes": first, "failures": second})
                if self.calc.number(first) <= self.calc.number(second) or self.kinds[second] == "trials":
                    yield Counts({"successes": first, "trials": second})

    def _share_an_axis(self, *cells: Address) -> bool:
        axes = [self.effects[at].any(1).tolist() for at in cells if at in self.effects and not self.kinds[at]]
        return len(axes) == 2 and axes[0] == axes[1]

    def _completed(self, counts: Counts, used: set[Address]) -> Counts:
        """With its third cell, its name, and the cells that are typed put first."""
        first, second = counts.cells.values()
        missing = "trials" if "failures" in counts.cells else "failures"
        side = 1 if first[1] == second[1] else 2
        names = set(self.names[first]) & set(self.names[second])
        others = [at for at in self.cells if self.kinds[at] == missing and at not in (*used, first, second)]
        derived = [at for at in others if {first, second} >= self.calc.read_by([at]) and at in self.calc.formulas]
        near = [at for at in others if _in_line(first, at) and at[side] == first[side] and names <= set(self.names[at])]
        near = sorted(
            (at for at in near if min(_distance(at, first), _distance(at, second)) <= 2),
            key=lambda at: (at not in derived, _distance(at, first) + _distance(at, second)),
        )
        thirds = near or [at for at in derived if at in self.effects]
        cells = counts.cells | ({missing: thirds[0]} if thirds else {})
        order = sorted(
            cells, key=lambda kind: (bool(self.calc.read_by([cells[kind]]) & set(self.cells)), kind == "failures")
        )
        is_clear = (
            missing == "failures"
            or bool(thirds or self.kinds[second])
            or self.calc.number(second) < self.calc.number(first)
        )
        name = [word for word in self.names[first] if word in names]
        return Counts({kind: cells[kind] for kind in order}, name=name, is_clear=is_clear)


def _distance(first: Address, second: Address) -> int:
    return abs(first[1] - second[1]) + abs(first[2] - second[2])


def _in_line(first: Address, second: Address) -> bool:
    return (
        first[0] == second[0]
        and (first[1] == second[1] or first[2] == second[2])
        and _distance(first, second) <= _FARTHEST
    )


def other_counts(calc: Calculation, groups: Iterable[Counts], scenarios: int) -> dict[Address, Array]:
    """The counts as they are, and then others. A count that is worked out from the rest is left to follow."""
    groups = list(groups)
    changes: dict[Address, Array] = {}
    cells = {at for counts in groups for at in counts.cells.values()}
    for place, counts in enumerate(groups):
        more = np.array([[0, 1, 3, 2], [0, 2, 1, 5]])[:, :scenarios] * (1 + place)
        holding = counts.holding(*(counts.read(calc)[:, :1] + more))
        changes |= {at: numbers for at, numbers in holding.items() if cells.isdisjoint(calc.read_by([at]))}
    return changes


def check_counts(inquiry: Inquiry, counts: Counts, given: tuple[float, float] | None, groups: list[Counts]) -> None:
    """The cells that decide the counts are held to those given, and a third cell to the first two."""
    cells = list(counts.cells.items())
    wanted = counts.holding(*np.array(given, float)) if given else {}
    for kind, at in cells[:2]:
        if not given and at not in inquiry.calc.formulas and not inquiry.calc.number(at).is_integer():
            inquiry.report(True, [at], f"The {kind} should be a whole number.", {}, "counts", "invalid-input")
        elif given and inquiry.calc.number(at) != wanted[at]:
            words = f"The {kind} should be {wanted[at]:.0f}, by the counts that were given."
            inquiry.report(True, [at], words, {at: float(wanted[at])}, "counts", "inputs-differ")
        elif not given and any(area.rows * area.columns > 4 for area in inquiry.calc.reads.get(at, ())):
            others = [
                replace(each, name=[word for word in each.name if word not in counts.name])
                for each in groups
                if each is not counts
            ]
            _check_tally(inquiry, at, kind, others)
        elif (
            not given
            and len(sources := inquiry.calc.read_by([at])) == 1
            and _kind(inquiry.calc, min(sources)) not in (None, kind)
            and inquiry.calc.number(min(sources)) == inquiry.calc.number(at)
        ):
            inquiry.leave([at], f"which copies a cell that is not labelled as the {kind}")
    if cells and counts.read(inquiry.calc).min() < 0:
        inquiry.report(True, [cells[0][1]], "There are more successes than trials.", {}, "counts", "invalid-input")
    for kind, at in cells[2:]:
        calc = inquiry.calc.supposing(other_counts(inquiry.calc, groups, 3))
        differs = calc.numbers([at])[0] != counts.holding(*counts.read(calc))[at]
        is_alone = at not in calc.formulas and any(each.cells.get(kind) in calc.formulas for each in groups)
        if differs.any() or is_alone:
            fix = "=" + counts.formula(kind, at[0], worked_out=True)[1:-1].replace("$", "")
            inquiry.report(
                differs[0], [at], f"The {kind} do not follow from this group's other two counts.", {at: fix}, "counts"
            )
    inquiry.accounted.update(counts.cells.values())


def _check_tally(inquiry: Inquiry, at: Address, kind: str, others: list[Counts]) -> None:
    """A count that is taken from a list of outcomes must take the whole list, and ask for the right words."""
    calc = inquiry.calc
    for area in (area for area in calc.reads[at] if area.columns == 1 and area.rows > 4):
        first, last = area[:3], (area.sheet, area.last_row, area.column)
        ends = [end for end in (moved(first, UP), moved(last, DOWN)) if end not in calc.formulas]
        listed = {calc.value(each) for each in calc.book.filled(area)}
        if any(calc.value(end) in listed for end in ends):
            line = [each for way in (UP, DOWN) for each in walk(calc, first, way, 0) if calc.value(each) in listed]
            whole = around([first, *line])
            # Every range of the formula that has these rows must grow with it.
            rows = rf"([A-Z]\$?){area.row}(:\$?[A-Z]+\$?){area.last_row}\b"
            fix = re.sub(rows, rf"\g<1>{whole.row}\g<2>{whole.last_row}", calc.formulas[at])
            inquiry.report(
                True, [at], f"This counts only part of the list at {whole.cells()}.", {at: f"={fix}"}, "counts"
            )
            return
    asked = " ".join(re.findall(r'"([^"]*)"', calc.formulas[at]))
    is_opposite = kind == "successes" and says(_KINDS[0][1] + "|" + _KINDS[3][1] + r"|@t\b|@n\b|0", asked)
    is_twice = any(calc.formulas.get(each.cells.get(kind, at)) == calc.formulas[at] for each in others)
    if is_opposite or is_twice or any(word in words_in(asked) for each in others for word in each.name):
        inquiry.leave([at], "which may count the wrong rows: give the counts to have it checked")


def leave_unused(inquiry: Inquiry, groups: list[Counts], spare: set[Address]) -> None:
    """A number that looks like a count, but is none of those in use, may be the one that was meant."""
    calc = inquiry.calc
    used = np.array([counts.read(calc)[:, 0] for counts in groups])
    used = np.column_stack([used, used.sum(1)])
    used = np.vstack([used, used.sum(0)])
    known = {"successes": used[:, 0], "failures": used[:, 1]}
    cells = [at for counts in groups for at in counts.cells.values()]
    for at in sorted(calc.typed):
        if at in inquiry.accounted or not calc.number(at).is_integer():
            continue
        if cells and at in spare and says("success|fail", " ".join(_labels(calc, at)[:2])):
            is_count = True
        elif cells:
            is_count = calc.number(at) not in used and _is_among(at, cells)
        else:
            is_count = at in spare and (kind := _kind(calc, at)) in known and calc.number(at) not in known[kind]
        if is_count and not calc.readers([at]):
            inquiry.leave([at], "which looks like a count, but is not used")


def _is_among(at: Address, cells: list[Address]) -> bool:
    near = [each for each in cells if each[0] == at[0] and _distance(each, at) <= 2]
    return bool(near) and around(near).overlaps(around([at]))


def counts_in_text(texts: Iterable[str]) -> list[Counts]:
    """From phrases such as "Treatment: 14 out of 15"."""
    phrase = r"([^\d.;,]*)\b(\d+)(?: [a-z]+)? ?(?:out of|of|in|von|sur|de|/) ?(\d+)\b"
    found = {(int(part), int(whole)): words for text in texts for words, part, whole in re.findall(phrase, text)}
    return [
        Counts(fixed=(part, whole - part), name=[word for word in words_in(words)[-3:] if word not in _FILLER])
        for (part, whole), words in found.items()
        if 1 < part <= whole
    ]
