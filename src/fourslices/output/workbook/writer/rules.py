"""What reacts to typing: the conditional formats, and the inputs' validation and prompts."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from html import escape
from itertools import count

from fourslices.files.areas import Area
from fourslices.output.figures import TIERS, number_format
from fourslices.output.workbook.writer.elements import list_of
from fourslices.output.workbook.writer.sheet import Sheet
from fourslices.output.workbook.writer.styles import Styles

_NUDGE = 1e-12
"""Validation has only closed ranges, so an open end is moved in by this much."""


def conditional_formats(sheet: Sheet, styles: Styles) -> str:
    """A format for each cell that goes by its own size, and then the sheet's highlights."""
    own_size, rules, priorities = defaultdict(list), defaultdict(list), count(1)

    def add(areas: Iterable[Area], look: int, kind: str, *formulas: str) -> None:
        tests = "".join(f"<formula>{escape(each)}</formula>" for each in formulas)
        rule = f'<cfRule {kind} dxfId="{look}" priority="{next(priorities)}" stopIfTrue="1">{tests}</cfRule>'
        rules[" ".join(map(Area.cells, areas))].append(rule)

    for placed in sheet.placed:
        if placed.size is None and placed.kind in TIERS:
            own_size[placed.kind].append(placed.area)
    for kind, areas in own_size.items():
        add(areas, styles.of_highlight(number_format(kind)), 'type="cellIs" operator="equal"', "0")
        for above, code in TIERS[kind].items():
            add(areas, styles.of_highlight(code), 'type="cellIs" operator="notBetween"', f"{-above:G}", f"{above:G}")
    for each in sheet.highlights:
        add(each.areas, styles.of_highlight(each.number_format, each.looks, each.heat), 'type="expression"', each.test)
    return "".join(list_of("conditionalFormatting", each, f' sqref="{cells}"') for cells, each in rules.items())


def validations(sheet: Sheet) -> Iterator[str]:
    """For each input that may be retyped, its prompt and what it accepts."""
    homes = {each.block.key: each.area for each in sheet.placed}
    for placed in sheet.placed:
        if (declared := placed.block.declared) is None or declared.fixed:
            continue
        error = f"Type {declared.expectation}. {declared.advice}".strip()
        if choices := homes.get(declared.choices_from):
            cells = choices._replace(row=choices.row + 1, rows=choices.rows - 1).cells("$")
            kind, test, error = "list", f"<formula1>{cells}</formula1>", "Choose one from the list."
        elif declared.choices:
            words = escape(",".join(declared.choices))
            kind, test = "list", f'<formula1>"{words}"</formula1>'
        elif declared.kind == "text":
            kind, test, error = "none", "", "Type some text."
        else:
            low, high = declared.low + _NUDGE * declared.open_low, declared.high - _NUDGE * declared.open_high
            kind = "whole" if declared.whole else "decimal"
            test = f"<formula1>{low:.15G}</formula1><formula2>{high:.15G}</formula2>"
        yield (
            f'<dataValidation sqref="{placed.area.cells()}" type="{kind}" allowBlank="{declared.optional:d}" '
            f'showInputMessage="1" promptTitle="{escape(declared.label[:32])}" prompt="{escape(declared.prompt)}" '
            f'showErrorMessage="1" errorTitle="Not a valid input" error="{escape(error)}">{test}</dataValidation>'
        )
