"""Which group is on which axis, which is the treatment, and what the sheet calls each."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from fourslices.auditing.calculation import Calculation
from fourslices.auditing.handmade.labels import LEFT, UP, beside, plain, says, text_at, words_in
from fourslices.auditing.handmade.panels import Panel, around
from fourslices.files.areas import Area

_CALLED = (
    {"treatment", "treated", "trt", "tx", "behandlung", "traitement", "tratamiento", "@t"},
    {"control", "controls", "ctrl", "ctl", "kontrolle", "témoin", "contrôle", "@c"},
)
_SUGGESTS = (
    r"treat|trt|new|drug|experiment|variant|test|interven|active|vaccin|challenger|behandl|traite|tratam|neu|@t\b",
    r"control|ctrl|placebo|standard|old\b|baseline|tradition|usual|current|original|existing|untreated|not?\b|kontroll"
    r"|t[ée]moin|contrôle|alt\b|@c\b",
)
_AXIS_WORDS = re.compile(
    r"p|proportions?|rates?|risk|chance|share|values?|models?|group|arm|true|success|probability|conversion|cure|response|axis"
    r"|rows?|columns?|cols|down|across|of|for|the|in|on|are|is"
)
_ROWS, _COLUMNS = r"\b(rows?|down|zeilen?)\b|↓|▼", r"\b(columns?|cols?|across|spalten?)\b|→|->|►"


@dataclass(frozen=True)
class Names:
    """The words for each of two groups."""

    phrases: tuple[str, str]
    words: tuple[set[str], set[str]]

    @classmethod
    def of(cls, first: Sequence[str], second: Sequence[str]) -> "Names":
        """What both are called names neither."""
        own = [[word for word in each if word not in other] for each, other in ((first, second), (second, first))]
        words = [{*each, *("@" + word.lstrip("@")[0] for word in each[:1])} for each in own]
        return cls((" ".join(own[0]), " ".join(own[1])), (words[0] - words[1], words[1] - words[0]))

    def also(self, first: set[str], second: set[str]) -> "Names":
        known = self.words[0] | self.words[1]
        return Names(self.phrases, (self.words[0] | first - second - known, self.words[1] | second - first - known))

    def with_roles(self, shared: set[str]) -> "Names":
        """For when the first is the treatment."""
        return self.also(_CALLED[0] - shared, _CALLED[1] - shared)

    def reversed(self) -> "Names":
        return Names(self.phrases[::-1], self.words[::-1])

    def group_of(self, word: str) -> int | None:
        """A name may be cut short."""
        for place, words in enumerate(self.words):
            if word in words or (
                len(word) > 2 and not _AXIS_WORDS.fullmatch(word) and any(each.startswith(word) for each in words)
            ):
                return place
        return None

    def only_group_in(self, text: str) -> int | None:
        found = {self.group_of(word) for word in words_in(text)} - {None}
        return found.pop() if len(found) == 1 else None


def treatment_among(first: str, second: str) -> int | None:
    """Which of two names is a treatment's, if the names say."""
    leanings = [says(_SUGGESTS[0], name) - 2 * says(_SUGGESTS[1], name) for name in (first, second)]
    return None if leanings[0] == leanings[1] else int(leanings[1] > leanings[0])


def axis_labels(calc: Calculation, panel: Panel) -> list[list[str]]:
    """For each axis, the words of the texts that name it."""
    found: list[list[str]] = [[] for _ in panel.axes]
    for axis, text in _axis_texts(calc, panel):
        words = [word for word in words_in(re.sub(r"[=:]\s*[\d.,%]+$", "", text)) if not _AXIS_WORDS.fullmatch(word)]
        if len(words) < 4 and not says("prior|lik|post|product|total|sum|slice|weight|margin|mean", text):
            found[axis] += words
    return found


def are_turned(calc: Calculation, panels: Sequence[Panel]) -> bool:
    """Whether one grid has down its rows the group that another has across its columns."""
    grids = [panel for panel in panels if panel.is_grid]
    named = [Names.of(*axis_labels(calc, panel)).phrases for panel in grids]
    return any(all(each) and each[::-1] in named for each in named)


def _axis_texts(calc: Calculation, panel: Panel) -> Iterator[tuple[int, str]]:
    for axis, cells in enumerate(panel.axes):
        yield axis, text_at(calc, cells[0])
    if not panel.is_grid:
        for axis, cells in enumerate(panel.axes):
            yield axis, beside(calc, min(cells), UP if around(cells).columns == 1 else LEFT)
        return
    side, top = map(around, panel.axes)
    if side.sheet != top.sheet:
        return
    corner = text_at(calc, (side.sheet, top.row, side.column))
    for text in (corner, *panel.titles):
        if re.search(_ROWS, plain(text)) or re.search(_COLUMNS, plain(text)):
            for part in re.split(r"[\\/|,;\n]|\. |\band\b|\bby\b|\s{2,}", re.sub(r"^[^(]*\((?=.*,)", "", text)):
                ways = [bool(re.search(words, plain(part))) for words in (_ROWS, _COLUMNS)]
                if sum(ways) == 1:
                    yield ways.index(True), part.split(":", part.count(":") - 1)[-1]
        elif text == corner and len(parts := re.split(r"[\\/|]", text)) == 2:
            yield from enumerate(parts)
    margins = side._replace(column=side.column - 2, columns=2), top._replace(row=top.row - 2, rows=2)
    for axis, margin in enumerate(margins):
        yield from ((axis, text_at(calc, at)) for at in calc.book.filled(Area(*margin)))
