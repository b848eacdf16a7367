"""What reacts to typing: the inputs' validation and prompts, and the conditional formats."""

from collections import defaultdict
from collections.abc import Iterable
from functools import cache
from typing import Any

from openpyxl.formatting.rule import Rule
from openpyxl.styles import Border, Font, PatternFill, Side
from openpyxl.styles.differential import DifferentialStyle
from openpyxl.styles.numbers import NumberFormat
from openpyxl.worksheet.datavalidation import DataValidation
from openpyxl.worksheet.worksheet import Worksheet

from fourslices.files.areas import Area
from fourslices.formula.inputs import Input
from fourslices.output.figures import TIERS, decimals_format, number_format
from fourslices.output.theme import Theme
from fourslices.output.workbook.writer.sheet import Sheet

_FIRST_FORMAT_ID = 300
_FORMATS = ["0.00E+00", *(decimals_format(digits, kind) for kind in ("", "rate", "points") for digits in range(14))]
_INKS = {"alarm": "alarm", "underlined": "alarm", "faint": "muted", "blank": "paper"}
_NUDGE = 1e-12
"""Validation has only closed ranges, so an open end is moved in by this much."""


def add_rules(page: Worksheet, sheet: Sheet, theme: Theme) -> None:
    """Add each input's validation, a format for each cell that goes by its own size, and the sheet's highlights."""

    def add(areas: Iterable[Area], style: DifferentialStyle, **test: Any) -> None:
        rule = Rule(stopIfTrue=True, dxf=style, **test)
        page.conditional_formatting.add(" ".join(area.cells() for area in areas), rule)

    homes = {each.block.key: each.area for each in sheet.placed}
    own_size = defaultdict(list)
    for placed in sheet.placed:
        if (declared := placed.block.declared) and not declared.fixed:
            _validate(page, placed.area, declared, homes.get(declared.choices_from))
        if placed.size is None and placed.kind in TIERS:
            own_size[placed.kind].append(placed.area)
    for kind, areas in own_size.items():
        add(areas, _style(theme, number_format(kind)), type="cellIs", operator="equal", formula=["0"])
        for above, code in TIERS[kind].items():
            add(areas, _style(theme, code), type="cellIs", operator="notBetween", formula=[f"{-above:G}", f"{above:G}"])
    for each in sheet.highlights:
        add(
            each.areas, _style(theme, each.number_format, each.looks, each.heat), type="expression", formula=[each.test]
        )


def _validate(page: Worksheet, area: Area, declared: Input, choices: Area | None) -> None:
    rule = DataValidation(
        allow_blank=declared.optional, error=f"Type {declared.expectation}. {declared.advice}".strip()
    )
    if choices:
        rule.type, rule.error = "list", "Choose one from the list."
        rule.formula1 = choices._replace(row=choices.row + 1, rows=choices.rows - 1).cells("$")
    elif declared.choices:
        rule.type, rule.formula1 = "list", f'"{",".join(declared.choices)}"'
    elif declared.kind == "text":
        rule.error = "Type some text."
    else:
        rule.type, rule.operator = "whole" if declared.whole else "decimal", "between"
        rule.formula1 = f"{declared.low + _NUDGE if declared.open_low else declared.low:.15G}"
        rule.formula2 = f"{declared.high - _NUDGE if declared.open_high else declared.high:.15G}"
    rule.errorTitle, rule.promptTitle, rule.prompt = "Not a valid input", declared.label[:32], declared.prompt
    rule.showErrorMessage = rule.showInputMessage = True
    rule.add(area.cells())
    page.add_data_validation(rule)


@cache
def _style(theme: Theme, code: str | None, looks: tuple[str, ...] = (), heat: float = 0) -> DifferentialStyle:
    style, colours = DifferentialStyle(), theme.colours
    if code:
        style.numFmt = NumberFormat(_FIRST_FORMAT_ID + _FORMATS.index(code), code)
    if looks:
        colour = next((colours[_INKS[look]] for look in looks if look in _INKS), None)
        style.font = Font(
            bold="faint" not in looks, color=colour, underline="single" if "underlined" in looks else None
        )
    if "diagonal" in looks:
        side = Side("thin", colours["ink"])
        style.border = Border(side, side, side, side)
    fill = next((colours[f"{look}_fill"] for look in ("alarm", "diagonal") if look in looks), None)
    if fill or heat:
        ends = zip(bytes.fromhex(colours["paper"]), bytes.fromhex(colours["heat"]), strict=True)
        style.fill = PatternFill(
            bgColor=fill or bytes(round(low + heat * (high - low)) for low, high in ends).hex().upper()
        )
    return style
